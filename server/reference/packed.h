// Numbers that pack several fields, taken apart. All text is plain.
#pragma once

#include "target/gpu.h"

#include <optional>

namespace wavelens::reference {

struct Field {
  std::string name;
  /// "5:0"; empty for a field whose bits are not in one run.
  std::string bits;
  std::uint64_t value = 0;
  /// What this value means, or else what the field is for.
  std::string meaning;
};

struct Decoded {
  std::string name;
  std::vector<Field> fields;
};

/// The 16-bit operand of `s_waitcnt`, `s_delay_alu`, `s_getreg_b32` and their kin.
std::optional<Decoded> decodeOperand(std::string_view mnemonic, std::uint16_t value, const Gpu& gpu);
/// The hardware registers that `hwreg` can name on this GPU.
std::vector<std::string_view> hardwareRegisters(const Gpu& gpu);
/// The messages that `sendmsg` can name on this GPU.
std::vector<std::string_view> messages(const Gpu& gpu);

/// A program resource register or one of its kin. PAL numbers them in words (0x2e12) and `.AMDGPU.config` in
/// bytes (0xb848); either will do.
std::optional<Decoded> decodeRegister(std::uint32_t number, std::uint32_t value, const Gpu& gpu);
/// The number in words of a register such as "COMPUTE_PGM_RSRC1", in either case.
std::optional<std::uint32_t> registerNumbered(std::string_view name);
Decoded decodeLastWordOfBuffer(std::uint32_t value, const Gpu& gpu);

/// The field of `width` bits from `shift` on.
Field fieldOf(std::string_view name, std::uint64_t word, unsigned shift, unsigned width,
              std::string_view meaning);

} // namespace wavelens::reference
