#include "backend/dumps/lines.h"

#include "backend/assembly/statement_edges.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

namespace wavelens::dumps {
namespace {

using llvm::StringRef;

constexpr std::size_t WordDigits = 8;

/// The words of "; b0038000" or "// 000000000010: C00E0100 00000000".
StringRef wordsIn(StringRef comment) {
  if (!comment.consume_front(";") && !comment.consume_front("//"))
    return comment.take_front(0);
  comment = comment.ltrim();
  if (StringRef rest = comment.drop_while(llvm::isHexDigit); rest.consume_front(":"))
    comment = rest.ltrim();
  std::size_t size = 0;
  for (StringRef rest = comment;;) {
    const StringRef word = rest.take_until(llvm::isSpace);
    if (word.size() != WordDigits || !llvm::all_of(word, llvm::isHexDigit))
      return comment.take_front(size);
    size = word.end() - comment.begin();
    rest = rest.drop_front(WordDigits).ltrim();
  }
}

bool looksLikeInstruction(StringRef statement) {
  return startsWithAny(statement, {"v_", "s_", "ds_", "buffer_", "tbuffer_", "global_", "flat_", "scratch_",
                                   "image_", "lds_", "exp ", "export "});
}

} // namespace

bool addCodeLine(const Lines& lines, StringRef line, DumpedShader& shader) {
  // RGA's SP3 has no strings and no block comments, but may hold their first characters.
  const StringRef statement = line.take_front(std::min(line.find(';'), line.find("//"))).rtrim();
  const StringRef words = wordsIn(line.drop_front(statement.size()).ltrim());
  const StringRef name = identifierAt(statement);
  StringRef count = statement;
  std::uint32_t repeats = 0;
  if (count.consume_front("(then repeated ") && !count.consumeInteger(10, repeats)) {
    if (shader.lines.empty() || shader.lines.back().isLabel || repeats == 0)
      return false;
    shader.lines.push_back(
        {shader.lines.back().text, shader.lines.back().words, false, repeats, lines.rangeOf(statement)});
  } else if (!name.empty() && statement.drop_front(name.size()) == ":") {
    shader.lines.push_back({.text = lines.rangeOf(name), .isLabel = true});
  } else if (!statement.empty() && (!words.empty() || looksLikeInstruction(statement))) {
    shader.lines.push_back({lines.rangeOf(statement), lines.rangeOf(words)});
  } else {
    return false;
  }
  return true;
}

bool hasEncodings(const DumpedShader& shader) {
  return std::ranges::any_of(shader.lines, [](const DumpedLine& line) { return line.words.size() > 0; });
}

std::optional<unsigned> waveSizeOfCode(const Lines& lines, const DumpedShader& shader) {
  bool has32 = false, has64 = false;
  for (const DumpedLine& line : shader.lines) {
    const auto [mnemonic, operands] = llvm::getToken(lines.slice(line.text));
    const StringRef first = operands.split(',').first.trim(), last = operands.rsplit(',').second.trim();
    const StringRef mask = mnemonic.starts_with("v_cmp_") ? first : mnemonic.contains("cndmask") ? last : "";
    has32 |= mask == "vcc_lo" || mnemonic.ends_with("saveexec_b32") || mnemonic.starts_with("v_dual_") ||
             (mask.size() > 1 && mask[0] == 's' && llvm::isDigit(mask[1]) && operands.count(',') > 1);
    has64 |= mask == "vcc" || mask.starts_with("s[") || mnemonic.ends_with("saveexec_b64");
  }
  return has32 == has64 ? std::nullopt : std::optional(has32 ? 32U : 64U);
}

Setting statedNumber(const Lines& lines, std::string name, StringRef key, StringRef value) {
  return {Setting::Shape::Scalar, std::move(name),    {lines.rangeOf(key)}, value.str(),
          {lines.rangeOf(value)}, parseInteger(value)};
}

Setting statedList(const Lines& lines, std::string name, StringRef key, StringRef values) {
  Setting list{Setting::Shape::List, std::move(name), {lines.rangeOf(key)}, "", {lines.rangeOf(values)}};
  llvm::SmallVector<StringRef> items;
  llvm::SplitString(values, items, " \t,[]");
  for (const StringRef item : items)
    if (parseInteger(item))
      list.children.push_back(statedNumber(lines, "", item, item));
  return list;
}

} // namespace wavelens::dumps
