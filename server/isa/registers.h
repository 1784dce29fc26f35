// Registers as the analyses see them: 32-bit units in one numbering that is the same on every GPU.
#pragma once

#include <bitset>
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

using RegSet = std::bitset<RegCount>;

/// As the assembler spells it: "s5", "v[4:7]", "vcc", "v1.h".
std::string nameOf(RegRange range);
inline std::string nameOf(Reg reg) { return nameOf(RegRange{reg, 1}); }

/// From LLVM's name for a register, in either case and with or without MIR's `$`: "SGPR4_SGPR5", "$vcc".
std::optional<RegRange> registersNamed(std::string_view llvmName);
/// From the number of an llvm::MCRegister.
RegRange registersOf(unsigned llvmRegister);

} // namespace wavelens
