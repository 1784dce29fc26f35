#include "features/ir_types.h"

#include "text/strings.h"

namespace wavelens {

using syntax::Index;
using syntax::isPunctuation;
using syntax::Token;
using syntax::TokenKind;
using syntax::Tokens;

namespace {

/// The tokens up to and with the bracket that closes the one at `open`.
std::size_t endOfBrackets(const Index& index, Tokens tokens, std::size_t open) {
  int depth = 0;
  do
    depth += isPunctuation(index, tokens[open], "([{<") - isPunctuation(index, tokens[open], ")]}>");
  while (++open < tokens.size() && depth > 0);
  return open;
}

Tokens firstType(const Index& index, Tokens tokens) {
  std::size_t begin = 0;
  while (begin < tokens.size() && tokens[begin].kind != TokenKind::BuiltinType &&
         tokens[begin].kind != TokenKind::Type && !isPunctuation(index, tokens[begin], "[{<"))
    begin = endOfBrackets(index, tokens, begin);
  if (begin == tokens.size())
    return {};
  std::size_t end = endOfBrackets(index, tokens, begin);
  if (end + 1 < tokens.size() && index.text(tokens[end]) == "addrspace")
    end = endOfBrackets(index, tokens, end + 1);
  return tokens.subspan(begin, end - begin);
}

/// "<4 x " of a vector type, and what its elements are.
std::pair<std::string_view, std::string_view> splitVector(std::string_view type) {
  const std::size_t times = type.find(" x ");
  if (!type.starts_with('<') || !type.ends_with('>') || times == std::string_view::npos)
    return {"", type};
  return {type.substr(0, times + 3), type.substr(times + 3, type.size() - times - 4)};
}

std::string vectorLike(std::string_view shape, std::string_view element) {
  const std::string_view start = splitVector(shape).first;
  return start.empty() ? std::string(element) : concat(start, element, '>');
}

std::string_view memberType(const Index& index, Tokens type, std::span<const Tokens> path) {
  for (const Tokens step : path) {
    const std::optional<std::int64_t> number = parseInteger(index.slice(syntax::rangeOf(step)));
    if (!number || type.size() < 3)
      return number ? "" : index.slice(syntax::rangeOf(type));
    const std::vector<Tokens> members =
        syntax::splitArguments(index, type.subspan(1), syntax::Separators::Commas);
    const auto member = static_cast<std::size_t>(index.text(type.front()) == "[" ? 0 : *number);
    type = member < members.size() ? firstType(index, members[member]) : Tokens();
  }
  return index.slice(syntax::rangeOf(type));
}

std::string typeOfResult(const Index& index, std::string_view opcode, Tokens tokens) {
  const std::vector<Tokens> operands = syntax::splitArguments(index, tokens, syntax::Separators::Commas);
  const auto typeOf = [&](std::size_t at) {
    return at < operands.size() ? firstTypeIn(index, operands[at]) : "";
  };
  const auto last = [&](std::string_view word) {
    const auto found = std::find_if(tokens.rbegin(), tokens.rend(), [&](const Token& t) {
      return t.kind == TokenKind::Keyword && index.text(t) == word;
    });
    return found == tokens.rend() ? Tokens() : Tokens(std::prev(found.base()), tokens.end());
  };
  if (opcode == "alloca") {
    const Tokens space = last("addrspace");
    const bool isOwn = space.size() > 1 && isPunctuation(index, *(space.data() - 1), ",");
    return isOwn ? concat("ptr ", index.slice(syntax::rangeOf(space.first(endOfBrackets(index, space, 1)))))
                 : "ptr";
  }
  if (opcode == "icmp" || opcode == "fcmp")
    return vectorLike(typeOf(0), "i1");
  if (opcode == "shufflevector")
    return vectorLike(typeOf(2), splitVector(typeOf(0)).second);
  if (opcode == "extractelement")
    return std::string(splitVector(typeOf(0)).second);
  if (opcode == "extractvalue" && !operands.empty())
    return std::string(memberType(index, firstType(index, operands.front()), std::span(operands).subspan(1)));
  if (opcode == "cmpxchg")
    return concat("{ ", typeOf(1), ", i1 }");
  if (isOneOf(opcode, {"getelementptr", "select", "atomicrmw", "va_arg"}))
    return std::string(typeOf(1));
  const bool isCast = opcode.ends_with("ext") || opcode.ends_with("trunc") || opcode.ends_with("cast") ||
                      contains(opcode, "to");
  return std::string(isCast ? firstTypeIn(index, last("to")) : typeOf(0));
}

} // namespace

std::string_view firstTypeIn(const Index& index, Tokens tokens) {
  return index.slice(syntax::rangeOf(firstType(index, tokens)));
}

std::string typeOfValue(const Index& index, const syntax::Line& line, const Token& definition) {
  if (!definition.has(syntax::IsArgument)) {
    const Token* opcode = syntax::operationAt(line);
    return opcode ? typeOfResult(index, index.text(*opcode), syntax::tokensAfter(index, line, *opcode)) : "";
  }
  // Back to the comma or the bracket that starts this parameter.
  const auto end = std::find_if(line.tokens.begin(), line.tokens.end(),
                                [&](const Token& t) { return t.range == definition.range; });
  auto begin = end;
  for (int depth = 0; begin != line.tokens.begin(); --begin) {
    depth += isPunctuation(index, begin[-1], ")]}>") - isPunctuation(index, begin[-1], "([{<");
    if (depth < 0 || (depth == 0 && isPunctuation(index, begin[-1], ",")))
      break;
  }
  return std::string(firstTypeIn(index, {begin, end}));
}

Prototype prototypeOf(const Index& index, const Token& name) {
  // The parameters may run over several lines, up to the bracket that closes them.
  constexpr Offset LongestPrototype = 1 << 14;
  const std::string_view rest = index.slice({name.range.end, name.range.end + LongestPrototype});
  Offset size = 0;
  for (int depth = 0; size < rest.size() && (rest[size] != ')' || depth > 1); ++size)
    depth += (rest[size] == '(') - (rest[size] == ')');
  std::vector<Token> tokens;
  index.forEachLine({name.range.begin, name.range.end + size}, [&](const syntax::Line& line) {
    std::copy_if(line.tokens.begin(), line.tokens.end(), std::back_inserter(tokens),
                 [](const Token& t) { return t.kind != TokenKind::Comment; });
  });
  const auto own =
      std::find_if(tokens.begin(), tokens.end(), [&](const Token& t) { return t.range == name.range; });
  Prototype prototype{std::string(firstTypeIn(index, {tokens.begin(), own}))};
  if (tokens.end() - own > 2)
    for (const Tokens parameter :
         syntax::splitArguments(index, {own + 2, tokens.end()}, syntax::Separators::Commas))
      prototype.parameters.emplace_back(index.slice(syntax::rangeOf(parameter)));
  return prototype;
}

} // namespace wavelens
