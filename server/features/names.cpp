#include "features/names.h"

#include "features/macros.h"
#include "syntax/scanner.h"
#include "syntax/statement.h"

#include <algorithm>
#include <utility>

namespace wavelens {

using syntax::Index;
using syntax::IndexRef;
using syntax::Region;
using syntax::Token;
using syntax::TokenKind;
using syntax::Use;

namespace {

constexpr Range Everywhere{0, ~0U};

/// One line of IR cannot always tell a type from a value. Where only one of them is defined, the name is
/// that.
class Spaces {
public:
  Spaces(const Index& index, const Name& name) : index_(index) {
    if (!isTypeOrValue(name.space))
      return;
    for (const Token& token : index.find(name.text)) {
      hasType_ |= token.defines() && token.kind == TokenKind::Type;
      if (token.defines() && spaceOf(token.kind) == TokenKind::Value)
        withValue_.insert(index.structure().functionAt(token.range.begin));
    }
  }

  TokenKind of(const Token& token) const {
    const Region* function =
        isTypeOrValue(token.kind) ? index_.structure().functionAt(token.range.begin) : nullptr;
    if (!function || function->kind != Region::Kind::Function || hasType_ == withValue_.contains(function))
      return spaceOf(token.kind);
    return hasType_ ? TokenKind::Type : TokenKind::Value;
  }

private:
  static bool isTypeOrValue(TokenKind kind) { return kind == TokenKind::Value || kind == TokenKind::Type; }

  const Index& index_;
  bool hasType_ = false;
  std::set<const Region*> withValue_;
};

bool looksForward(const Index& index, const Token& token) {
  return token.trail > 0 && index.file().text()[token.range.end] == 'f';
}

/// `1f` is the next `1:` and `1b` the last, so one label's scope lies between its neighbours, in its own
/// macro.
std::vector<Range> scopeOfNumericLabel(const Index& index, const Token& token) {
  const syntax::Structure& structure = index.structure();
  std::vector<std::vector<Range>> groups(1);
  std::vector<Range> forward;
  for (const Token& other : index.find(index.text(token))) {
    if (other.kind != TokenKind::NumericLabel ||
        structure.macroAt(other.range.begin) != structure.macroAt(token.range.begin))
      continue;
    if (other.defines())
      groups.push_back(std::exchange(forward, {}));
    (looksForward(index, other) ? forward : groups.back()).push_back(other.range);
  }
  for (std::vector<Range>& group : groups)
    if (std::find(group.begin(), group.end(), token.range) != group.end())
      return std::move(group);
  return {token.range};
}

/// A function of MIR has two parts, its IR and its machine code, and the second may name values of the first.
std::vector<Range> scopeOfLocal(const Index& index, const Name& name) {
  const Region* own = index.structure().functionAt(name.token.range.begin);
  if (!own)
    return {name.token.range};
  if (name.space != TokenKind::Value || index.language() == Language::Ir)
    return {own->range};
  std::vector<Range> scope;
  for (const Region& function : index.structure().functions)
    if (index.slice(function.name) == index.slice(own->name))
      scope.push_back(function.range);
  return scope;
}

/// The outermost macro is expanded first, so its parameter wins.
bool findParameter(const IndexRef& index, Name& name) {
  const syntax::Structure& structure = index->structure();
  std::vector<Offset> definitions;
  for (const Token& token : index->find(name.text))
    if (token.kind == TokenKind::Parameter && token.defines())
      definitions.push_back(index->file().lineOf(token.range.begin));
  for (const Region* nest = structure.nestAt(name.token.range.begin); nest; nest = structure.parentOf(*nest))
    if (std::binary_search(definitions.begin(), definitions.end(), index->file().lineOf(nest->range.begin))) {
      name.scope = {nest->range};
      name.macro = nest->kind == Region::Kind::Macro ? index->slice(nest->name) : "";
    }
  return !name.scope.empty();
}

bool findNamedArgument(const Subject& subject, const syntax::Line& line, Name& name) {
  const Token* call = syntax::operationAt(line);
  const std::optional<Macro> macro =
      call ? findMacro(subject.unit(), subject.index().text(*call)) : std::nullopt;
  if (!macro || !macro->parameterNamed(name.text))
    return false;
  name.home = macro->index;
  name.scope = {macro->range};
  name.macro = subject.index().text(*call);
  return true;
}

void addNamedArguments(const IndexRef& index, const Name& name, std::vector<Occurrence>& found) {
  const std::span<const Token> names = index->names();
  std::string_view operation;
  for (const Token& token : names)
    if (token.kind == TokenKind::Operation)
      operation = index->text(token);
    else if (token.kind == TokenKind::NamedArgument && operation == name.macro &&
             index->text(token) == name.text)
      found.push_back({index, token});
}

/// `.set \name, 4` in a macro defines the argument of the call.
std::vector<Occurrence> definingArguments(const Subject& subject, const std::vector<Occurrence>& all) {
  ArgumentTracer tracer(subject.unit());
  for (const Occurrence& occurrence : all)
    if (tracer.fateOf(occurrence.index, occurrence.token).isDefined)
      return {occurrence};
  return {};
}

} // namespace

TokenKind spaceOf(TokenKind kind) {
  switch (kind) {
  case TokenKind::Operation:
    return TokenKind::Macro;
  case TokenKind::Block:
    return TokenKind::Value;
  case TokenKind::NamedArgument:
    return TokenKind::Parameter;
  default:
    return kind;
  }
}

std::optional<Name> nameOf(const Subject& subject, const syntax::Line& line, const Token& token) {
  if (!syntax::isIndexed(token.kind) || token.range.size() == 0)
    return std::nullopt;
  const IndexRef& index = subject.unit().front();
  Name name{spaceOf(token.kind), std::string(index->text(token)), token, index};
  name.space = Spaces(*index, name).of(token);
  const auto when = [&](bool found) { return found ? std::optional(name) : std::nullopt; };
  switch (token.kind) {
  case TokenKind::IncludePath:
  case TokenKind::FunctionStart:
  case TokenKind::FunctionEnd:
    return std::nullopt;
  case TokenKind::Operation:
    return when(findMacro(subject.unit(), name.text).has_value());
  case TokenKind::Parameter:
    return when(findParameter(index, name));
  case TokenKind::NamedArgument:
    return when(findNamedArgument(subject, line, name));
  case TokenKind::NumericLabel:
    name.scope = scopeOfNumericLabel(*index, token);
    return name;
  case TokenKind::Type:
  case TokenKind::Value:
  case TokenKind::Block:
  case TokenKind::VirtualRegister:
  case TokenKind::MachineBlock:
  case TokenKind::StackObject:
  case TokenKind::FixedStackObject:
    if (name.space != TokenKind::Type)
      name.scope = scopeOfLocal(*index, name);
    return name;
  default:
    return name;
  }
}

std::optional<Name> nameAt(const Subject& subject, Offset offset) {
  const syntax::Line line = subject.index().lineAt(offset);
  const Token* token = line.tokenAt(offset);
  return token ? nameOf(subject, line, *token) : std::nullopt;
}

std::vector<Occurrence> occurrencesIn(std::span<const IndexRef> files, const Name& name) {
  std::vector<Occurrence> found;
  for (const IndexRef& index : files) {
    const Spaces spaces(*index, name);
    const auto addWithin = [&](Range range) {
      for (const Token& token : index->find(name.text, range))
        if (spaces.of(token) == name.space && token.kind != TokenKind::NamedArgument)
          found.push_back({index, token});
    };
    if (name.scope.empty())
      addWithin(Everywhere);
    else if (index->file().path() == name.home->file().path())
      std::for_each(name.scope.begin(), name.scope.end(), addWithin);
    if (!name.macro.empty())
      addNamedArguments(index, name, found);
  }
  return found;
}

bool canReachOtherFiles(const Subject& subject, const Name& name) {
  return subject.language() == Language::Assembly && (name.scope.empty() || !name.macro.empty());
}

std::vector<IndexRef> filesSharing(const Subject& subject, const Name& name) {
  std::vector<IndexRef> files = subject.unit();
  if (!canReachOtherFiles(subject, name))
    return files;
  const std::shared_ptr<const IncludeGraph> graph = subject.workspace().includeGraph();
  std::set<std::string> known;
  for (const IndexRef& index : files)
    known.insert(realPath(index->file().path()));
  const auto add = [&](const std::string& path) {
    if (!known.insert(realPath(path)).second)
      return;
    if (IndexRef index = subject.workspace().indexAt(path, Language::Assembly, subject.files()))
      files.push_back(std::move(index));
  };
  // The name is shared by each file in which it occurs, and by all that include such a file.
  std::set<std::string> sharing;
  // NOLINTBEGIN(modernize-loop-convert, performance-unnecessary-copy-initialization): `add` grows `files`.
  for (std::size_t next = 0; next < files.size(); ++next) {
    const IndexRef index = files[next];
    // NOLINTEND(modernize-loop-convert, performance-unnecessary-copy-initialization)
    std::vector<std::string> open;
    if (!occurrencesIn({&index, 1}, name).empty())
      open.push_back(index->file().path());
    while (!open.empty()) {
      const std::string path = std::move(open.back());
      open.pop_back();
      if (!sharing.insert(path).second)
        continue;
      add(path);
      std::ranges::for_each(graph->includedBy(path), add);
      std::ranges::move(graph->includersOf(path), std::back_inserter(open));
    }
  }
  return files;
}

std::vector<Occurrence> derivedOccurrences(std::span<const IndexRef> files, const Name& name) {
  std::vector<Occurrence> found;
  for (const IndexRef& index : files)
    for (Token token : name.space == TokenKind::Symbol ? index->names() : syntax::Tokens()) {
      const std::string_view stem =
          token.has(syntax::IsDerived) ? syntax::stemOfDerived(index->text(token)) : "";
      if (stem != name.text)
        continue;
      token.range.begin += stem.data() - index->text(token).data();
      token.range.end = token.range.begin + stem.size();
      token.use = Use::Reference;
      found.push_back({index, token});
    }
  return found;
}

std::vector<Occurrence> definitionsOf(const Subject& subject, const Name& name) {
  const std::vector<Occurrence> all = occurrencesIn(subject.unit(), name);
  const auto those = [&](Use use) {
    std::vector<Occurrence> found;
    std::copy_if(all.begin(), all.end(), std::back_inserter(found),
                 [&](const Occurrence& o) { return o.token.use == use; });
    return found;
  };
  std::vector<Occurrence> definitions = those(Use::Definition);
  if (definitions.empty() && name.space == TokenKind::Symbol)
    definitions = definingArguments(subject, all);
  if (definitions.empty() && name.space != TokenKind::Parameter)
    return those(Use::Declaration);
  if (name.space != TokenKind::Symbol || name.token.defines())
    return definitions;
  const syntax::Structure& structure = subject.index().structure();
  const std::uint32_t line = subject.file().lineOf(name.token.range.begin);
  const auto inForce = std::find_if(definitions.rbegin(), definitions.rend(), [&](const Occurrence& o) {
    return o.index == name.home && !o.token.has(syntax::IsLabel) &&
           subject.file().lineOf(o.token.range.begin) < line &&
           structure.macroAt(o.token.range.begin) == structure.macroAt(name.token.range.begin);
  });
  return inForce == definitions.rend() ? definitions : std::vector{*inForce};
}

} // namespace wavelens
