#include "isa/registers.h"

#include "isa/opcodes.h"
#include "text/strings.h"

#include <llvm/MC/MCRegisterInfo.h>

#include <charconv>

namespace wavelens {
namespace {

struct Special {
  std::string_view llvmName;
  std::string_view name;
  RegRange registers;
};

constexpr std::array<Special, 18> Specials{{
    {"vcc_lo", "vcc_lo", {Reg::VccLo, 1}},
    {"vcc_hi", "vcc_hi", {Reg::VccHi, 1}},
    {"vcc", "vcc", {Reg::VccLo, 2}},
    {"exec_lo", "exec_lo", {Reg::ExecLo, 1}},
    {"exec_hi", "exec_hi", {Reg::ExecHi, 1}},
    {"exec", "exec", {Reg::ExecLo, 2}},
    {"flat_scr_lo", "flat_scratch_lo", {Reg::FlatScratchLo, 1}},
    {"flat_scr_hi", "flat_scratch_hi", {Reg::FlatScratchHi, 1}},
    {"flat_scr", "flat_scratch", {Reg::FlatScratchLo, 2}},
    {"xnack_mask_lo", "xnack_mask_lo", {Reg::XnackMaskLo, 1}},
    {"xnack_mask_hi", "xnack_mask_hi", {Reg::XnackMaskHi, 1}},
    {"xnack_mask", "xnack_mask", {Reg::XnackMaskLo, 2}},
    {"m0", "m0", {Reg::M0, 1}},
    {"scc", "scc", {Reg::Scc, 1}},
    {"src_scc", "scc", {Reg::Scc, 1}},
    {"src_vccz", "vccz", {Reg::Vccz, 1}},
    {"src_execz", "execz", {Reg::Execz, 1}},
    {"lds_direct", "lds_direct", {Reg::LdsDirect, 1}},
}};

struct NumberedFile {
  std::string_view llvmName;
  std::string_view name;
  Reg first;
  unsigned count;
};

constexpr std::array<NumberedFile, 5> Files{{
    {"sgpr", "s", Reg::Sgpr0, SgprCount},
    {"vgpr", "v", Reg::Vgpr0, VgprCount},
    {"agpr", "a", Reg::Agpr0, AgprCount},
    {"ttmp", "ttmp", Reg::Ttmp0, 16},
    {"agpr", "acc", Reg::Agpr0, AgprCount},
}};

/// A tuple's name lists its members: "sgpr4_sgpr5".
std::optional<RegRange> numbered(const NumberedFile& file, std::string_view name) {
  unsigned number = 0;
  if (std::from_chars(name.data() + file.llvmName.size(), name.data() + name.size(), number).ec !=
      std::errc{})
    return std::nullopt;
  unsigned count = 0;
  for (std::size_t at = 0; (at = name.find(file.llvmName, at)) != std::string_view::npos; ++at)
    ++count;
  RegRange range = registersIn(file.name, number, std::int64_t{number} + count - 1);
  range.half = name.ends_with("_lo16") ? Half::Low : name.ends_with("_hi16") ? Half::High : Half::Whole;
  return range.empty() ? std::nullopt : std::optional(range);
}

} // namespace

std::string nameOf(RegRange range) {
  if (range.empty())
    return "off";
  for (const Special& special : Specials)
    if (special.registers == range)
      return std::string(special.name);
  for (const NumberedFile& file : Files) {
    if (range.first < file.first || range.first >= file.first + file.count)
      continue;
    const unsigned number = indexOf(range.first) - indexOf(file.first);
    if (range.count > 1)
      return concat(file.name, '[', number, ':', number + range.count - 1, ']');
    return concat(file.name, number, range.half == Half::Low ? ".l" : range.half == Half::High ? ".h" : "");
  }
  return "a special register";
}

bool isRegisterFile(std::string_view word) {
  return std::ranges::find(Files, word, &NumberedFile::name) != Files.end();
}

RegRange registersIn(std::string_view file, std::optional<std::int64_t> first,
                     std::optional<std::int64_t> last) {
  constexpr unsigned WidestOperand = 32;
  const auto* found = std::ranges::find(Files, file, &NumberedFile::name);
  if (found == Files.end() || !(first >= 0) || last < first || *last >= found->count ||
      *last - *first >= WidestOperand)
    return {};
  return {found->first + *first, static_cast<std::uint8_t>(*last - *first + 1)};
}

std::optional<RegRange> registersSpelt(std::string_view word) {
  const Half half = word.ends_with(".l") ? Half::Low : word.ends_with(".h") ? Half::High : Half::Whole;
  word.remove_suffix(half == Half::Whole ? 0 : 2);
  const std::string_view file = word.substr(0, word.find_first_of("0123456789["));
  if (std::string_view index = word.substr(file.size()); !index.empty() && isRegisterFile(file)) {
    if (index.starts_with('[') && index.ends_with(']')) {
      index = index.substr(1, index.size() - 2);
      return registersIn(file, parseInteger(trimmed(index.substr(0, index.find(':')))),
                         parseInteger(trimmed(index.substr(index.find(':') + 1))));
    }
    // The 010 of `v010` is decimal.
    unsigned number = RegCount;
    if (std::from_chars(index.begin(), index.end(), number).ptr != index.end())
      return std::nullopt;
    const RegRange one = registersIn(file, number, number);
    return RegRange{one.first, one.count, half};
  }
  word.remove_prefix(word.starts_with("src_") ? 4 : 0);
  if (const auto* special = std::ranges::find(Specials, word, &Special::name); special != Specials.end())
    return special->registers;
  if (isOneOf(word, {"off", "null"}))
    return RegRange{};
  word.remove_suffix(word.ends_with("_lo") || word.ends_with("_hi") ? 3 : 0);
  const bool isOther = isOneOf(word, {"tba", "tma", "shared_base", "shared_limit", "private_base",
                                      "private_limit", "pops_exiting_wave_id", "flat_scratch_base"});
  return isOther ? std::optional(RegRange{Reg::Other, 1}) : std::nullopt;
}

std::optional<RegRange> registersNamed(std::string_view llvmName) {
  const std::string name = lowerCase(llvmName.substr(llvmName.starts_with('$') ? 1 : 0));
  if (name.starts_with("sgpr_null"))
    return RegRange{};
  for (const NumberedFile& file : Files)
    if (name.starts_with(file.llvmName))
      return numbered(file, name);
  // What follows a special register's name is the generation that encodes it so, as in "flat_scr_lo_vi".
  for (const Special& special : Specials)
    if (name == special.llvmName || name.starts_with(concat(special.llvmName, '_')))
      return special.registers;
  return std::nullopt;
}

RegRange registersOf(unsigned llvmRegister) {
  if (llvmRegister == 0)
    return {};
  return registersNamed(llvmRegisters().getName(llvmRegister)).value_or(RegRange{Reg::Other, 1});
}

} // namespace wavelens
