#include "backend/codegen/newer_ir.h"

#include "backend/codegen/scanning.h"
#include "target/newer_llvm.h"
#include "text/strings.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

namespace wavelens::codegen {
namespace {

using llvm::APFloat;
using llvm::StringRef;

const llvm::fltSemantics* floatTypeOf(StringRef word) {
  return word == "float"    ? &APFloat::IEEEsingle()
         : word == "double" ? &APFloat::IEEEdouble()
         : word == "half"   ? &APFloat::IEEEhalf()
         : word == "bfloat" ? &APFloat::BFloat()
                            : nullptr;
}

/// LLVM 22 writes a float as the bits of the double that has its value, also for a signalling NaN.
std::string spelt(const APFloat& value) {
  const std::uint64_t bits = value.bitcastToAPInt().getZExtValue();
  const llvm::fltSemantics& type = value.getSemantics();
  if (&type == &APFloat::IEEEhalf() || &type == &APFloat::BFloat())
    return concat(&type == &APFloat::BFloat() ? "0xR" : "0xH", llvm::utohexstr(bits, false, 4));
  std::uint64_t wide = bits;
  if (&type == &APFloat::IEEEsingle())
    wide = value.isNaN() ? (bits >> 31 << 63) | 0x7FFULL << 52 | (bits & 0x7FFFFF) << 29
                         : std::bit_cast<std::uint64_t>(double{value.convertToFloat()});
  return "0x" + llvm::utohexstr(wide, false, 16);
}

/// `operand` is what stands in parentheses after the word.
std::optional<APFloat> specialValue(const llvm::fltSemantics& type, StringRef word, StringRef operand) {
  const bool isNegative = word.consume_front("-");
  if (!isNegative && !word.consume_front("+"))
    return std::nullopt;
  std::uint64_t number = 0;
  const llvm::APInt payload(64, operand.getAsInteger(0, number) ? 0 : number);
  if (word == "inf")
    return APFloat::getInf(type, isNegative);
  if (word == "qnan" || word == "nan")
    return APFloat::getQNaN(type, isNegative, &payload);
  return word == "snan" ? std::optional(APFloat::getSNaN(type, isNegative, &payload)) : std::nullopt;
}

/// "preservesign|ieee float: dynamic" as the two string attributes that it replaced.
std::string denormalAttributes(StringRef modes) {
  const auto attribute = [](StringRef name, StringRef mode) {
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(mode, words, " ,|");
    for (StringRef& word : words)
      word = word == "preservesign" ? "preserve-sign" : word == "positivezero" ? "positive-zero" : word;
    return words.empty() ? "" : concat(" \"", name, "\"=\"", words.front(), ',', words.back(), '"');
  };
  const auto [all, single] = modes.split("float:");
  return attribute("denormal-fp-math", all) + attribute("denormal-fp-math-f32", single);
}

class Respeller {
public:
  explicit Respeller(std::string_view text) : text_(text), isNewer_(isFromNewerLlvm(text)) {}

  std::optional<Translation> run() {
    for (std::size_t at = 0; at < text_.size();) {
      const char c = text_[at];
      if (c == '"' || c == ';')
        at = std::min(text_.find(c == '"' ? '"' : '\n', at + 1), text_.size()) + 1;
      else if (isNameCharacter(c) || contains("%@!#+-", {&c, 1}))
        at = readWord(at);
      else
        ++at;
    }
    if (result_.pieces.empty())
      return std::nullopt;
    replace(text_.size(), text_.size(), "\n");
    return std::move(result_);
  }

private:
  /// Gives where the next word may start.
  std::size_t readWord(std::size_t begin) {
    std::size_t end = begin + 1;
    while (end < text_.size() && (isNameCharacter(text_[end]) || text_[end] == '+' || text_[end] == '-'))
      ++end;
    const StringRef word = text_.slice(begin, end);
    if (isInConversion_ &&
        isOneOf(word, {"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}))
      return replace(begin, end, " ");
    isInConversion_ = word == "sitofp" || word == "uitofp" || (isInConversion_ && word == "nneg");
    if (const llvm::fltSemantics* type = floatTypeOf(word)) {
      type_ = type;
      return end;
    }
    const bool mayHaveOperand =
        isOneOf(word.ltrim("+-"), {"nan", "snan", "denormal_fpenv", "dead_on_return", "!DIExpression"});
    const std::size_t afterOperand = mayHaveOperand ? afterParentheses(end) : end;
    const StringRef operand = afterOperand > end ? text_.slice(end + 1, afterOperand - 1) : "";
    if (const std::optional<APFloat> value = floatOf(word, operand))
      return replace(begin, afterOperand, spelt(*value));
    if (word == "denormal_fpenv")
      return replace(begin, afterOperand, denormalAttributes(operand));
    if (word == "dead_on_return" && afterOperand > end)
      return replace(begin, afterOperand, " ");
    if (word == "!DIExpression" && operand.starts_with("DIOp"))
      return replace(begin, afterOperand, "!DIExpression()");
    if (text_.substr(end).starts_with(":"))
      return word == "memorySpace" || word == "addressSpace" ? dropField(begin, end) : end;
    if (isOneOf(word, {"flatten", "nooutline", "noipa"}))
      return replace(begin, end, " ");
    if (isNewer_ && word.size() > 1 && word[0] == 'b' && llvm::all_of(word.drop_front(), llvm::isDigit))
      return replace(begin, begin + 1, "i");
    return end;
  }

  /// Nothing for a word that is no float, or one that LLVM 22 takes as it is.
  std::optional<APFloat> floatOf(StringRef word, StringRef operand) const {
    if (!type_)
      return std::nullopt;
    const unsigned width = APFloat::getSizeInBits(*type_);
    if (std::uint64_t bits = 0; word.starts_with("f0x"))
      return word.size() - 3 == width / 4 && !word.drop_front(3).getAsInteger(16, bits)
                 ? std::optional(APFloat(*type_, llvm::APInt(width, bits)))
                 : std::nullopt;
    if (std::optional<APFloat> special = specialValue(*type_, word, operand))
      return special;
    const StringRef digits = word.ltrim("+-");
    // `float 0.1` from a person who writes for LLVM 22 is still an error. Its printer has six decimals.
    const bool isPrinted = digits.size() > 8 && digits[1] == '.' && digits[8] == 'e';
    if (digits.empty() || !llvm::isDigit(digits[0]) || !digits.contains('.') || !(isNewer_ || isPrinted))
      return std::nullopt;
    APFloat value(*type_);
    const auto status = llvm::expectedToOptional(value.convertFromString(word, APFloat::rmNearestTiesToEven));
    return status && *status != APFloat::opOK && width < 64 ? std::optional(value) : std::nullopt;
  }

  /// `open` itself unless parentheses open there and close on the same line.
  std::size_t afterParentheses(std::size_t open) const {
    constexpr std::size_t Longest = 4096;
    const StringRef rest = text_.substr(open, Longest);
    int depth = 0;
    for (std::size_t i = 0; rest.starts_with("(") && i < rest.size() && rest[i] != '\n'; ++i) {
      depth += rest[i] == '(' ? 1 : rest[i] == ')' ? -1 : 0;
      if (depth == 0)
        return open + i + 1;
    }
    return open;
  }

  /// Of debug information, with the comma before it.
  std::size_t dropField(std::size_t begin, std::size_t end) {
    if (begin < copied_ + 2 || text_.substr(begin - 2, 2) != ", ")
      return end;
    return replace(begin - 2, std::min(text_.find_first_of(",)\n", end), text_.size()), " ");
  }

  std::size_t replace(std::size_t begin, std::size_t end, std::string_view replacement) {
    const auto siteOf = [](std::size_t from, std::size_t to) {
      return Site{{static_cast<Offset>(from), static_cast<Offset>(to)}};
    };
    if (copied_ < begin)
      result_.append(text_.slice(copied_, begin), siteOf(copied_, begin));
    result_.append(replacement.empty() ? " " : replacement, siteOf(begin, end));
    return copied_ = end;
  }

  StringRef text_;
  bool isNewer_;
  /// A literal has the type that was named last, as in `fadd float %x, 1.0` and `phi float [ 1.0, %a ]`.
  const llvm::fltSemantics* type_ = nullptr;
  /// Among the flags of a conversion from an integer, which had none for fast math.
  bool isInConversion_ = false;
  std::size_t copied_ = 0;
  Translation result_;
};

} // namespace

std::optional<Translation> inOlderSpelling(std::string_view text) { return Respeller(text).run(); }

} // namespace wavelens::codegen
