// What only the code generator knows about an IR or MIR file.
#pragma once

#include "program/instruction.h"

#include <array>

namespace wavelens {

enum class FunctionKind : std::uint8_t { Kernel, Shader, Function, Chain };

/// A hardware stage; HSA kernels run on Cs.
enum class Stage : std::uint8_t { Cs, Ps, Vs, Gs, Hs, Es, Ls };

/// Which registers a function keeps for its caller. `Gfx` also stands for whole-wave functions.
enum class CallingConvention : std::uint8_t { C, Gfx, ChainPreserve, KeepsNothing };

struct FramePart {
  enum class Kind : std::uint8_t { Local, Spill, SavedRegister, Padding };

  Kind kind = Kind::Local;
  /// A local's name, the saved registers, or what the padding is for.
  std::string name;
  std::uint64_t size = 0;
  /// Where a local is declared; else empty.
  Range range;
};

enum class CallKind : std::uint8_t { Call, Tail, Chain };

struct CompiledCall {
  CallKind kind = CallKind::Call;
  /// Empty for an indirect call.
  std::string callee;
  Range range;
};

struct CompiledFunction {
  /// As its symbol is spelt in the generated assembly.
  std::string name;
  /// Its name in the `define` line or after `name:`.
  Range range;
  FunctionKind kind = FunctionKind::Function;
  Stage stage = Stage::Cs;
  CallingConvention convention = CallingConvention::KeepsNothing;
  /// The file's target, after the function's own "target-cpu" and "target-features".
  std::string cpu;
  std::string features;
  unsigned waveSize = 64;
  /// False if there is no assembly for it, so that these facts are all we have.
  bool hasCode = true;

  /// Its own frame, with the padding of a realignment.
  std::optional<std::uint64_t> frameSize;
  /// They add up to `frameSize`.
  std::vector<FramePart> frameParts;
  std::optional<Range> dynamicAlloca;
  std::vector<CompiledCall> calls;

  /// After frame lowering; the wave offset where it arrives.
  std::optional<Reg> srsrc;
  std::optional<Reg> waveOffset;
  /// Why they are there, such as "s[8:11] skipped: holds the GIT pointer".
  std::vector<std::string> placementNotes;
  /// MIR before frame lowering that fixes the SRSRC's place: the value of its `scratchRSrcReg`.
  std::optional<Range> statedSrsrc;
  /// What arrives in registers, by `argumentInfo`'s keys ("kernargSegmentPtr") or the arguments' names
  /// ("%x"). A register of MIR's `liveins` that is neither is named "live-in".
  std::vector<std::pair<RegRange, std::string>> inputs;

  /// The registers that MIR reads and never calls undefined. None unless it has `argumentInfo`, since a
  /// snippet without that says nothing of its inputs.
  std::vector<Reg> statedReads;

  /// From `!reqd_work_group_size`.
  std::optional<std::array<unsigned, 3>> workgroupSize;
  /// From "amdgpu-flat-work-group-size".
  std::optional<unsigned> mostWorkItems;
  /// False where the IR shows that the launch adds no LDS: the module has no LDS variable of size zero, and
  /// the kernel takes no pointer to LDS.
  bool mayHaveDynamicLds = true;

  /// The code generator's own figures.
  std::optional<unsigned> occupancy;
  std::optional<std::uint64_t> ldsSize;
  unsigned dynamicVgprBlock = 0;
};

struct CompiledPart;
struct InlineAssembly;

struct Compilation {
  /// Every function that the file defines, in the file's order.
  std::vector<CompiledFunction> functions;
  /// The generated assembly, and for each instruction of the program its place there.
  SourceRef assembly;
  std::vector<Range> assemblyRanges;
  /// For each instruction of the program: it is inline assembly.
  std::vector<bool> isInlineAssembly;
  /// The statements that those come from; see program/inline_assembly.h.
  std::shared_ptr<const InlineAssembly> inlineAssembly;
  /// The pipeline starts after the pass that inserts them, so they are the author's to get right.
  bool waitsAreWritten = false;
  bool hazardsAreWritten = false;
  /// What compiling a later text of the file can reuse.
  std::vector<std::shared_ptr<const CompiledPart>> parts;
};

} // namespace wavelens
