// What the estimate's figures are called, so that every view says the same.
#pragma once

#include "cycles/cycles.h"

namespace wavelens::cycles {

/// As in JSON: "valu", "matrix", "salu", "lds", "memory" or "barrier".
std::string_view nameOf(Unit unit);
/// As in JSON: "matrix", "valu", "transcendental", "lds", "memory", "scalarMemory" and so on.
std::string_view nameOf(Kind kind);
/// In a sentence: "the VALU", "LDS".
std::string_view describe(Unit unit);

/// To the nearest cycle.
std::int64_t rounded(double cycles);
/// "12%".
std::string percent(double share);

/// "line 12", or "line 12 (from line 80)" for one that a macro or an included file brings in.
std::string placeOf(const Program& program, Site site);
/// "the load on line 12", "the other waves". It follows "waits for".
std::string describe(const Program& program, Cause cause, InstructionId waitsFor);
/// "8 matrix, 20 LDS, 4 memory".
std::string describe(const PerKind<std::uint64_t>& mix);
/// A phrase for each, such as "the time in calls is left out".
std::vector<std::string> describe(const Caveats& caveats);
/// "an estimated 1480 cycles a trip, bound by memory"; only the number of instructions where there are no
/// times.
std::string summaryOf(const Loop& loop);
/// All its other figures, each with a heading: {"Time", "62% memory, 20% LDS"}.
std::vector<std::pair<std::string_view, std::string>> detailsOf(const Function& function, const Loop& loop);
/// The few stalls of its own that a summary of a loop names, the longest first.
std::vector<InstructionStall> longestStallsOf(const Function& function, LoopIndex loop);
/// In the order of the code, an outer loop before its inner ones, and without copies.
std::vector<LoopIndex> listingOrderOf(std::span<const Loop> loops);

} // namespace wavelens::cycles
