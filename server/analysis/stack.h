// Own frames, and their sums along the call graph. docs/stack.md states the rules.
#pragma once

#include "analysis/call_graph.h"

namespace wavelens {

/// Why a stack figure is only a lower bound.
struct Unbounded {
  enum class Reason : std::uint8_t {
    Recursion,
    IndirectCall,
    ExternalCall,
    DynamicAlloca,
    // The rest are limits of what we know. The stack itself may well have a bound.
    /// A line with an error, a word that is no instruction, a jump that was not followed, or a callee that
    /// did not compile.
    UnreadCode,
    /// Nothing states the frame, and scratch is accessed at an offset that is not fixed.
    UnknownOffset,
  };

  Reason reason = Reason::Recursion;
  /// The call or the allocation, and the function that it is in.
  Site site;
  FunctionId function = NoFunction;

  /// The need is known only when the code runs.
  bool isDynamic() const { return reason <= Reason::DynamicAlloca; }
};

/// "recursion", "indirect-call", "external-call", "dynamic-alloca", "unread-code" or "unknown-offset".
std::string_view nameOf(Unbounded::Reason reason);

/// In bytes per lane.
struct StackFigures {
  enum class Source : std::uint8_t { CodeGenerator, ResourceSymbol, Metadata, Instructions, ScratchSize };

  /// Nothing for a function that did not compile.
  std::optional<std::uint64_t> frameSize;
  bool frameIsLowerBound = false;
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
  /// The call that needs the most stack, as an index into callsOf().
  std::optional<std::size_t> deepestCall;
  /// In a cycle, the deepest path cannot simply follow each callee's own, which may lead back here. These are
  /// the functions of the cycle that it goes through after this one, each with the call that it makes.
  std::vector<std::pair<FunctionId, std::optional<std::size_t>>> pathInCycle;
  /// At most one for each reason, here or in a callee.
  std::vector<Unbounded> unbounded;
  /// LLVM 22's figure where the file has one and it differs from ours, and why it does.
  std::optional<std::uint64_t> llvmStackSize;
  std::string llvmReason;

  bool has(Unbounded::Reason reason) const {
    return std::ranges::count(unbounded, reason, &Unbounded::reason) > 0;
  }
  bool isDynamic() const { return std::ranges::any_of(unbounded, &Unbounded::isDynamic); }
};

const StackFigures& stackOf(const Function& function);
/// Of the entry points and chain functions, which all run in one allocation, the one that needs the most; or
/// null.
const Function* deepestInPipeline(const Analysis& analysis);
/// The need of one of them is unknown or only a lower bound, and so the pipeline may need more.
bool pipelineStackIsLowerBound(const Analysis& analysis);
/// What the hardware allocates for one wave of an entry point, in bytes.
std::optional<std::uint64_t> scratchPerWave(const Function& function);

/// The functions along the deepest call path from `function`, itself first, and at most `most` of them.
std::vector<const Function*> deepestPath(const Function& function, std::size_t most);
/// "entry 16 + leaf 20 = 36", as plain text.
std::string describeDeepestPath(const Function& function);
/// "an indirect call in f at line 12".
std::string describeCause(const Analysis& analysis, const Unbounded& unbounded);

} // namespace wavelens
