#include "isa/operations.h"

#include "text/strings.h"

namespace wavelens {
namespace {

using enum Operation;

struct Spelling {
  Operation operation;
  /// Mnemonics, with a blank before and after each.
  std::string_view mnemonics;
};

constexpr std::array Spellings{
    Spelling{Move,
             " s_mov_b32 s_mov_b64 s_movk_i32 v_mov_b32 v_mov_b64 v_accvgpr_write_b32 v_accvgpr_read_b32 "
             "v_accvgpr_mov_b32 "},
    Spelling{Add,
             " s_add_u32 s_add_i32 s_add_co_u32 s_add_co_i32 s_addk_i32 s_addk_co_i32 s_add_nc_u64 v_add_u32 "
             "v_add_i32 v_add_co_u32 v_add_nc_u32 v_add_nc_i32 "},
    Spelling{AddWithCarry, " s_addc_u32 s_add_co_ci_u32 "},
    Spelling{Subtract, " s_sub_u32 s_sub_i32 s_sub_co_u32 s_sub_co_i32 s_sub_nc_u64 "},
    Spelling{SubtractWithBorrow, " s_subb_u32 s_sub_co_ci_u32 "},
    Spelling{Multiply, " s_mul_i32 s_mulk_i32 "},
    Spelling{ShiftLeft, " s_lshl_b32 "},
    Spelling{ShiftRight, " s_lshr_b32 v_lshr_b32 v_lshrrev_b32 "},
    Spelling{ShiftRightSigned, " s_ashr_i32 "},
    Spelling{And, " s_and_b32 s_and_b64 "},
    Spelling{Or, " s_or_b32 s_or_b64 "},
    Spelling{Xor, " s_xor_b32 s_xor_b64 "},
    Spelling{AndNot, " s_andn2_b32 s_andn2_b64 s_and_not1_b32 s_and_not1_b64 "},
    Spelling{OrNot, " s_orn2_b32 s_orn2_b64 s_or_not1_b32 s_or_not1_b64 "},
    Spelling{Not, " s_not_b32 s_not_b64 "},
    Spelling{Reverse, " s_brev_b32 "},
    Spelling{SignExtend16, " s_sext_i32_i16 "},
    Spelling{ClearBit, " s_bitset0_b32 "},
    Spelling{SetBit, " s_bitset1_b32 "},
    Spelling{Select, " s_cselect_b32 s_cselect_b64 "},
    Spelling{ConditionalMove, " s_cmov_b32 s_cmov_b64 s_cmovk_i32 "},
    Spelling{GetPc, " s_getpc_b64 s_get_pc_i64 "},
    Spelling{GetHardwareRegister, " s_getreg_b32 "},
    Spelling{SetHardwareRegister, " s_setreg_b32 s_setreg_imm32_b32 "},
    Spelling{ReadLane, " v_readlane_b32 "},
    Spelling{ReadFirstLane, " v_readfirstlane_b32 "},
    Spelling{WriteLane, " v_writelane_b32 "},
    Spelling{AddressArithmetic,
             " v_lshl_add_u32 v_add3_u32 v_mad_u32_u24 v_mad_u64_u32 v_mad_co_u64_u32 v_and_b32 v_or_b32 "},
};

/// "s_cmp_lg_u32" and "s_cmpk_gt_i32".
OperationInfo describeCompare(std::string_view mnemonic) {
  constexpr std::array<std::string_view, 6> Relations{"_eq_", "_lg_", "_gt_", "_ge_", "_lt_", "_le_"};
  if (!mnemonic.ends_with("_u32") && !mnemonic.ends_with("_i32"))
    return {};
  for (std::size_t i = 0; i < Relations.size(); ++i)
    if (contains(mnemonic, Relations[i]))
      return {Compare, static_cast<Comparison>(i), mnemonic.ends_with("_i32")};
  return {};
}

std::uint8_t accessBytes(std::string_view mnemonic) {
  const auto says = [&](std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](std::string_view part) { return contains(mnemonic, part); });
  };
  // A format's size is in the descriptor, and a block's in M0, so one byte or word is all that is certain.
  if (says({"byte", "_b8", "_u8", "_i8", "format"}))
    return 1;
  if (says({"short", "_b16", "_u16", "_i16"}))
    return 2;
  if (says({"cmpswap_x2", "cmpswap_b64"}))
    return 8;
  return says({"_block", "cmpswap"}) ? 4 : 0;
}

} // namespace

OperationInfo describeOperation(Opcode opcode) {
  const OpcodeInfo& info = infoOf(opcode);
  const std::string& mnemonic = info.mnemonic;
  if (opcode == Opcode::Opaque || info.is(Trait::Dpp) || info.is(Trait::Sdwa))
    return {};
  if (info.name.starts_with("V_DUAL_"))
    return {contains(info.name, "_MOV_B32") ? DualMove : Other};
  if (mnemonic.starts_with("s_cmp"))
    return describeCompare(mnemonic);
  if (contains(mnemonic, "_saveexec_"))
    return {.operation = SaveExec, .isWide = mnemonic.ends_with("64")};
  if (mnemonic.starts_with("s_load_"))
    return {.operation = ScalarLoad, .bytes = accessBytes(mnemonic)};
  if ((info.is(Trait::Mubuf) || info.is(Trait::Mtbuf)) && info.has(Role::Srsrc))
    return {.operation = BufferAccess, .bytes = accessBytes(mnemonic)};
  if (info.is(Trait::FlatScratch))
    return {.operation = ScratchAccess, .bytes = accessBytes(mnemonic)};
  if (info.is(Trait::FlatGlobal))
    return {.bytes = accessBytes(mnemonic)};
  const std::string word = concat(' ', mnemonic, ' ');
  for (const Spelling& spelling : Spellings)
    if (contains(spelling.mnemonics, word))
      return {.operation = spelling.operation,
              .isSigned = mnemonic.ends_with("_i32"),
              .isWide = mnemonic.ends_with("64")};
  return {};
}

} // namespace wavelens
