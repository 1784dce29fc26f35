#include "backend/object/frames.h"

#include "text/strings.h"

#include <llvm/Support/AMDHSAKernelDescriptor.h>
#include <llvm/Support/Endian.h>

namespace wavelens::object {
namespace {

/// A name may be in quotes.
std::string resourceSymbol(std::string name, std::string_view resource) {
  return name.insert(name.size() - (name.ends_with('"') ? 1 : 0), concat(".", resource));
}

std::optional<std::uint64_t> resourceOf(const CodeObject& object, const std::string& name,
                                        std::string_view resource) {
  std::string symbol = resourceSymbol(name, resource);
  auto found = object.constants.find(symbol);
  if (found == object.constants.end())
    found = object.constants.find(symbol.insert(symbol.starts_with('"') ? 1 : 0, ".L"));
  return found == object.constants.end() ? std::nullopt : std::optional(found->second);
}

/// A kernel's descriptor has its sum. That is its frame if it calls nothing; else max() leaves the frame
/// open.
std::string assignmentFromDescriptor(const CodeObject& object, const std::string& kernel,
                                     std::span<const Statement> code) {
  const auto descriptor = std::ranges::find(object.descriptors, kernel, &KernelDescriptor::kernel);
  const auto hasFunctionInfo = [](const std::string& block) { return block.starts_with(".amdgpu_info"); };
  if (descriptor == object.descriptors.end() || object.version < 5 ||
      std::ranges::any_of(object.metadata, hasFunctionInfo))
    return {};
  const std::uint32_t sum =
      llvm::support::endian::read32le(&descriptor->bytes[llvm::amdhsa::PRIVATE_SEGMENT_FIXED_SIZE_OFFSET]);
  const bool calls = std::ranges::any_of(code, [](const Statement& statement) {
    return startsWithAny(trimmed(statement.decoded.text), {"s_swappc", "s_swap_pc", "s_call"});
  });
  return concat(".set ", resourceSymbol(kernel, "private_seg_size"), ", ",
                calls ? concat("max(", sum, ")") : concat(sum), "\n");
}

} // namespace

std::string frameAssignment(const CodeObject& object, const std::string& function,
                            std::span<const Statement> code) {
  const std::optional<std::uint64_t> sum = resourceOf(object, function, "private_seg_size");
  if (!sum && object.isNewer)
    return assignmentFromDescriptor(object, function, code);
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
