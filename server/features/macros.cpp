#include "features/macros.h"

#include "syntax/scanner.h"
#include "syntax/statement.h"
#include "text/strings.h"

#include <set>

namespace wavelens {

using syntax::Index;
using syntax::IndexRef;
using syntax::Region;
using syntax::Token;
using syntax::TokenKind;

namespace {

/// The assembler refuses macros that call each other more deeply.
constexpr unsigned DeepestCall = 20;

/// A word with parameters in it.
struct BuiltWord {
  std::string_view text;
  /// Its fixed parts, with an empty one for each parameter.
  std::vector<std::string_view> parts;
};

/// What macros are given and what they make of it, over all files.
class NameBuilders {
public:
  explicit NameBuilders(std::span<const IndexRef> files) {
    for (const IndexRef& index : files)
      for (const Region& nest : index->structure().nests)
        if (nest.kind == Region::Kind::Macro)
          macros_.insert(index->slice(nest.name));
    for (const IndexRef& index : files)
      if (!index->structure().nests.empty() || !macros_.empty())
        index->forEachLine({0, ~0U}, [&](const syntax::Line& line) { read(*index, line); });
  }

  std::string find(std::string_view name) const {
    for (const auto& [text, word] : words_)
      if (fits(word, name, /*isStrict=*/true))
        return std::string(text);
    return {};
  }

private:
  void read(const Index& index, const syntax::Line& line) {
    const Token* operation = syntax::operationAt(line);
    const bool passes =
        operation && (macros_.contains(index.text(*operation)) ||
                      isOneOf(lowerCase(index.text(*operation)), {".irp", ".irpc", ".macro"}));
    for (std::size_t at = 0; at < line.tokens.size();) {
      const Token& first = line.tokens[at];
      if (!first.has(syntax::IsPasted)) {
        if (passes && &first > operation && first.kind != TokenKind::Punctuation)
          arguments_.insert(index.text(first));
        ++at;
        continue;
      }
      BuiltWord word;
      Range range{first.whole().begin, first.whole().begin};
      for (; at < line.tokens.size() && line.tokens[at].has(syntax::IsPasted) &&
             line.tokens[at].whole().begin == range.end;
           ++at) {
        const Token& piece = line.tokens[at];
        range.end = piece.whole().end;
        if (index.text(piece) != "\\()")
          word.parts.push_back(piece.kind == TokenKind::Fragment ? index.text(piece) : "");
      }
      word.text = index.slice(range);
      words_.emplace(word.text, word);
      if (passes)
        passed_.emplace(word.text, word);
    }
  }

  /// A count, a single character of `.irpc`, or what some call passes.
  bool mayBeArgument(std::string_view text) const {
    return text.size() <= 1 || syntax::isNumber(text) || arguments_.contains(text) ||
           std::any_of(passed_.begin(), passed_.end(),
                       [&](const auto& entry) { return fits(entry.second, text, false); });
  }

  bool fits(const BuiltWord& word, std::string_view name, bool isStrict) const {
    if (!name.starts_with(word.parts.front()) || !name.ends_with(word.parts.back()))
      return false;
    // The lengths of `name` that the parts so far can come to.
    std::set<std::size_t> ends{0};
    for (const std::string_view part : word.parts) {
      std::set<std::size_t> next;
      for (const std::size_t begin : ends) {
        if (!part.empty() && name.substr(begin).starts_with(part))
          next.insert(begin + part.size());
        // With one parameter for the whole name, nothing is pasted on.
        for (std::size_t end = begin; part.empty() && end <= name.size() && end - begin < name.size(); ++end)
          if (!next.contains(end) && (!isStrict || mayBeArgument(name.substr(begin, end - begin))))
            next.insert(end);
      }
      ends = std::move(next);
    }
    return ends.contains(name.size());
  }

  std::set<std::string_view> macros_;
  std::set<std::string_view> arguments_;
  std::map<std::string_view, BuiltWord> words_;
  /// Those of `words_` that are themselves arguments.
  std::map<std::string_view, BuiltWord> passed_;
};

} // namespace

const Macro::Parameter* Macro::parameterNamed(std::string_view wanted) const {
  const auto found = std::find_if(parameters.begin(), parameters.end(),
                                  [&](const Parameter& p) { return p.name == wanted; });
  return found == parameters.end() ? nullptr : &*found;
}

const Macro::Parameter* Macro::parameterFor(const Index& caller, syntax::Tokens argument,
                                            std::size_t position) const {
  if (!argument.empty() && argument.front().kind == TokenKind::NamedArgument)
    return parameterNamed(caller.text(argument.front()));
  if (position < parameters.size())
    return &parameters[position];
  return !parameters.empty() && parameters.back().text.ends_with("vararg") ? &parameters.back() : nullptr;
}

Macro macroOf(const IndexRef& index, const Region& nest) {
  Macro macro{index, nest.range, nest.name};
  const syntax::Line line = index->lineAt(nest.range.begin);
  Offset begin = 0;
  for (const Token& token : line.tokens) {
    if (token.kind == TokenKind::Parameter && token.defines()) {
      macro.parameters.push_back({index->text(token)});
      begin = token.range.begin;
    }
    if (!macro.parameters.empty() && token.kind != TokenKind::Comment &&
        !syntax::isPunctuation(*index, token, ","))
      macro.parameters.back().text = index->slice({begin, token.whole().end});
  }
  return macro;
}

std::optional<Macro> findMacro(std::span<const IndexRef> files, std::string_view name) {
  for (const IndexRef& index : files)
    for (const Region& nest : index->structure().nests)
      if (nest.kind == Region::Kind::Macro && index->slice(nest.name) == name &&
          nest.name.begin > nest.range.begin)
        return macroOf(index, nest);
  return std::nullopt;
}

ArgumentTracer::ArgumentTracer(std::span<const IndexRef> files) {
  for (const IndexRef& index : files)
    for (const Region& nest : index->structure().nests)
      if (nest.kind == Region::Kind::Macro && nest.name.begin > nest.range.begin)
        macros_.try_emplace(index->slice(nest.name), index, &nest);
}

std::vector<std::pair<Range, ArgumentFate>> ArgumentTracer::fatesOnLine(const IndexRef& index,
                                                                        Offset offset) {
  std::vector<std::pair<Range, ArgumentFate>> fates;
  // Most lines are instructions, which the index tells without reading the line again.
  const auto passes = [&](const Token& token) {
    return token.kind == TokenKind::Operation &&
           (token.has(syntax::IsDotted) || macros_.contains(index->text(token)));
  };
  if (std::ranges::none_of(index->namesIn(index->file().lineRange(index->file().lineOf(offset))), passes))
    return fates;
  const syntax::Line line = index->lineAt(offset);
  const Token* operation = syntax::operationAt(line);
  const syntax::Tokens rest = syntax::tokensAfter(*index, line, *operation);
  if (const auto called = macros_.find(index->text(*operation)); called != macros_.end()) {
    const Macro macro = macroOf(called->second.first, *called->second.second);
    std::size_t position = 0;
    for (const syntax::Tokens argument :
         syntax::splitArguments(*index, rest, syntax::Separators::CommasAndBlanks))
      if (const Macro::Parameter* parameter = macro.parameterFor(*index, argument, position++);
          parameter && !argument.empty())
        fates.emplace_back(syntax::rangeOf(argument), fateOfParameter(macro, parameter->name));
  } else if (const Region* nest =
                 operation->has(syntax::IsDotted) ? index->structure().nestAt(offset) : nullptr;
             nest && nest->range.begin == operation->range.begin) {
    // The values of `.irp` and the defaults of `.macro` follow their parameter.
    const Macro macro = macroOf(index, *nest);
    for (const Macro::Parameter& parameter : macro.parameters) {
      const auto begin = static_cast<Offset>(parameter.text.data() - index->file().text().data());
      fates.emplace_back(Range{begin + static_cast<Offset>(parameter.name.size()),
                               begin + static_cast<Offset>(parameter.text.size())},
                         fateOfParameter(macro, parameter.name));
    }
  }
  return fates;
}

ArgumentFate ArgumentTracer::fateOf(const IndexRef& index, const Token& token) {
  const SourceFile& file = index->file();
  const char* line = file.text().data() + file.lineRange(file.lineOf(token.range.begin)).begin;
  if (lines_.try_emplace(line).second)
    lines_[line] = fatesOnLine(index, token.range.begin);
  const auto& fates = lines_[line];
  const auto found = std::partition_point(
      fates.begin(), fates.end(), [&](const auto& entry) { return entry.first.end < token.range.end; });
  return found != fates.end() && found->first.begin <= token.range.begin ? found->second : ArgumentFate{};
}

ArgumentFate ArgumentTracer::fateOfParameter(const Macro& macro, std::string_view parameter) {
  const auto [entry, isNew] = known_.try_emplace(parameter.data());
  if (!isNew || depth_ >= DeepestCall)
    return entry->second;
  ++depth_;
  ArgumentFate fate;
  const SourceFile& file = macro.index->file();
  const Range body{file.lineRange(file.lineOf(macro.range.begin)).end, macro.range.end};
  for (const Token& use : macro.index->find(parameter, body)) {
    if (use.kind != TokenKind::Parameter || use.defines())
      continue;
    const bool isPasted = use.has(syntax::IsPasted);
    const ArgumentFate passedOn = isPasted ? ArgumentFate{} : fateOf(macro.index, use);
    fate.isPasted |= isPasted || passedOn.isPasted;
    fate.isDefined |= (use.use == syntax::Use::Declaration && !isPasted) || passedOn.isDefined;
  }
  --depth_;
  return entry->second = fate;
}

std::string wordThatBuilds(std::span<const IndexRef> files, std::string_view name) {
  const auto pastes = [](const IndexRef& index) {
    return std::any_of(index->names().begin(), index->names().end(),
                       [](const Token& token) { return token.has(syntax::IsPasted); });
  };
  return std::any_of(files.begin(), files.end(), pastes) ? NameBuilders(files).find(name) : "";
}

} // namespace wavelens
