// The hover on a declared figure: what is declared, what the code needs, and why.
#include "features/figures_hover.h"

#include "analysis/function_names.h"
#include "analysis/launch_faults.h"
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "features/figures_text.h"
#include "text/markdown.h"
#include "text/strings.h"
#include "workgroup/figures.h"

namespace wavelens {
namespace {

class DeclaredHover {
public:
  DeclaredHover(const Analysis& analysis, const Function& function, Offset offset)
      : analysis_(analysis), function_(function), declared_(function.declared), stack_(stackOf(function)),
        offset_(offset) {}

  /// One number may hold several figures.
  std::string text() const {
    std::string text;
    for (const Stated& stated : {declared_.scratchSize.primary, declared_.scratchSize.metadata})
      if (isHovered(stated) && stack_.scratchSize)
        text += compared(stated, stackAmount(function_, *stack_.scratchSize)) + rounding() + stackDetails();
    if (isHovered(declared_.backendStackSize))
      text += compared(declared_.backendStackSize, stackAmount(function_, *stack_.backendStackSize)) +
              olderMeaning() + stackDetails();
    if (isHovered(declared_.frameSize))
      text += compared(declared_.frameSize,
                       concat("an own frame of **", counted(*stack_.frameSize, "byte"), "**")) +
              frameDetails() + realignment();
    for (const Stated& stated : {declared_.dynamicStack.primary, declared_.dynamicStack.metadata})
      if (isHovered(stated))
        text += dynamicStack(stated);
    if (isHovered(declared_.scratchEnabled))
      text +=
          concat("Scratch is **", declared_.scratchEnabled.value != 0 ? "enabled" : "not enabled", "**. ",
                 name(), " needs ", stackAmount(function_, *stack_.backendStackSize), " of it per lane.\n\n");
    return text + registers();
  }

private:
  bool isHovered(const Stated& stated) const {
    if (!stated)
      return false;
    const Location key = analysis_.program->spelling(stated.setting->keySite);
    return key.file == CheckedFile &&
           (key.range.touches(offset_) || stated.setting->valueSite.range.touches(offset_));
  }

  std::string name() const { return markdown::code(shortNameOf(function_)); }

  std::string compared(const Stated& stated, const std::string& need) const {
    return concat("Declared: **", stated.value, "**. ", name(), " needs ", need, ".\n\n");
  }

  std::string rounding() const {
    const std::string perWave =
        concat(*scratchPerWave(function_), " bytes for each wave of ", function_.waveSize, ".\n\n");
    if (stack_.scratchSize == stack_.backendStackSize)
      return "That is per lane, and makes " + perWave;
    return concat("That is its stack of ", *stack_.backendStackSize,
                  " per lane, rounded up to 16, and makes ", perWave);
  }

  std::string olderMeaning() const {
    const bool isOwnFrame =
        declared_.frameSize && declared_.frameSize.value == declared_.backendStackSize.value;
    if (function_.isEntryPoint() || !isOwnFrame ||
        declared_.backendStackSize.value >= *stack_.backendStackSize)
      return {};
    return "LLVM 22 writes only the own frame here, without callees or the padding of a realignment.\n\n";
  }

  std::string realignment() const {
    if (stack_.source != StackFigures::Source::ResourceSymbol ||
        declared_.frameSize.value >= *stack_.frameSize)
      return {};
    return "LLVM 22 leaves the padding of a realigned frame out of this key; the larger figure is the "
           "need.\n\n";
  }

  std::string frameDetails() const {
    return concat("Own frame: ", stack_.frameIsLowerBound ? "at least " : "",
                  counted(*stack_.frameSize, "byte"),
                  stack_.padding > 0 ? concat(", ", stack_.padding, " of them padding") : "", ", ",
                  frameSource(analysis_, function_), ".\n\n");
  }

  std::string stackDetails() const { return frameDetails() + stackReasons(analysis_, function_); }

  std::string dynamicStack(const Stated& stated) const {
    const std::string head =
        concat("Declared: **", markdown::text(stated.setting->text), "**. The stack of ", name());
    if (stack_.unbounded.empty())
      return concat(head, " is bounded, at ", stackAmount(function_, *stack_.backendStackSize),
                    ", so it does not need the flag.\n\n");
    if (!stack_.isDynamic())
      return concat(head, " takes ", stackAmount(function_, *stack_.backendStackSize), ".\n\n",
                    stackReasons(analysis_, function_));
    return concat(head, " is unbounded, so it needs the flag. It takes ",
                  stackAmount(function_, *stack_.backendStackSize), ".\n\n",
                  stackReasons(analysis_, function_));
  }

  std::string registers() const {
    if (!countsOf(function_).vgprs)
      return {};
    std::string text;
    const std::string agprs =
        countsOf(function_).agprs > 0U ? " and " + registerAmount(function_, RegisterFile::Agprs) : "";
    for (const Stated& stated : {declared_.vgprs.primary, declared_.vgprs.metadata, declared_.accumOffset})
      if (isHovered(stated))
        text += compared(stated, registerAmount(function_, RegisterFile::Vgprs) + agprs);
    for (const Stated& stated : {declared_.sgprs.primary, declared_.sgprs.metadata}) {
      const unsigned numbered = *countsOf(function_).sgprs - countsOf(function_).extraSgprs;
      if (isHovered(stated))
        text += compared(stated, stated.setting->key == ".amdhsa_next_free_sgpr"
                                     ? concat("**", counted(numbered, "numbered SGPR"), "**")
                                     : registerAmount(function_, RegisterFile::Sgprs));
    }
    const bool isLds = isHovered(declared_.ldsSize.primary) || isHovered(declared_.ldsSize.metadata);
    if ((!text.empty() || isLds) && occupancyOf(function_))
      text += concat("Occupancy: ", occupancyText(*occupancyOf(function_)), ".\n\n");
    else if ((!text.empty() || isLds) && whyNoLaunch(function_))
      text += "Occupancy: none, since it cannot launch.\n\n";
    return text;
  }

  const Analysis& analysis_;
  const Function& function_;
  const Declared& declared_;
  const StackFigures& stack_;
  Offset offset_;
};

} // namespace

std::string declaredFigures(const Snapshot& snapshot, Offset offset) {
  // A key in a macro's body is about each kernel that the macro declares.
  constexpr unsigned MostKernels = 4;
  std::string text;
  unsigned shown = 0;
  for (const Function& function : snapshot.analysis.functions) {
    if (function.compiled || !stackOf(function).backendStackSize)
      continue;
    const std::string figures = DeclaredHover(snapshot.analysis, function, offset).text();
    text += figures;
    if (!figures.empty() && ++shown == MostKernels)
      break;
  }
  return text;
}

} // namespace wavelens
