#include "engine/edits/undefined_labels.h"

#include "text/strings.h"

#include <algorithm>
#include <set>

namespace wavelens::edits {
namespace {

constexpr std::string_view OfBranch = "undefined label '", OfTemporary = "Undefined temporary symbol ";

} // namespace

bool isAboutUndefinedLabel(const Diagnostic& diagnostic) {
  return startsWithAny(diagnostic.message, {OfBranch, OfTemporary});
}

std::optional<std::vector<Diagnostic>> undefinedLabelsIn(const Program& program) {
  const auto isParseError = [](const Diagnostic& d) {
    return d.severity == Severity::Error && !isAboutUndefinedLabel(d) &&
           !d.message.ends_with("' is already defined") && !d.message.starts_with("branch size exceeds");
  };
  const auto isUndefined = [&](const Reference& r) {
    return r.symbol != NoSymbol && program.symbols[r.symbol].site == Site{} &&
           program.symbols[r.symbol].assignments.empty();
  };
  std::vector<Diagnostic> found, temporaries;
  if (std::ranges::any_of(program.diagnostics, isParseError) ||
      std::ranges::none_of(program.references, isUndefined))
    return found;
  std::set<std::pair<Range, std::string>> said;
  const auto say = [&](std::vector<Diagnostic>& list, Site site, std::string message) {
    if (said.emplace(program.anchor(site), message).second)
      list.push_back(program.diagnose(site, "llvm", Severity::Error, std::move(message)));
  };
  for (const Instruction& instruction : program.instructions) {
    for (const Operand operand : program.operandsOf(instruction)) {
      if (operand.kind() != Operand::Kind::Symbolic || !isUndefined(program.references[operand.index()]))
        continue;
      const std::string& name = program.symbols[program.references[operand.index()].symbol].name;
      if (name.starts_with(".L"))
        say(temporaries, {}, concat(OfTemporary, name));
      if (instruction.info().control == Control::Next)
        continue;
      const std::string_view statement = program.textAt(instruction.site);
      const std::string_view target = statement.substr(statement.find_last_of(" \t,") + 1);
      if (target != name && !target.starts_with('\\'))
        return std::nullopt;
      Site site = instruction.site;
      site.range.begin = site.range.end - target.size();
      say(found, site, concat(OfBranch, name, '\''));
    }
  }
  found.insert(found.end(), temporaries.begin(), temporaries.end());
  return found;
}

} // namespace wavelens::edits
