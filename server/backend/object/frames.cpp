#include "backend/object/frames.h"

#include "text/strings.h"

namespace wavelens::object {
namespace {

/// A name may be in quotes.
std::string resourceSymbol(std::string name, std::string_view resource) {
  return name.insert(name.size() - (name.ends_with('"') ? 1 : 0), concat(".", resource));
}

std::optional<std::uint64_t> resourceOf(const CodeObject& object, const std::string& name,
                                        std::string_view resource) {
  const auto found = object.constants.find(resourceSymbol(name, resource));
  return found == object.constants.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

std::string frameAssignment(const CodeObject& object, const std::string& function,
                            std::span<const Statement> code) {
  const std::optional<std::uint64_t> sum = resourceOf(object, function, "private_seg_size");
  // Before code object v5, a sum that has no bound includes a guess. Outside HSA and PAL the version is not
  // kept.
  const bool mayHoldGuess = object.target.abi() != Abi::Pal && object.version < 5;
  const bool isBounded = resourceOf(object, function, "has_dyn_sized_stack") == 0 &&
                         resourceOf(object, function, "has_recursion") == 0;
  if (!sum || (mayHoldGuess && !isBounded))
    return {};
  std::uint64_t deepest = 0;
  for (const Statement& statement : code) {
    if (statement.symbol == function || !object.functions.contains(statement.symbol))
      continue;
    const std::optional<std::uint64_t> callee = resourceOf(object, statement.symbol, "private_seg_size");
    if (!callee)
      return {};
    deepest = std::max(deepest, *callee);
  }
  if (deepest > *sum)
    return {};
  return concat(".set ", resourceSymbol(function, "private_seg_size"), ", ", *sum - deepest,
                deepest > 0 ? concat("+max(", deepest, ")") : "", "\n");
}

} // namespace wavelens::object
