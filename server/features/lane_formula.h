// A formula for what a register holds in each work-item.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace wavelens {

/// Such as "80 * (id >> 2) + 16 * (id & 3)", for the values by flat id. It gives every value that is known.
/// Empty if no short one does.
std::string laneFormula(std::span<const std::optional<std::uint32_t>> values);

} // namespace wavelens
