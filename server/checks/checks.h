// Turns an analysis into diagnostics. A warning is a proof: where the analysis lost track, a check is quiet.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// What each family of checks reads, and adds to.
struct Checker {
  const Analysis& analysis;
  const Program& program;
  std::vector<Diagnostic>& found;

  /// Most findings turn on how the GPU addresses scratch or preloads registers, so that is the default.
  Diagnostic& warn(Site site, std::string_view code, std::string message) const {
    Diagnostic& added =
        found.emplace_back(program.diagnose(site, code, Severity::Warning, std::move(message)));
    added.dependsOnGpu = true;
    return added;
  }
  Site siteOf(InstructionId id) const { return program.instructions[id].site; }
  void relate(Diagnostic& diagnostic, Site site, std::string message) const {
    diagnostic.related.push_back({program.spelling(site), std::move(message)});
    const Location caller{program.contexts[TopLevel].file, program.anchor(site)};
    if (caller != program.spelling(site) && caller.range != diagnostic.range)
      diagnostic.related.push_back({caller, "reached from here"});
  }
};

/// What a function needs from its caller, itself or through its callees.
struct Needs {
  /// Each is an instruction that shows it.
  InstructionId srsrc = NoInstruction;
  InstructionId flatScratch = NoInstruction;
  bool stackPointer = false;
};

/// By FunctionId.
std::vector<Needs> needsOf(const Analysis& analysis);

void checkStackSizes(const Checker& checker);
void checkMetadata(const Checker& checker, const Function& function);
void checkBudget(const Checker& checker, const Function& function);
void checkScratchSetup(const Checker& checker, const Function& function, const std::vector<Needs>& needs);
void checkSrsrc(const Checker& checker, const Function& function, const std::vector<Needs>& needs);
void checkStackPointer(const Checker& checker, const Function& function, const std::vector<Needs>& needs);
void checkUndefinedReads(const Checker& checker, const Function& function);
void checkKernargLoads(const Checker& checker, const Function& function);

std::vector<Diagnostic> runChecks(const Analysis& analysis, Language language,
                                  const Cancellation& cancellation);

} // namespace wavelens
