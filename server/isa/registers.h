// Registers as the analyses see them: 32-bit units in one numbering that is the same on every GPU.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavelens {

enum class Reg : std::uint16_t {
  Sgpr0 = 0,
  VccLo = 106,
  VccHi = 107,
  Ttmp0 = 108,
  M0 = 124,
  Scc = 125,
  ExecLo = 126,
  ExecHi = 127,
  FlatScratchLo = 128,
  FlatScratchHi = 129,
  XnackMaskLo = 130,
  XnackMaskHi = 131,
  /// Operands that only read a state of the wave.
  Vccz = 132,
  Execz = 133,
  LdsDirect = 134,
  /// The base of the private aperture, the trap registers, MODE and the like.
  Other = 135,
  Vgpr0 = 256,
  Agpr0 = 1280,
};

constexpr unsigned SgprCount = 106;
constexpr unsigned ScalarRegCount = 136;
constexpr unsigned VgprCount = 1024;
constexpr unsigned AgprCount = 256;
constexpr unsigned RegCount = 1536;

constexpr unsigned indexOf(Reg reg) { return static_cast<unsigned>(reg); }
constexpr Reg operator+(Reg reg, unsigned n) { return static_cast<Reg>(indexOf(reg) + n); }
constexpr Reg sgpr(unsigned n) { return Reg::Sgpr0 + n; }
constexpr Reg vgpr(unsigned n) { return Reg::Vgpr0 + n; }
constexpr Reg agpr(unsigned n) { return Reg::Agpr0 + n; }
constexpr bool isSgpr(Reg reg) { return reg < Reg::VccLo; }
constexpr bool isScalar(Reg reg) { return reg < Reg::Vgpr0; }
constexpr bool isVgpr(Reg reg) { return reg >= Reg::Vgpr0 && reg < Reg::Agpr0; }
constexpr bool isAgpr(Reg reg) { return reg >= Reg::Agpr0; }
/// The 5 of s5, v5 or a5.
constexpr unsigned numberOf(Reg reg) {
  return indexOf(reg) - indexOf(isAgpr(reg) ? Reg::Agpr0 : isVgpr(reg) ? Reg::Vgpr0 : Reg::Sgpr0);
}

/// The registers of the calling convention.
constexpr Reg ReturnAddress = sgpr(30);
constexpr Reg StackPointer = sgpr(32);
constexpr Reg FramePointer = sgpr(33);
constexpr Reg BasePointer = sgpr(34);

enum class Half : std::uint8_t { Whole, Low, High };

/// Consecutive registers; none for `off` and `null`.
struct RegRange {
  Reg first = Reg::Sgpr0;
  std::uint8_t count = 0;
  Half half = Half::Whole;

  constexpr bool empty() const { return count == 0; }
  constexpr Reg operator[](unsigned i) const { return first + i; }
  constexpr Reg last() const { return first + (count - 1); }
  constexpr bool contains(Reg reg) const { return first <= reg && reg < first + count; }
  constexpr bool overlaps(RegRange other) const {
    return !empty() && !other.empty() && first < other.first + other.count && other.first < first + count;
  }
  auto operator<=>(const RegRange&) const = default;
};

constexpr RegRange Exec{Reg::ExecLo, 2};
constexpr RegRange Vcc{Reg::VccLo, 2};

/// Like RegRange::overlaps, but the two halves of a register are apart.
constexpr bool collide(RegRange a, RegRange b) {
  return a.overlaps(b) && (a.half == b.half || a.half == Half::Whole || b.half == Half::Whole);
}

/// The registers that two overlapping ranges have in common.
constexpr RegRange common(RegRange a, RegRange b) {
  const Reg first = std::max(a.first, b.first);
  const unsigned count = indexOf(std::min(a.last(), b.last())) - indexOf(first) + 1;
  return {first, static_cast<std::uint8_t>(count), a.half == Half::Whole ? b.half : a.half};
}

/// Works on a whole operand, of up to 32 registers, at once.
class RegSet {
public:
  /// All registers from `first` up to `end`.
  static constexpr RegSet between(Reg first, Reg end = static_cast<Reg>(RegCount)) {
    RegSet set;
    for (; first < end; first = first + 1)
      set.add({first, 1});
    return set;
  }

  constexpr void add(RegRange range) {
    words_[indexOf(range.first) / 64] |= maskOf(range) << indexOf(range.first) % 64;
    words_[indexOf(range.first) / 64 + 1] |= maskOf(range) >> 1 >> (63 - indexOf(range.first) % 64);
  }
  void remove(RegRange range) {
    words_[indexOf(range.first) / 64] &= ~(maskOf(range) << indexOf(range.first) % 64);
    words_[indexOf(range.first) / 64 + 1] &= ~(maskOf(range) >> 1 >> (63 - indexOf(range.first) % 64));
  }
  bool has(Reg reg) const { return (words_[indexOf(reg) / 64] >> indexOf(reg) % 64 & 1) != 0; }
  bool hasAny(RegRange range) const { return bitsOf(range) != 0; }
  bool hasAll(RegRange range) const { return bitsOf(range) == maskOf(range); }
  /// Adds another set, and says whether that added anything.
  bool join(const RegSet& other) {
    std::uint64_t added = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }
  /// How many registers of one file, from its `first` to its `last`, are in both sets.
  unsigned countCommon(const RegSet& other, Reg first, Reg last) const {
    unsigned count = 0;
    for (unsigned i = indexOf(first) / 64; i <= indexOf(last) / 64; ++i)
      count += std::popcount(
          words_[i] & other.words_[i] &
          (i == indexOf(last) / 64 ? ~std::uint64_t{0} >> (63 - indexOf(last) % 64) : ~std::uint64_t{0}));
    return count;
  }

private:
  static constexpr std::uint64_t maskOf(RegRange range) { return (std::uint64_t{1} << range.count) - 1; }
  std::uint64_t bitsOf(RegRange range) const {
    const unsigned word = indexOf(range.first) / 64, shift = indexOf(range.first) % 64;
    return (words_[word] >> shift | words_[word + 1] << 1 << (63 - shift)) & maskOf(range);
  }

  std::array<std::uint64_t, RegCount / 64 + 1> words_{};
};

/// As the assembler spells it: "s5", "v[4:7]", "vcc", "v1.h".
std::string nameOf(RegRange range);
inline std::string nameOf(Reg reg) { return nameOf(RegRange{reg, 1}); }

/// From the assembler's spelling, with plain numbers: "v5", "s[4:7]", "vcc", "v1.h". Nothing for a word that
/// names no register, and no registers for `off`, `null` and a number that is too high.
std::optional<RegRange> registersSpelt(std::string_view word);
/// Whether a word is the "v" of `v[first:last]` or its like.
bool isRegisterFile(std::string_view word);
/// `file[first:last]`; none if there are no such registers.
RegRange registersIn(std::string_view file, std::optional<std::int64_t> first,
                     std::optional<std::int64_t> last);
/// From LLVM's name for a register, in either case and with or without MIR's `$`: "SGPR4_SGPR5", "$vcc".
std::optional<RegRange> registersNamed(std::string_view llvmName);
/// From the number of an llvm::MCRegister.
RegRange registersOf(unsigned llvmRegister);

} // namespace wavelens
