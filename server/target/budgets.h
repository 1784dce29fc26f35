// Budgets as users write them, on a command line and in .wavelens.json.
#pragma once

#include "target/options.h"

#include <span>

namespace wavelens {

struct BudgetName {
  BuildBudget::Figure figure;
  /// Without its dashes.
  std::string_view option;
  std::string_view key;
  std::string_view description;
};

/// In the order of BuildBudget::Figure.
inline constexpr BudgetName BudgetNames[]{
    {BuildBudget::Figure::Scratch, "max-scratch", "maxScratch", "The most scratch, in bytes for a lane"},
    {BuildBudget::Figure::Spills, "max-spills", "maxSpills", "The most registers spilled"},
    {BuildBudget::Figure::Vgprs, "max-vgprs", "maxVgprs", "The most VGPRs, with the AGPRs"},
    {BuildBudget::Figure::Lds, "max-lds", "maxLds", "The most LDS, in bytes for a workgroup"},
    {BuildBudget::Figure::Occupancy, "min-occupancy", "minOccupancy", "The fewest waves on a SIMD"},
};

/// Puts a budget ahead of the others. `bound` is a number, or "none" to lift weaker ones. Gives what is wrong
/// with it, or an empty string.
std::string addBudget(Options& options, const BudgetName& name, std::string_view bound,
                      std::string functions = {});

/// The bound that holds for a function, if any.
std::optional<std::uint64_t> boundOf(std::span<const BuildBudget> budgets, BuildBudget::Figure figure,
                                     std::string_view symbol);

} // namespace wavelens
