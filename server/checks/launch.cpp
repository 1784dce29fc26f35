// Kernels that assemble, and then cannot be loaded or dispatched.
#include "checks/checks.h"

#include "analysis/arguments.h"
#include "analysis/launch_faults.h"
#include "analysis/occupancy.h"
#include "analysis/provenance.h"
#include "fixes/setting_edits.h"
#include "fixes/statement_edits.h"
#include "target/resources.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Rule = LaunchFault::Rule;
using Certainty = LaunchFault::Certainty;

void offerFix(const Function& function, const LaunchFault& fault, Diagnostic& found) {
  const Program& program = function.program();
  const auto addLine = [&](const std::string& line, bool mayBeSafe) {
    offerEdit(found, concat("Add ", line), lineBefore(program, fault.site, line), mayBeSafe);
  };
  if (fault.rule == Rule::CodeAlignment || fault.rule == Rule::DescriptorAlignment) {
    addLine(fault.rule == Rule::CodeAlignment ? ".p2align 8" : ".p2align 6",
            fault.certainty == Certainty::Certain);
  } else if (fault.rule == Rule::Linkage) {
    addLine(concat(".globl ", function.name), false);
  } else if (fault.rule == Rule::Symbol && function.declared.descriptor) {
    offerEdit(found, concat("Name ", function.name, ".kd"),
              replacement(program, fault.site, function.name + ".kd"));
  } else if (fault.rule == Rule::ArgumentsSize) {
    const std::int64_t needed = std::ranges::max(argumentsOf(function), {}, &Argument::end).end();
    const Twins& sizes = function.declared.kernargSize;
    SettingEdits edits(program);
    // A descriptor's 0 states nothing.
    edits.raise(sizes.primary.value != 0 ? sizes.primary : Stated{}, needed);
    edits.raise(sizes.metadata, needed);
    edits.offer(found, concat("Declare ", needed, " bytes of kernel arguments"));
  }
}

} // namespace

void checkLaunch(const Checker& checker) {
  const Function& function = checker.function;
  for (const LaunchFault& fault : launchFaultsOf(function)) {
    // The code generator has its own error for this.
    if (fault.rule == Rule::Lds && function.compiled && ldsSizeOf(function) > mostLds(*function.gpu))
      continue;
    Diagnostic& found = checker.warn(
        fault.site, concat(function.name,
                           fault.certainty == Certainty::Certain ? " cannot launch: " : " may not launch: ",
                           fault.message));
    found.dependsOnGpu = fault.rule == Rule::Lds || fault.rule == Rule::Workgroup;
    if (fault.related)
      checker.relate(found, fault.related->first, fault.related->second);
    if (fault.certainty == Certainty::Possible)
      found.severity = Severity::Information;
    else
      offerFix(function, fault, found);
  }
}

} // namespace wavelens
