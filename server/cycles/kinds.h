// The terms in which the estimate counts: units, kinds of instruction, and causes of stalls.
#pragma once

#include <array>
#include <cstdint>

namespace wavelens::cycles {

using Cycles = std::int64_t;

/// What a cycle can go to.
enum class Unit : std::uint8_t { Valu, Matrix, Salu, Lds, Memory, Barrier };
constexpr std::array AllUnits{Unit::Valu, Unit::Matrix, Unit::Salu, Unit::Lds, Unit::Memory, Unit::Barrier};

/// The parts of the instruction mix.
enum class Kind : std::uint8_t {
  Matrix,
  Valu,
  Transcendental,
  Lds,
  Memory,
  ScalarMemory,
  Salu,
  /// Also s_nop, s_sleep and s_delay_alu.
  Wait,
  Barrier,
  Branch,
};
constexpr std::array AllKinds{Kind::Matrix,  Kind::Valu,         Kind::Transcendental, Kind::Lds,
                              Kind::Memory,  Kind::ScalarMemory, Kind::Salu,           Kind::Wait,
                              Kind::Barrier, Kind::Branch};

/// Why a wave cannot go on.
enum class Cause : std::uint8_t {
  /// It waits for an access to complete: through the vector cache, to LDS, or a scalar one.
  Load,
  LdsAccess,
  ScalarLoad,
  /// So many accesses are in flight that their counter can count no more.
  FullCounter,
  /// The unit takes no more accesses until it has served earlier ones.
  BusyLds,
  BusyMemory,
  /// An ALU has not yet finished an operand, or what s_delay_alu names.
  Result,
  /// A packed instruction waits for the matrix unit to drain.
  MatrixDrain,
  /// s_nop and s_sleep.
  Idle,
  Barrier,
  TakenBranch,
};

/// What a figure leaves out or takes for granted.
struct Caveats {
  /// A loop inside has no constant number of trips, and counts once.
  bool hasOpenLoop = false;
  /// The time in functions that it calls is left out.
  bool hasCalls = false;
  /// So is that of lines that did not assemble.
  bool hasUnreadCode = false;
  /// There are several ways through, and the costliest counts.
  bool hasOtherWays = false;
  /// The addresses of some access to LDS are not known, and it is taken to be free of conflicts.
  bool hasUnknownBanks = false;

  void add(const Caveats& other) {
    hasOpenLoop |= other.hasOpenLoop;
    hasCalls |= other.hasCalls;
    hasUnreadCode |= other.hasUnreadCode;
    hasOtherWays |= other.hasOtherWays;
    hasUnknownBanks |= other.hasUnknownBanks;
  }
  bool leavesOutTime() const { return hasOpenLoop || hasCalls || hasUnreadCode; }
};

/// A value for each member of an enumeration.
template <typename Key, std::size_t Count, typename Value>
struct Per {
  std::array<Value, Count> values{};

  Value& operator[](Key key) { return values[static_cast<std::size_t>(key)]; }
  const Value& operator[](Key key) const { return values[static_cast<std::size_t>(key)]; }
};

template <typename Value>
using PerUnit = Per<Unit, AllUnits.size(), Value>;
template <typename Value>
using PerKind = Per<Kind, AllKinds.size(), Value>;

} // namespace wavelens::cycles
