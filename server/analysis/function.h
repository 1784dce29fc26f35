// One function, and all that the analyses have found out about it.
#pragma once

#include "analysis/declared.h"
#include "analysis/entry_state.h"
#include "analysis/flow_graph.h"
#include "program/compiled.h"

namespace wavelens {

/// An index into Analysis::functions.
using FunctionId = std::uint32_t;
constexpr FunctionId NoFunction = std::numeric_limits<FunctionId>::max();

struct Call {
  CallKind kind = CallKind::Call;
  /// Empty for an indirect call.
  std::string name;
  /// NoFunction for an indirect call or a callee outside the file.
  FunctionId callee = NoFunction;
  Site site;
  /// NoInstruction where there is no code.
  InstructionId instruction = NoInstruction;
  /// Bytes stored above the stack pointer for the callee to read.
  std::uint64_t outgoingBytes = 0;
};

/// Why a stack figure is only a lower bound.
struct Unbounded {
  enum class Reason : std::uint8_t { Recursion, IndirectCall, ExternalCall, DynamicAlloca };

  Reason reason = Reason::Recursion;
  /// The call or the allocation, and the function that it is in.
  Site site;
  FunctionId function = NoFunction;
};

/// "recursion", "indirect-call", "external-call" or "dynamic-alloca".
std::string_view nameOf(Unbounded::Reason reason);
/// "kernel", "shader", "function" or "chain".
std::string_view nameOf(FunctionKind kind);
/// "call", "tail" or "chain".
std::string_view nameOf(CallKind kind);

/// In bytes per lane.
struct StackFigures {
  enum class Source : std::uint8_t { CodeGenerator, ResourceSymbol, Metadata, Instructions };

  /// Nothing for a function that did not compile.
  std::optional<std::uint64_t> frameSize;
  Source source = Source::Instructions;
  /// For `Source::Instructions`: the one that reaches furthest.
  InstructionId provedBy = NoInstruction;
  /// The frame without what moving s32 again after the prologue adds, which counts as a dynamic stack.
  std::uint64_t fixedFrameSize = 0;
  /// The part of the frame that only aligns something, where that is known.
  std::uint64_t padding = 0;
  std::optional<std::uint64_t> backendStackSize;
  /// For entry points.
  std::optional<std::uint64_t> scratchSize;
  /// The call that needs the most stack, as an index into Function::calls.
  std::optional<std::size_t> deepestCall;
  /// In a cycle, the deepest path cannot simply follow each callee's own, which may lead back here. These are
  /// the functions of the cycle that it goes through after this one, each with the call that it makes.
  std::vector<std::pair<FunctionId, std::optional<std::size_t>>> pathInCycle;
  /// At most one for each reason, here or in a callee.
  std::vector<Unbounded> unbounded;
  /// LLVM 22's figure where the file has one and it differs from ours, and why it does.
  std::optional<std::uint64_t> llvmStackSize;
  std::string llvmReason;
};

enum class RegisterFile : std::uint8_t { Sgprs, Vgprs, Agprs };

/// The highest register of each file that something uses.
struct HighestRegisters {
  struct Use {
    /// Its number plus one; 0 for none.
    unsigned count = 0;
    InstructionId instruction = NoInstruction;
  };

  std::array<Use, 3> uses;
  bool vcc = false;
  bool flatScratch = false;
  bool isLowerBound = false;

  const Use& operator[](RegisterFile file) const { return uses[static_cast<std::size_t>(file)]; }
};

struct RegisterCounts {
  /// What the declared counts must cover: what it and its non-chain callees write, and what an entry
  /// point reads.
  HighestRegisters needed;
  /// By the registers written, here and in callees, and those preloaded. `sgprs` includes `extraSgprs`.
  std::optional<unsigned> vgprs;
  std::optional<unsigned> agprs;
  std::optional<unsigned> sgprs;
  /// For VCC, flat scratch and XNACK.
  unsigned extraSgprs = 0;
  /// A callee is unknown, or registers are indexed, or some code could not be read.
  bool isLowerBound = false;
  /// LLVM 22 counts reads too: its counts, where they differ.
  std::optional<unsigned> llvmVgprs;
  std::optional<unsigned> llvmAgprs;
  std::optional<unsigned> llvmSgprs;
};

struct Occupancy {
  enum class Limit : std::uint8_t { Hardware, Vgprs, Sgprs, Lds, WorkgroupSize, Attribute };

  /// Waves per SIMD.
  unsigned waves = 0;
  unsigned mostWaves = 0;
  Limit limit = Limit::Hardware;
  /// "4 fewer VGPRs give 5 waves"; empty where nothing would help.
  std::string nextStep;
  /// For each number of waves that VGPRs can limit a function to, the most VGPRs that still allow it.
  std::vector<std::pair<unsigned, unsigned>> vgprSteps;
};

struct Placement {
  /// The first of the four that scratch accesses use.
  std::optional<Reg> srsrc;
  /// Where they arrive.
  std::optional<Reg> gitPointer;
  std::optional<Reg> waveOffset;
  /// Why, such as "wave offset copied from s5 to s1".
  std::vector<std::string> notes;
};

/// A load through the kernarg pointer or the dispatch pointer, at a known offset.
struct InputLoad {
  InstructionId instruction = NoInstruction;
  Input pointer = Input::KernargPointer;
  std::int64_t offset = 0;
  std::uint32_t size = 0;
};

struct ValueFacts;

struct Function {
  std::string name;
  /// Its label, or its name in IR or MIR.
  Site site;
  FunctionKind kind = FunctionKind::Function;
  Stage stage = Stage::Cs;
  unsigned waveSize = 64;
  /// From its label up to the next function's; none if it did not compile.
  InstructionId first = 0;
  InstructionId end = 0;
  const CompiledFunction* compiled = nullptr;
  Declared declared;
  EntryState entry;

  FlowGraph graph;
  std::shared_ptr<const ValueFacts> values;
  /// In the order of their instructions, as are `inputLoads`.
  std::vector<Call> calls;
  std::vector<InputLoad> inputLoads;

  StackFigures stack;
  Placement placement;
  RegisterCounts counts;
  std::optional<std::uint64_t> ldsSize;
  std::optional<Occupancy> occupancy;

  bool isEntryPoint() const { return kind == FunctionKind::Kernel || kind == FunctionKind::Shader; }
};

} // namespace wavelens
