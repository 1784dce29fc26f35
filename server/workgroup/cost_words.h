// What an access costs, in words, for the editor and the command line alike.
#pragma once

#include "workgroup/bank_remedies.h"
#include "workgroup/memory_costs.h"

namespace wavelens::workgroup {

/// "4-way conflict", "misaligned" or "16 cache lines, where 2 would do"; empty for an access that wastes
/// nothing, or of which that is not known.
std::string describeWaste(const Function& kernel, InstructionId id);
/// "pad each row of 128 bytes by 16".
std::string describe(const Program& program, const Remedy& remedy);
/// "measured on gfx942".
std::string describeEvidence(const BankRule& rule, const Gpu& gpu);
/// Lines of text that put the lanes of the worst group on their banks, a line for each turn.
std::string drawBanks(const BankUse& use, unsigned size);

} // namespace wavelens::workgroup
