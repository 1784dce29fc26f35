#include "engine/named_functions.h"

#include "text/name_pattern.h"
#include "text/strings.h"

#include <llvm/ADT/AddressRanges.h>

namespace wavelens {
namespace {

void widen(Range& range, const Program& program, Site site) {
  const Range other = program.anchor(site);
  if (other.size() > 0)
    range =
        range.size() == 0 ? other : Range{std::min(range.begin, other.begin), std::max(range.end, other.end)};
}

void widen(Range& range, const Program& program, const Setting& setting) {
  widen(range, program, setting.keySite);
  widen(range, program, setting.valueSite);
  for (const Setting& child : setting.children)
    widen(range, program, child);
}

std::string explainMissingKernel(const Analysis& analysis, const std::string& name) {
  const auto meant = std::ranges::find_if(analysis.functions, [&](const Function& function) {
    return function.isEntryPoint() && matchesFunction(name, function.name);
  });
  return concat("this file has no kernel '", name, "', so its launch is not used",
                meant == analysis.functions.end() ? "" : "; write its symbol, as it stands in the file");
}

} // namespace

std::vector<Range> textOf(const Function& function) {
  const Program& program = function.program();
  Range code, descriptor, metadata;
  widen(code, program, function.site);
  for (InstructionId id = function.first; id < function.end; ++id)
    widen(code, program, program.instructions[id].site);
  if (const Declaration* declared = function.declared.descriptor; declared && !function.compiled) {
    widen(descriptor, program, declared->site);
    widen(descriptor, program, declared->root);
  }
  if (function.declared.metadata && !function.compiled)
    widen(metadata, program, *function.declared.metadata);
  std::vector<Range> ranges{code, descriptor, metadata};
  std::erase(ranges, Range{});
  return ranges;
}

void dropOtherFunctions(const Analysis& analysis, std::span<const std::string> patterns,
                        std::vector<Diagnostic>& diagnostics) {
  if (patterns.empty() || diagnostics.empty())
    return;
  // One call of a macro may make several functions.
  llvm::AddressRanges picked, others;
  for (const Function& function : analysis.functions)
    for (const Range range : textOf(function))
      (isPicked(patterns, function.name) ? picked : others).insert({range.begin, range.end});
  std::erase_if(diagnostics, [&](const Diagnostic& d) {
    return d.code != "limit" && others.contains(d.range.begin) && !picked.contains(d.range.begin);
  });
}

bool hasArgument(const Function& kernel, const std::string& argument) {
  if (!kernel.isEntryPoint())
    return false;
  if (const std::optional<std::int64_t> offset = parseInteger(argument)) {
    const auto& [primary, metadata] = kernel.declared.kernargSize;
    const auto size = std::max<std::int64_t>(primary.value, metadata.value);
    return size == 0 || *offset < size;
  }
  const Setting* list = kernel.declared.metadata ? kernel.declared.metadata->find(".args") : nullptr;
  return list && std::ranges::any_of(list->children, [&](const Setting& entry) {
           const Setting* name = entry.find(entry.find(".name") ? ".name" : ".value_kind");
           return name && name->text == argument;
         });
}

std::vector<Diagnostic> unmatchedNames(const Analysis& analysis, std::span<const LaunchName> names) {
  std::vector<Diagnostic> found;
  // An error may have cost the file its kernel or its metadata.
  if (analysis.functions.empty() ||
      std::ranges::count(analysis.program->diagnostics, Severity::Error, &Diagnostic::severity) > 0)
    return found;
  for (const LaunchName& name : names) {
    bool hasKernel = name.kernel.empty(), isMatched = false;
    for (const Function& function : analysis.functions)
      if (name.kernel.empty() || function.name == name.kernel) {
        hasKernel = true;
        isMatched |= hasArgument(function, name.argument);
      }
    if (name.argument.empty() && !hasKernel)
      found.push_back(
          {"configuration", Severity::Warning, name.range, explainMissingKernel(analysis, name.kernel)});
    else if (!name.argument.empty() && hasKernel && !isMatched)
      found.push_back(
          {"configuration", Severity::Warning, name.range, explainMissingArgument(name.argument)});
  }
  return found;
}

std::string explainMissingArgument(const std::string& argument) {
  return parseInteger(argument)
             ? concat("no kernel has an argument at offset ", argument, ", so its value is not used")
             : concat("no kernel's metadata names an argument '", argument,
                      "', so its value is not used; where names are missing, give its offset in bytes");
}

} // namespace wavelens
