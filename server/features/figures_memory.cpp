#include "features/figures_memory.h"

#include "text/markdown.h"
#include "text/strings.h"
#include "workgroup/cost_words.h"

namespace wavelens {
namespace {

using namespace workgroup;

std::string whyUnknown(const Launch& launch, const Patterns& patterns) {
  if (patterns.areUnknown)
    return patterns.dependOnInput
               ? ": the steps between lanes depend on memory, or on an argument that `--arg` can give"
               : "";
  return launch.isGuess ? " until `--workgroup-size` gives the workgroup's shape" : "";
}

std::string banks(const Function& kernel, InstructionId id) {
  const Findings* findings = findingsOf(kernel);
  if (!findings || !findings->ldsAccesses.contains(id))
    return {};
  const Patterns& patterns = findings->ldsAccesses.at(id).patterns;
  const std::optional<BankUse> use = bankUseOf(kernel, id);
  if (!use)
    return patterns.areUnknown || !patterns.all.empty()
               ? concat("Its bank conflicts are not known", whyUnknown(findings->launch, patterns), ".\n\n")
               : "";
  std::string text =
      use->ways == 1 ? "**No bank conflict.**"
                     : concat("**", use->ways, "-way bank conflict**",
                              use->missedAlignment ? ""
                                                   : concat(": the banks take ", use->passes,
                                                            " turns, where ", use->fewestPasses, " would do"),
                              '.');
  text += concat(' ', use->rule.banks, " banks serve ", std::popcount(use->rule.groups.front()),
                 " lanes at a time; that is ", describeEvidence(use->rule, *kernel.gpu), ".\n\n");
  std::string remedies;
  for (const Remedy& remedy : remediesFor(kernel, id))
    remedies += concat("- ", markdown::text(describe(kernel.program(), remedy)), '\n');
  if (!remedies.empty())
    text += concat("To remove it, in every access to these bytes:\n\n", remedies, '\n');
  if (use->ways > 1)
    text += concat("The worst group, in wave ", use->worst->wave, ":\n\n",
                   markdown::block(drawBanks(*use, patterns.size), "text"), "\n\n");
  if (use->missedAlignment)
    text += concat("**Misaligned**: some lane's address is no multiple of ", *use->missedAlignment,
                   ", so the lanes may be served one by one.\n\n");
  return text;
}

std::string lines(const Function& kernel, InstructionId id) {
  const Findings* findings = globalPatternsOf(kernel);
  if (!findings || !findings->globalAccesses.contains(id))
    return {};
  const std::optional<LineUse> use = lineUseOf(kernel, id);
  if (!use)
    return concat("The cache lines that it touches are not known",
                  whyUnknown(findings->launch, findings->globalAccesses.at(id)), ".\n\n");
  return concat("A wave touches **", counted(use->lines, "cache line"), "** of ", use->lineBytes, " bytes",
                use->lines == use->fewest ? ", the fewest possible"
                                          : concat(", where ", use->fewest, " would do"),
                ", if the base starts a line.\n\n");
}

} // namespace

std::string memoryCostFigures(const Function& kernel, InstructionId id) {
  const Memory& memory = kernel.program().instructions[id].info().memory;
  return concat(memory.queue ? banks(kernel, id) : "", memory.isVector ? lines(kernel, id) : "");
}

} // namespace wavelens
