#include "syntax/index.h"

#include "syntax/scanner.h"

#include <algorithm>

namespace wavelens::syntax {
namespace {

constexpr Offset BytesBetweenCheckpoints = 2048;

std::uint16_t hashOf(std::string_view name) {
  return static_cast<std::uint16_t>(std::hash<std::string_view>()(name));
}

std::span<const Token>::iterator firstFrom(std::span<const Token> tokens, Offset offset) {
  return std::partition_point(tokens.begin(), tokens.end(),
                              [&](const Token& token) { return token.range.begin < offset; });
}

/// The memory of the last large index that was let go. Touching fresh pages would cost more than all the rest
/// of an edit.
class SpareTokens {
public:
  static SpareTokens& shared() {
    static auto* const spare = new SpareTokens;
    return *spare;
  }

  std::vector<Token> take(std::size_t count) {
    std::vector<Token> tokens;
    if (const std::scoped_lock lock(mutex_); count <= spare_.capacity() && spare_.capacity() <= 2 * count)
      tokens.swap(spare_);
    // With room to grow, it will do for the edit after the next as well.
    if (tokens.capacity() < count)
      tokens.reserve(count + count / 16);
    return tokens;
  }

  void give(std::vector<Token>& tokens) {
    constexpr std::size_t FewestWorthKeeping = 1 << 14;
    tokens.clear();
    if (const std::scoped_lock lock(mutex_); tokens.capacity() >= FewestWorthKeeping)
      spare_.swap(tokens);
  }

private:
  std::mutex mutex_;
  std::vector<Token> spare_;
};

const Region* lastStartingBy(const std::vector<Region>& regions, Offset offset) {
  const auto later = std::partition_point(regions.begin(), regions.end(),
                                          [&](const Region& r) { return r.range.begin <= offset; });
  return later == regions.begin() ? nullptr : &*std::prev(later);
}

} // namespace

const Region* Structure::functionAt(Offset offset) const {
  const Region* function = lastStartingBy(functions, offset);
  return function && function->range.touches(offset) ? function : nullptr;
}

const Region* Structure::parentOf(const Region& nest) const {
  return nest.parent == Region::NoParent ? nullptr : &nests[nest.parent];
}

const Region* Structure::nestAt(Offset offset) const {
  const Region* nest = lastStartingBy(nests, offset);
  while (nest && !nest->range.touches(offset))
    nest = parentOf(*nest);
  return nest;
}

const Region* Structure::macroAt(Offset offset) const {
  const Region* macro = lastStartingBy(macros, offset);
  return macro && macro->range.touches(offset) ? macro : nullptr;
}

const Token* Line::tokenAt(Offset offset) const {
  const Token* best = nullptr;
  for (const Token& token : tokens)
    if (token.whole().touches(offset) && (!best || token.kind != TokenKind::Punctuation))
      best = &token;
  return best;
}

Index::Index(SourceRef file, Language language, const Index* previous)
    : file_(std::move(file)), language_(language) {
  Checkpoint at;
  TextChange change;
  std::vector<Checkpoint>::const_iterator old;
  if (previous && previous->language_ != language)
    previous = nullptr;
  if (previous) {
    change = TextChange::between(previous->file_->text(), file_->text());
    // The byte before the edit may be the CR of a CRLF that was made or split.
    old = previous->checkpointAt(change.removed.begin - (change.removed.begin > 0));
    at = *old;
    checkpoints_.assign(previous->checkpoints_.begin(), old);
    names_ = SpareTokens::shared().take(previous->names_.size() + change.inserted.size() / 8 + 1);
    names_.assign(previous->names().begin(), firstFrom(previous->names(), at.offset));
  }
  checkpoints_.push_back(at);
  const Offset shift = change.inserted.end - change.removed.end;
  for (Line line; at.offset < file_->text().size();) {
    lexLine(at, line);
    for (Token& token : line.tokens)
      if (isIndexed(token.kind) && token.range.size() > 0) {
        token.hash = hashOf(text(token));
        names_.push_back(token);
      }
    if (previous && at.offset > change.inserted.end) {
      while (old != previous->checkpoints_.end() && old->offset < at.offset - shift)
        ++old;
      if (old != previous->checkpoints_.end() && old->offset == at.offset - shift && old->state == at.state) {
        appendTail(*previous, old, shift);
        return;
      }
    }
    if (at.offset - checkpoints_.back().offset >= BytesBetweenCheckpoints && at.offset < file_->text().size())
      checkpoints_.push_back(at);
  }
}

Index::~Index() { SpareTokens::shared().give(names_); }

void Index::appendTail(const Index& previous, std::vector<Checkpoint>::const_iterator from, Offset shift) {
  const std::size_t kept = names_.size();
  names_.insert(names_.end(), firstFrom(previous.names(), from->offset), previous.names().end());
  for (Token& token : std::span(names_).subspan(kept))
    token.range = {token.range.begin + shift, token.range.end + shift};
  for (; from != previous.checkpoints_.end(); ++from)
    checkpoints_.push_back({from->offset + shift, from->state});
}

void Index::lexLine(Checkpoint& at, Line& line) const {
  const std::string_view text = file_->text();
  Offset end = at.offset;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r')
    ++end;
  line.range = {at.offset, end};
  line.state = at.state;
  line.tokens.clear();
  Scanner scanner(text, line.range, at.state, line.tokens);
  constexpr std::string_view ByteOrderMark = "\xEF\xBB\xBF";
  if (at.offset == 0 && text.starts_with(ByteOrderMark))
    scanner.take(ByteOrderMark.size());
  if (language_ == Language::Assembly)
    lexAssembly(scanner);
  else if (language_ == Language::Mir)
    lexMir(scanner);
  else
    lexIr(scanner);
  at.offset = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
}

std::vector<Index::Checkpoint>::const_iterator Index::checkpointAt(Offset offset) const {
  return std::prev(std::partition_point(checkpoints_.begin(), checkpoints_.end(),
                                        [&](const Checkpoint& c) { return c.offset <= offset; }));
}

std::span<const Token> Index::namesIn(Range range) const {
  return {firstFrom(names_, range.begin), firstFrom(names_, std::max(range.begin, range.end))};
}

std::vector<Token> Index::find(std::string_view name, Range within) const {
  const std::uint16_t hash = hashOf(name);
  std::vector<Token> found;
  for (const Token& token : namesIn(within))
    if (token.hash == hash && text(token) == name)
      found.push_back(token);
  return found;
}

const Structure& Index::structure() const {
  std::call_once(structured_, [this] { structure_ = findStructure(*this); });
  return structure_;
}

void Index::forEachLine(Range range, const std::function<void(const Line&)>& visit) const {
  const auto size = static_cast<Offset>(file_->text().size());
  range = {std::min(range.begin, size), std::min(std::max(range.begin, range.end), size)};
  Line line;
  for (Checkpoint at = *checkpointAt(range.begin); at.offset <= range.end;) {
    lexLine(at, line);
    if (at.offset > range.begin)
      visit(line);
  }
}

Line Index::lineAt(Offset offset) const {
  Line found;
  forEachLine({offset, offset}, [&](const Line& line) { found = line; });
  return found;
}

} // namespace wavelens::syntax
