// What the value analysis can know about one 32-bit register.
#pragma once

#include "isa/registers.h"

namespace wavelens {

struct Value {
  enum class Kind : std::uint8_t {
    /// Whatever this same register held on entry. It is all zero bits, so fresh states cost nothing, and
    /// State::get turns it into `Entry`.
    Untouched,
    Unknown,
    /// `offset`.
    Constant,
    /// What register `id` held on entry, plus `offset`.
    Entry,
    /// What register `id` held on entry, plus the carry from the word below it.
    Carried,
    /// What register `id` held on entry, plus an amount that we do not know.
    Derived,
    /// The stack pointer on entry plus `id`, rounded down to 2^`alignment`, plus `offset`.
    Aligned,
    /// Word `id` of the SRSRC, or of the flat scratch base; see Word. `offset` has been added to it.
    Srsrc,
    /// The low half of address `offset` in section `id`.
    Code,
    /// The low half of one of the addresses in the set `id`.
    CodeSet,
    /// The low half of an address in the code that we cannot name, as from a jump table.
    SomeCode,
    /// The high half of any of the above, or of an `External`.
    CodeHigh,
    /// The low half of the address of symbol `id`, which is no code of this file, plus `offset`.
    External,
    /// The low half of the address of the GOT entry of symbol `id`.
    GotSlot,
    /// What, added to an address in this section, gives symbol `id` plus `offset` plus that address.
    Relative,
    /// The word at `offset` behind the pointer that register `id` held on entry.
    Loaded,
    /// In dynamic-VGPR mode: whether the wave is on a compute queue, where space is reserved below the frame.
    Queue,
    /// The start of the frame above that space, plus `offset`.
    FrameBase,
  };

  enum Flag : std::uint16_t {
    /// A constant that has been in s32 of an entry point, and so may be an address in its stack.
    FromStackPointer = 1,
    /// A stack address that has been divided by the wave size.
    PerLane = 2,
    /// In a VGPR: EXEC has changed since the write, so other lanes may now be active.
    Stale = 4,
    /// `Code` just as s_getpc_b64 gave it.
    RawPc = 8,
    /// `Relative` to the symbol's GOT entry.
    ViaGot = 16,
    /// `Srsrc`: on some path the wave offset has not been added.
    NoWaveOffset = 32,
    /// `Srsrc`: something unknown has been added.
    Shifted = 64,
    /// `Srsrc`: on some path the register holds something else.
    Damaged = 128,
    /// `Derived`: a value computed at run time went into it.
    Variable = 256,
    /// `Derived`: it is a different fixed distance from the entry value on different paths, and nothing else.
    Merged = 512,
  };

  /// The `id` of a `Srsrc`.
  enum Word : std::uint32_t { BaseLow, BaseHigh, Records, Format, FlatLow, FlatHigh };

  Kind kind = Kind::Unknown;
  std::uint8_t alignment = 0;
  std::uint16_t flags = 0;
  std::uint32_t id = 0;
  std::uint32_t offset = 0;

  static constexpr Value constant(std::uint32_t bits) { return {Kind::Constant, 0, 0, 0, bits}; }
  static constexpr Value of(Kind kind, std::uint32_t id = 0, std::uint32_t offset = 0,
                            std::uint16_t flags = 0) {
    return {kind, 0, flags, id, offset};
  }
  static constexpr Value entry(Reg reg) { return of(Kind::Entry, indexOf(reg)); }

  constexpr bool is(Kind other) const { return kind == other; }
  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }
  constexpr bool isKnown() const { return kind != Kind::Unknown; }
  constexpr bool isConstant(std::uint32_t bits) const { return is(Kind::Constant) && offset == bits; }
  /// Exactly what `reg` held on entry.
  constexpr bool isEntryOf(Reg reg) const { return is(Kind::Entry) && id == indexOf(reg) && offset == 0; }
  /// What `reg` held on entry, plus anything.
  constexpr bool comesFrom(Reg reg) const {
    return (is(Kind::Entry) || is(Kind::Derived)) && id == indexOf(reg);
  }
  constexpr bool isStackAddress() const {
    return comesFrom(StackPointer) || is(Kind::Aligned) || is(Kind::FrameBase) || has(FromStackPointer);
  }
  constexpr bool isCodeAddress() const { return is(Kind::Code) || is(Kind::CodeSet) || is(Kind::External); }
  constexpr bool isScratchBase() const { return is(Kind::Srsrc) && (id == BaseLow || id == FlatLow); }
  constexpr std::int32_t signedOffset() const { return static_cast<std::int32_t>(offset); }

  constexpr Value with(Flag flag) const {
    return {kind, alignment, static_cast<std::uint16_t>(flags | flag), id, offset};
  }
  constexpr Value without(Flag flag) const {
    return {kind, alignment, static_cast<std::uint16_t>(flags & ~flag), id, offset};
  }
  auto operator<=>(const Value&) const = default;
};

/// 1 or 0, if the two halves of a number tell.
constexpr Value isNonZero(Value low, Value high) {
  if (low.isConstant(0) && high.isConstant(0))
    return Value::constant(0);
  const auto isSet = [](Value half) { return half.is(Value::Kind::Constant) && half.offset != 0; };
  return isSet(low) || isSet(high) ? Value::constant(1) : Value{};
}

} // namespace wavelens
