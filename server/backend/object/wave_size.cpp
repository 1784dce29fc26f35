#include "backend/object/wave_size.h"

#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace wavelens::object {
namespace {

/// The mnemonic, then the operands and modifiers.
llvm::SmallVector<llvm::StringRef> wordsOf(const Statement& statement) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(statement.decoded.text, words, " ,|-()");
  return words;
}

/// The number of the first SGPR of "s4" or "s[4:5]", as instructions encode it; -1 for any other operand.
int sgprOf(llvm::StringRef operand) {
  constexpr int Vcc = 106;
  int number = -1;
  if (operand.starts_with("vcc"))
    return Vcc + (operand == "vcc_hi" ? 1 : 0);
  if (operand.consume_front("s"))
    operand.ltrim('[').consumeInteger(10, number);
  return number;
}

/// What kind of instruction last wrote an SGPR.
enum class Source : std::uint8_t { Other, Comparison, Scalar32, Scalar64 };

} // namespace

std::optional<unsigned> waveSizeByMasks(std::span<const Statement> code) {
  std::map<int, Source> sources;
  // Wave32 widens a comparison's result by setting the high half itself.
  const auto isMask = [&](llvm::StringRef pair) {
    return pair == "exec" ||
           (sources[sgprOf(pair)] == Source::Comparison && sources[sgprOf(pair) + 1] != Source::Scalar32);
  };
  for (const Statement& statement : code) {
    const llvm::SmallVector<llvm::StringRef> words = wordsOf(statement);
    if (words.size() < 3)
      continue;
    const llvm::StringRef mnemonic = words[0];
    const bool isScalar = mnemonic.starts_with("s_") && !mnemonic.contains("load");
    const bool isWide = isScalar && mnemonic.ends_with("_b64");
    if (mnemonic.ends_with("saveexec_b64") ||
        (isWide && (words[1] == "exec" || llvm::any_of(llvm::drop_begin(words, 2), isMask))) ||
        (mnemonic.starts_with("v_cndmask") && sources[sgprOf(words.back())] == Source::Scalar64) ||
        (mnemonic.starts_with("v_mbcnt_hi") && words[2] == "exec_hi"))
      return 64;
    if (mnemonic.ends_with("saveexec_b32") || mnemonic.starts_with("v_dual_") ||
        contains(statement.decoded.text, "_b32 vcc_lo, exec_lo"))
      return 32;
    if (const int written = sgprOf(words[1]); written >= 0)
      sources[written] = isWide                           ? Source::Scalar64
                         : isScalar                       ? Source::Scalar32
                         : mnemonic.starts_with("v_cmp_") ? Source::Comparison
                                                          : Source::Other;
  }
  return std::nullopt;
}

std::optional<unsigned> waveSizeByVgprs(std::span<const Statement> code, std::uint32_t rsrc1) {
  unsigned used = 1;
  for (const Statement& statement : code)
    for (llvm::StringRef word : wordsOf(statement)) {
      word = word.ltrim('[');
      llvm::StringRef last = word.starts_with("v[")  ? word.split(':').second
                             : word.starts_with('v') ? word.drop_front()
                                                     : "";
      if (unsigned number = 0; !last.consumeInteger(10, number))
        used = std::max(used, number + 1);
    }
  const unsigned granules = (rsrc1 & 0x3F) + 1;
  const bool fits32 = granules == llvm::divideCeil(used, 8);
  const bool fits64 = granules == llvm::divideCeil(used, 4);
  return fits32 == fits64 ? std::nullopt : std::optional(fits32 ? 32U : 64U);
}

} // namespace wavelens::object
