// Instructions and their operands, packed so that a million of them stay small.
#pragma once

#include "isa/opcodes.h"
#include "program/site.h"

#include <limits>

namespace wavelens {

/// An index into Program::instructions.
using InstructionId = std::uint32_t;
constexpr InstructionId NoInstruction = std::numeric_limits<InstructionId>::max();

/// An index into Program::symbols.
using SymbolId = std::uint32_t;
constexpr SymbolId NoSymbol = std::numeric_limits<SymbolId>::max();

/// An operand that the linker or the layout fills in.
struct Reference {
  /// `Plain` is relative to the operand's own address, as a branch target is.
  enum class Kind : std::uint8_t {
    Plain,
    RelativeLow,
    RelativeHigh,
    AbsoluteLow,
    AbsoluteHigh,
    GotLow,
    GotHigh
  };

  /// NoSymbol if the expression is none that we follow.
  SymbolId symbol = NoSymbol;
  Kind kind = Kind::Plain;
  std::int64_t addend = 0;

  bool operator==(const Reference&) const = default;
};

class Operand {
public:
  /// `Wide` and `Symbolic` hold an index into Program::wideImmediates and Program::references.
  enum class Kind : std::uint8_t { Registers, Immediate, Wide, Symbolic };

  constexpr Operand() = default;
  static constexpr Operand of(RegRange range) {
    return {Kind::Registers,
            indexOf(range.first) | range.count << 12U | static_cast<unsigned>(range.half) << 20U};
  }
  static constexpr Operand of(Kind kind, std::uint32_t payload) { return {kind, payload}; }
  static constexpr bool fitsImmediate(std::int64_t value) { return -(1 << 29) <= value && value < (1 << 29); }

  constexpr Kind kind() const { return static_cast<Kind>(bits_ & 3); }
  constexpr std::uint32_t index() const { return bits_ >> 2; }
  constexpr std::int32_t smallImmediate() const { return static_cast<std::int32_t>(bits_) >> 2; }
  /// None unless it is a register operand.
  constexpr RegRange registers() const {
    if (kind() != Kind::Registers)
      return {};
    return {static_cast<Reg>(index() & 0xFFF), static_cast<std::uint8_t>(index() >> 12),
            static_cast<Half>(index() >> 20)};
  }
  bool operator==(const Operand&) const = default;

private:
  constexpr Operand(Kind kind, std::uint32_t payload) : bits_(payload << 2 | static_cast<unsigned>(kind)) {}

  std::uint32_t bits_ = 0;
};

struct Instruction {
  /// The statement, without its label or comment.
  Site site;
  /// In bytes from the start of its section.
  std::uint32_t address = 0;
  /// Its operands are in Program::operands from here, in the order of the llvm::MCInst.
  std::uint32_t firstOperand = 0;
  /// Its encoding is in Program::words from here.
  std::uint32_t firstWord = 0;
  Opcode opcode = Opcode::Opaque;
  std::uint8_t operandCount = 0;
  /// In bytes; 0 for a line that did not assemble.
  std::uint8_t size = 0;

  const OpcodeInfo& info() const { return infoOf(opcode); }
};

/// One read or write of registers by an instruction.
struct Access {
  RegRange registers;
  Usage usage;
  /// -1 for an implicit operand.
  int operand = -1;
};

} // namespace wavelens
