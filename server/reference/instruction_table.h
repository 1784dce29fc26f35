// The table that tools/instruction_table writes at build time from LLVM's assembler and printer.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace wavelens::table {

/// Bit N stands for Gpus[N].
using GpuSet = std::uint64_t;

/// What may follow a mnemonic to pick an encoding.
constexpr std::array<std::string_view, 6> Suffixes{"", "_e32", "_e64", "_dpp", "_sdwa", "_e64_dpp"};

/// One way to write a mnemonic.
struct Form {
  GpuSet gpus;
  std::uint16_t opcode;
  /// An index into Suffixes.
  std::uint8_t suffix;
  /// With blanks between them: "glc offset: vmcnt(".
  const char* modifiers;
};

struct Mnemonic {
  const char* name;
  /// What an alias stands for; else the name again.
  const char* canonical;
  /// For each of Suffixes.
  std::array<GpuSet, Suffixes.size()> gpus;
  /// In Forms.
  std::uint32_t firstForm;
  std::uint32_t endForm;
};

/// Oldest first.
extern const std::span<const char* const> Gpus;
/// Sorted by name, with the aliases.
extern const std::span<const Mnemonic> Mnemonics;
extern const std::span<const Form> Forms;

/// An opcode's operands in the order in which they are written, with commas between them. Each is a fixed
/// word, or the operands of the llvm::MCInst that it shows: "$0,vcc,$1,$2", or "$0,$1$2,$3" for a list.
const char* layoutOf(std::uint16_t opcode);

} // namespace wavelens::table
