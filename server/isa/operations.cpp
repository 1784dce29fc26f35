#include "isa/operations.h"

#include "text/strings.h"

#include <tuple>

namespace wavelens {
namespace {

using enum Operation;

/// An operation's verbs: what is left of a mnemonic without "s_" or "v_" and its types. Blanks are between
/// them, and a `*` stands for any ending.
struct Spelling {
  Operation operation;
  std::string_view verbs;
  SccEffect scc = SccEffect::Other;
};

// clang-format off
constexpr Spelling IntegerSpellings[]{
    {Move, "mov movk accvgpr_write accvgpr_read accvgpr_mov"},
    {Add, "add addk add_co addk_co add_nc", SccEffect::Carry},
    {AddWithCarry, "addc addc_co add_co_ci", SccEffect::Carry},
    {Subtract, "sub sub_co sub_nc subrev subrev_co subrev_nc", SccEffect::Carry},
    {SubtractWithBorrow, "subb subb_co subbrev subbrev_co sub_co_ci subrev_co_ci", SccEffect::Carry},
    {Multiply, "mul mulk mul_lo"}, {MultiplyHigh, "mul_hi"}, {Median, "med3"},
    {Min, "min", SccEffect::Comparison}, {Max, "max", SccEffect::Comparison}, {Abs, "abs", SccEffect::IsNonZero},
    {ShiftLeft, "lshl lshlrev", SccEffect::IsNonZero},
    {ShiftRight, "lshr lshrrev ashr ashrrev", SccEffect::IsNonZero},
    {And, "and", SccEffect::IsNonZero},
    {Or, "or", SccEffect::IsNonZero},
    {Xor, "xor", SccEffect::IsNonZero},
    {AndNot, "andn2 and_not1", SccEffect::IsNonZero},
    {OrNot, "orn2 or_not1", SccEffect::IsNonZero},
    {NotAnd, "andn1 and_not0", SccEffect::IsNonZero},
    {NotOr, "orn1 or_not0", SccEffect::IsNonZero},
    {Nand, "nand", SccEffect::IsNonZero}, {Nor, "nor", SccEffect::IsNonZero}, {Xnor, "xnor", SccEffect::IsNonZero},
    {Not, "not", SccEffect::IsNonZero},
    {CountBits, "bcnt bcnt1", SccEffect::IsNonZero},
    {CountLowLanes, "mbcnt_lo"}, {CountHighLanes, "mbcnt_hi"}, {FindLowestBit, "ff1 ffbl ctz"},
    {CountLeadingZeros, "flbit ffbh clz"}, {InsertField, "bfi"}, {FieldMask, "bfm"}, {TruthTable, "bitop3 bitop2"},
    {PermuteBytes, "perm"}, {AlignBits, "alignbit"}, {AlignBytes, "alignbyte"}, {PackHalves, "pack_*"},
    {ExtractField, "bfe", SccEffect::IsNonZero},
    {Reverse, "brev bfrev"}, {SignExtend, "sext"}, {ClearBit, "bitset0"}, {SetBit, "bitset1"},
    {Select, "cselect cndmask"}, {ConditionalMove, "cmov cmovk"},
    {TestBit, "bitcmp0 bitcmp1", SccEffect::Comparison},
};

constexpr std::tuple<std::string_view, Operation, Operation> Chains[]{
    {"mad", Multiply, Add}, {"mad_co", Multiply, Add}, {"mad_nc", Multiply, Add}, {"mad_legacy", Multiply, Add},
    {"lshl_add", ShiftLeft, Add}, {"lshl1_add", ShiftLeft, Add}, {"lshl2_add", ShiftLeft, Add},
    {"lshl3_add", ShiftLeft, Add}, {"lshl4_add", ShiftLeft, Add}, {"lshl_or", ShiftLeft, Or},
    {"add_lshl", Add, ShiftLeft}, {"add3", Add, Add}, {"xad", Xor, Add}, {"add_min", Add, Min}, {"add_max", Add, Max},
    {"and_or", And, Or}, {"or3", Or, Or}, {"xor3", Xor, Xor},
    {"min3", Min, Min}, {"max3", Max, Max}, {"minmax", Min, Max}, {"maxmin", Max, Min},
};

constexpr Spelling OtherSpellings[]{
    {Compare, "cmp*", SccEffect::Comparison},
    {ReadLane, "readlane"}, {ReadFirstLane, "readfirstlane"}, {WriteLane, "writelane"}, {Permute, "permlane*"},
    {Swap, "swap swaprel"}, {PackedMove, "pk_mov"}, {RelativeMove, "movrel*"}, {Dual, "dual_*"},
    {GetPc, "getpc get_pc"}, {AddPc, "add_pc"}, {GetHardwareRegister, "getreg"},
    {SetHardwareRegister, "setreg*"}, {SetVskip, "setvskip"}, {SetDenormMode, "denorm_mode"},
    {IndexingOn, "set_gpr_idx_on"}, {IndexingOff, "set_gpr_idx_off"}, {ReturnFromTrap, "rfe*"},
    {Fork, "cbranch_join cbranch_g_fork cbranch_i_fork"},
    {TraceData, "ttracedata*"}, {Nop, "nop"}, {Clause, "clause"}, {CodeEnd, "code_end"},
    {Barrier, "barrier"}, {SignalBarrier, "barrier_signal*"}, {AwaitBarrier, "barrier_wait"},
    {InitBarrier, "barrier_init"}, {JoinBarrier, "barrier_join"}, {LeaveBarrier, "barrier_leave"},
    {PackFloats, "pack cvt_pk* cvt_scalef32_pk* cvt_scalef32_sr_pk* cvt_sr_pk*"},
    {DivFmas, "div_fmas"}, {FusedMultiplyAdd, "fma fmac"},
};
// clang-format on

template <std::size_t N>
Spelling lookUp(const Spelling (&table)[N], std::string_view verb) {
  for (const Spelling& spelling : table)
    for (std::string_view rest = spelling.verbs; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (word.ends_with('*') ? verb.starts_with(word.substr(0, word.size() - 1)) : verb == word)
        return spelling;
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
  return {Other};
}

/// Reads the "_u64_u32" of "mad_u64_u32" into `semantics`, and gives the "mad".
std::string_view takeTypes(std::string_view verb, Semantics& semantics) {
  for (bool isLast = true;; isLast = false) {
    const std::size_t at = verb.rfind('_');
    const std::size_t letter = at + 1 < verb.size() ? std::string_view("buif").find(verb[at + 1]) : verb.npos;
    const std::optional<std::int64_t> bits =
        letter == verb.npos ? std::nullopt : parseInteger(verb.substr(at + 2));
    if (at == verb.npos || !bits)
      return verb;
    semantics.bits = *bits;
    if (isLast)
      std::tie(semantics.type, semantics.sourceBits) = std::pair(static_cast<Type>(letter), *bits);
    verb = verb.substr(0, at);
  }
}

ResultSelect resultSelectOf(std::string_view mnemonic) {
  // In a packed instruction the bit of op_sel picks a half of the first source.
  if (startsWithAny(mnemonic, {"v_pk_", "v_dot"}) ||
      (contains(mnemonic, "_mix") && !contains(mnemonic, "mixhi")))
    return ResultSelect::Never;
  if (mnemonic.starts_with("v_cvt_scalef32_sr_pk_fp4"))
    return ResultSelect::Always;
  const bool picksByte = startsWithAny(mnemonic, {"v_cvt_sr_fp8", "v_cvt_sr_bf8", "v_cvt_scalef32_sr_fp8",
                                                  "v_cvt_scalef32_sr_bf8", "v_cvt_scalef32_pk_fp4_f32"});
  return picksByte ? ResultSelect::OpSelOrThirdSource : ResultSelect::OpSel;
}

} // namespace

Semantics describeSemantics(std::string_view mnemonic) {
  for (const auto& [name, operation] : {std::pair("ds_nop", Nop),
                                        {"ds_swizzle_b32", Swizzle},
                                        {"ds_bpermute_b32", PullFromLane},
                                        {"ds_bpermute_fi_b32", PullFromLane},
                                        {"ds_permute_b32", PushToLane}})
    if (mnemonic == name)
      return {operation};
  if (!startsWithAny(mnemonic, {"s_", "v_"}))
    return {};
  Semantics semantics{.isScalar = mnemonic.starts_with('s'), .resultSelect = resultSelectOf(mnemonic)};
  const std::string_view verb = takeTypes(mnemonic.substr(2), semantics);
  Spelling spelling = lookUp(OtherSpellings, verb);
  semantics.isPacked = verb.starts_with("pk_");
  if (spelling.operation == Other && semantics.type != Type::Float) {
    const std::string_view ofElement = verb.substr(semantics.isPacked ? 3 : 0);
    spelling = lookUp(IntegerSpellings, ofElement);
    for (const auto& [name, first, second] : Chains)
      if (name == ofElement)
        std::tie(spelling.operation, semantics.first, semantics.second) = std::tuple(Chain, first, second);
  }
  semantics.operation = spelling.operation;
  semantics.scc = spelling.scc;
  semantics.isReversed = (contains(verb, "rev") && spelling.operation != Reverse) || verb == "cndmask";
  semantics.writesAgpr = verb == "accvgpr_write";
  semantics.readsAgpr = verb == "accvgpr_read";
  if (semantics.operation == Chain && semantics.isScalar) {
    semantics.variant = verb[sizeof "lshl" - 1] - '0';
  } else if (semantics.operation == PackHalves) {
    semantics.variant = (verb[verb.size() - 2] == 'h' ? 1 : 0) | (verb.back() == 'h' ? 2 : 0);
  } else if (semantics.operation == Permute) {
    constexpr std::array<std::string_view, 6> Verbs{"",           "permlane16",      "permlanex16",
                                                    "permlane64", "permlane16_swap", "permlane32_swap"};
    semantics.permutation =
        static_cast<Permutation>((std::ranges::find(Verbs, verb) - Verbs.begin()) % Verbs.size());
  } else if (verb.ends_with("_saveexec") || verb.ends_with("_wrexec")) {
    semantics.operation = verb.ends_with("_wrexec") ? WriteExec : SaveExec;
    semantics.first = lookUp(IntegerSpellings, verb.substr(0, verb.rfind('_'))).operation;
  } else if (semantics.operation == TestBit) {
    semantics.comparison = verb.ends_with('1') ? Comparison::NotEqual : Comparison::Equal;
  } else if (semantics.operation == Compare) {
    constexpr std::array<std::string_view, 8> Relations{"_f", "_lt", "_eq", "_le", "_gt", "_lg", "_ge", "_t"};
    for (std::size_t i = 0; i < Relations.size(); ++i)
      if (verb.ends_with(Relations[i]) || (verb.ends_with("_ne") && Relations[i] == "_lg"))
        semantics.comparison = static_cast<Comparison>(i);
  }
  return semantics;
}

std::optional<BranchCondition> describeBranch(std::string_view mnemonic) {
  for (const auto& [prefix, reg] :
       {std::pair("s_cbranch_scc", Reg::Scc), {"s_cbranch_vcc", Reg::VccLo}, {"s_cbranch_exec", Reg::ExecLo}})
    if (mnemonic.starts_with(prefix))
      return BranchCondition{reg, !mnemonic.ends_with('1') && !mnemonic.ends_with("nz")};
  return std::nullopt;
}

} // namespace wavelens
