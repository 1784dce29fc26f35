#include "features/figures_text.h"

#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens {

std::string stackAmount(const Function& function, std::uint64_t bytes) {
  return concat("**", stackOf(function).unbounded.empty() ? "" : "at least ", counted(bytes, "byte"), "**");
}

std::string stackReasons(const Analysis& analysis, const Function& function) {
  const StackFigures& stack = stackOf(function);
  std::string text;
  if (stack.deepestCall)
    text += concat("Deepest path: ", markdown::code(describeDeepestPath(function)), "\n\n");
  std::vector<std::string> causes;
  causes.reserve(stack.unbounded.size());
  for (const Unbounded& unbounded : stack.unbounded)
    causes.push_back(markdown::text(describeCause(analysis, unbounded)));
  if (!causes.empty())
    text += concat("This is a lower bound because of ", listed(causes), ".\n\n");
  if (stack.llvmStackSize)
    text += concat("LLVM 22 states ", *stack.llvmStackSize, ": ", stack.llvmReason, ".\n\n");
  return text;
}

std::string frameSource(const Analysis& analysis, const Function& function) {
  switch (stackOf(function).source) {
  case StackFigures::Source::CodeGenerator:
    return "from the code generator";
  case StackFigures::Source::ResourceSymbol:
    return concat("from ", markdown::code(function.name + ".private_seg_size"));
  case StackFigures::Source::Metadata:
    return "from `.stack_frame_size_in_bytes`";
  case StackFigures::Source::ScratchSize:
    return "what its callees leave of the declared scratch";
  case StackFigures::Source::Instructions:
    break;
  }
  if (stackOf(function).provedBy == NoInstruction)
    return "no instruction shows a frame";
  return concat("as far as ",
                markdown::text(analysis.program->describe(
                    analysis.program->instructions[stackOf(function).provedBy].site)),
                " reaches");
}

std::string registerAmount(const Function& function, RegisterFile file) {
  const RegisterCounts& counts = countsOf(function);
  const auto [ours, theirs, noun] =
      file == RegisterFile::Vgprs   ? std::tuple(counts.vgprs, counts.llvmVgprs, "VGPR")
      : file == RegisterFile::Agprs ? std::tuple(counts.agprs, counts.llvmAgprs, "AGPR")
                                    : std::tuple(counts.sgprs, counts.llvmSgprs, "SGPR");
  std::vector<std::string> remarks;
  if (file == RegisterFile::Sgprs && counts.extraSgprs > 0)
    remarks.push_back(concat(counts.extraSgprs, " of them for VCC, flat scratch and XNACK"));
  if (theirs)
    remarks.push_back(concat("LLVM 22 counts ", *theirs, theirs > ours ? ", as it counts reads too" : ""));
  return concat("**", counts.isLowerBound ? "at least " : "", counted(ours.value_or(0), noun), "**",
                remarks.empty() ? "" : concat(" (", join(remarks, "; "), ')'));
}

std::string occupancyText(const Occupancy& occupancy) {
  constexpr std::array<std::string_view, 6> Limits{
      "", "VGPRs", "SGPRs", "LDS", "the workgroup size", "the function's attributes"};
  const std::string_view limit = Limits[static_cast<std::size_t>(occupancy.limit)];
  return concat("**", occupancy.isUpperBound ? "at most " : "", counted(occupancy.waves, "wave"),
                "** per SIMD",
                limit.empty() ? ", the most" : concat(" of ", occupancy.mostWaves, ", limited by ", limit),
                occupancy.nextStep.empty() ? "" : "; ", occupancy.nextStep);
}

} // namespace wavelens
