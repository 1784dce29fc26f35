// What a path assumes about values that are not known.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace wavelens::workgroup {

/// A symbol lies in a range, or outside it.
struct Fact {
  static constexpr std::int64_t Least = std::numeric_limits<std::int64_t>::min(),
                                Most = std::numeric_limits<std::int64_t>::max();

  std::uint64_t symbol = 0;
  std::int64_t low = Least;
  std::int64_t high = Most;
  bool isOutside = false;
  /// It is about data, or about how far an argument lets the ids go, so the inputs may never be such.
  bool isDoubtful = false;

  bool contradicts(const Fact& other) const;
  bool operator==(const Fact&) const = default;
};

class Facts {
public:
  const Fact* begin() const { return facts_.begin(); }
  const Fact* end() const { return facts_.end(); }
  bool allow(const Fact& fact) const;
  bool allow(const Facts& others) const;
  bool areDoubtful() const;
  /// The one value that they leave a symbol, as when a loop has ended after so many trips.
  std::optional<std::int64_t> valueOf(std::uint64_t symbol) const;
  void add(const Fact& fact);
  void keepCommon(const Facts& others);
  bool operator==(const Facts&) const = default;

private:
  llvm::SmallVector<Fact, 0> facts_;
};

using ConditionId = std::uint32_t;

/// The tests whose outcome is open, for one run.
class Conditions {
public:
  /// The two facts need not cover all values: for a test that differs between lanes, they are where all lanes
  /// agree.
  ConditionId simple(Fact ifTrue, Fact ifFalse);
  /// Bit `2 * first + second` of the table is its outcome.
  ConditionId combined(ConditionId first, ConditionId second, std::uint8_t table);

  std::optional<bool> outcomeOf(ConditionId id, const Facts& facts) const;
  /// Adds facts under which it has this outcome; false if there are none.
  bool assume(ConditionId id, bool outcome, Facts& facts) const;
  bool isDoubtful(ConditionId id) const { return all_[id].ifTrue.isDoubtful; }

private:
  struct Condition {
    Fact ifTrue;
    Fact ifFalse;
    ConditionId first = 0;
    ConditionId second = 0;
    std::uint8_t table = 0;
    /// 0 for a simple one.
    std::uint8_t depth = 0;
  };

  ConditionId intern(std::uint64_t key, const Condition& condition);

  std::vector<Condition> all_;
  llvm::DenseMap<std::uint64_t, ConditionId> ids_;
};

/// Symbols are hashes of how they were computed, so equal computations give equal symbols in every wave.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t x = (a ^ a >> 31) * 0x9E3779B97F4A7C15 + b + 0x632BE59BD9B4E019;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  return x ^ x >> 27;
}

/// For a hash in one of LLVM's maps, which keep the highest keys for themselves.
constexpr std::uint64_t asKey(std::uint64_t hash) { return hash >> 1; }

} // namespace wavelens::workgroup
