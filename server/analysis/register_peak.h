// Why a function needs its registers: where the most values are live, spilled ones included, and which lines
// made them.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// The live values that one line made: a line of the source, or without debug information one of the file.
struct LiveValues {
  /// One of the instructions that made them; NoInstruction for what the function was given.
  InstructionId madeBy = NoInstruction;
  SourcePlaceId source = NoSourcePlace;
  /// In 32-bit registers, and how many of those are only in a spill slot.
  unsigned registers = 0;
  unsigned spilled = 0;
};

struct RegisterPeak {
  /// Of SGPRs; else of VGPRs and AGPRs.
  bool isScalar = false;
  /// The values are live just before it.
  InstructionId instruction = NoInstruction;
  unsigned registers = 0;
  unsigned spilled = 0;
  /// The most registers first.
  std::vector<LiveValues> values;
};

/// That of the vector registers, unless only SGPRs are spilled. Nothing for a function without code.
const std::optional<RegisterPeak>& registerPeakOf(const Function& function);

/// The peak is worth showing unasked: the function spills, or its lines are known.
bool explainsPeak(const Function& function);
constexpr std::string_view HowToGetSourceLines =
    "Compile with -gline-tables-only to see the source's own lines.";

/// "a.h:6 (inlined at kernel.hip:23)", "line 57" or "the function's inputs".
std::string describeOrigin(const Program& program, const LiveValues& values);
/// "102 VGPRs needed at kernel.hip:23, 38 of them spilled".
std::string describePeak(const Function& function, const RegisterPeak& peak);

} // namespace wavelens
