// The values of all registers at one point, and a store in which the states of many points share what they
// have in common.
#pragma once

#include "analysis/value.h"

#include <array>
#include <map>
#include <span>
#include <vector>

namespace wavelens {

/// A vector register or a word of the frame: something with a value for each lane.
enum class Container : std::uint64_t {};

constexpr Container containerOf(Reg reg) { return static_cast<Container>(indexOf(reg)); }
constexpr Container frameWord(unsigned base, std::uint32_t offset) {
  return static_cast<Container>((std::uint64_t{base + 1} << 32) + offset);
}

/// What we know of one lane of a container, or of all its active lanes.
struct LaneValue {
  static constexpr std::uint32_t AllLanes = 64;

  Container container;
  std::uint32_t lane;
  Value value;

  bool operator==(const LaneValue&) const = default;
};

constexpr unsigned ChunkSize = 8;
constexpr unsigned ChunkCount = ScalarRegCount / ChunkSize;
using Chunk = std::array<Value, ChunkSize>;

/// Indexes into a ValueStore. The default is the state in which nothing has been written.
struct FrozenState {
  std::array<std::uint32_t, ChunkCount> chunks{};
  std::uint32_t lanes = 0;

  bool operator==(const FrozenState&) const = default;
};

class ValueStore {
public:
  /// Widens `into` so that it also covers `other`; false if it did already.
  bool join(FrozenState& into, const FrozenState& other);
  Value join(Value a, Value b);
  /// The members of a `CodeSet`, or just the value itself.
  std::vector<Value> members(Value addresses) const;
  /// A store without states, in which values of this one mean the same.
  ValueStore onlySets() const;

private:
  friend class State;

  const Chunk& chunk(std::uint32_t index) const;
  std::span<const LaneValue> lanes(std::uint32_t index) const;
  std::uint32_t add(const Chunk& chunk);
  std::uint32_t add(std::vector<LaneValue> lanes);
  std::uint32_t joinLanes(std::uint32_t a, std::uint32_t b);
  Value joinCode(Value a, Value b);

  std::vector<Chunk> chunks_;
  std::vector<std::vector<LaneValue>> lanes_;
  std::vector<std::vector<Value>> sets_;
  std::map<std::vector<Value>, std::uint32_t> setIds_;
};

/// The state that instructions work on. Moving it to another point copies only what differs.
class State {
public:
  State();

  void thaw(const FrozenState& frozen, const ValueStore& store);
  FrozenState freeze(ValueStore& store);

  Value get(Reg reg) const {
    if (!isScalar(reg))
      return hasLanes_.has(reg) ? lane(containerOf(reg), LaneValue::AllLanes) : Value{};
    const Value& value = scalars_[indexOf(reg) / ChunkSize][indexOf(reg) % ChunkSize];
    return value.is(Value::Kind::Untouched) ? Value::entry(reg) : value;
  }
  void set(Reg reg, Value value);
  void forget(RegRange registers);
  void forgetAll();

  Value lane(Container container, std::uint32_t lane) const;
  void setLane(Container container, std::uint32_t lane, Value value);
  void forget(Container first, Container last);
  /// All that is known of one container, to be put into another.
  std::vector<LaneValue> contents(Container container) const;
  /// For a call: single lanes and the frame stay, since that is where values are kept across calls.
  void forgetVectorRegisters();
  void noteExecChange();

private:
  std::array<Chunk, ChunkCount> scalars_;
  std::vector<LaneValue> lanes_;
  /// May be set for a register that has none.
  RegSet hasLanes_;
  FrozenState origin_;
  std::uint32_t changedChunks_ = 0;
  bool lanesChanged_ = false;
};

} // namespace wavelens
