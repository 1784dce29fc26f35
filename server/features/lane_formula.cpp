#include "features/lane_formula.h"

#include "text/strings.h"

#include <bit>
#include <vector>

namespace wavelens {
namespace {

using Values = std::span<const std::optional<std::uint32_t>>;

constexpr std::size_t MostTerms = 4;

/// `factor * (id / divisor % modulus)`; a modulus of 0 is none.
struct Part {
  std::int32_t factor = 0;
  unsigned divisor = 1;
  unsigned modulus = 0;

  std::uint32_t at(unsigned id) const {
    return factor * (modulus == 0 ? id / divisor : id / divisor % modulus);
  }

  std::string text() const {
    std::string part = divisor == 1                   ? "id"
                       : std::has_single_bit(divisor) ? concat("(id >> ", std::countr_zero(divisor), ')')
                                                      : concat("(id / ", divisor, ')');
    if (modulus != 0)
      part = std::has_single_bit(modulus) ? concat('(', part, " & ", modulus - 1, ')')
                                          : concat('(', part, " % ", modulus, ')');
    return std::abs(std::int64_t{factor}) == 1 ? part : concat(std::abs(std::int64_t{factor}), " * ", part);
  }
};

/// The id as digits, each of which adds its own multiple. A digit goes on for as long as its steps are equal.
std::vector<Part> partsOf(Values values) {
  std::vector<Part> parts;
  for (unsigned divisor = 1; divisor < values.size() && values[divisor];) {
    Part part{static_cast<std::int32_t>(*values[divisor] - *values[0]), divisor};
    std::size_t id = divisor;
    while (id < values.size() && values[id] == *values[0] + part.at(id))
      id += divisor;
    part.modulus = id < values.size() && values[id] ? id / divisor : 0;
    if (part.factor != 0)
      parts.insert(parts.begin(), part);
    divisor = id;
  }
  return parts;
}

} // namespace

std::string laneFormula(Values values) {
  if (values.empty() || !values[0])
    return {};
  const std::vector<Part> parts = partsOf(values);
  for (unsigned id = 0; id < values.size(); ++id) {
    std::uint32_t sum = *values[0];
    for (const Part& part : parts)
      sum += part.at(id);
    if (parts.size() > MostTerms || values[id].value_or(sum) != sum)
      return {};
  }
  const auto start = static_cast<std::int32_t>(*values[0]);
  const bool startsWithNumber = parts.empty() || parts[0].factor < 0;
  std::string text = startsWithNumber ? concat(start) : "";
  for (const Part& part : parts)
    text += concat(text.empty() ? "" : part.factor < 0 ? " - " : " + ", part.text());
  if (!startsWithNumber && start != 0)
    return concat(text, start < 0 ? " - " : " + ", std::abs(std::int64_t{start}));
  return text.starts_with('(') && parts.size() == 1 ? text.substr(1, text.size() - 2) : text;
}

} // namespace wavelens
