#include "features/outline.h"

#include "text/strings.h"

#include <unordered_set>

namespace wavelens {

using syntax::Region;
using syntax::Token;
using syntax::TokenKind;

namespace {

/// A long run of `.set` becomes one item, so that it does not bury the functions and labels.
std::vector<OutlineItem> withConstantsGrouped(std::vector<OutlineItem> items) {
  constexpr std::ptrdiff_t ShortestGroup = 8;
  std::vector<OutlineItem> grouped;
  for (auto run = items.begin(); run != items.end();) {
    const auto end = std::find_if(run, items.end(),
                                  [](const OutlineItem& item) { return item.kind != OutlineKind::Constant; });
    if (end - run < ShortestGroup) {
      run->children = withConstantsGrouped(std::move(run->children));
      grouped.push_back(std::move(*run++));
      continue;
    }
    grouped.push_back({counted(end - run, "symbol"),
                       concat(run->name, " to ", end[-1].name),
                       OutlineKind::Block,
                       {run->range.begin, end[-1].range.end},
                       run->selection});
    grouped.back().children.assign(std::make_move_iterator(run), std::make_move_iterator(end));
    run = end;
  }
  return grouped;
}

class Outliner {
public:
  explicit Outliner(const syntax::Index& index) : index_(index), structure_(index.structure()) {}

  std::vector<OutlineItem> outline() {
    for (const Region& function : structure_.functions)
      add(function, OutlineKind::Function,
          function.kind == Region::Kind::MachineFunction ? "machine function" : "");
    for (const Region& macro : structure_.macros)
      add(macro, OutlineKind::Macro, restOfLine(macro.name));
    for (const Region& nest : structure_.nests)
      if ((nest.kind == Region::Kind::Descriptor || nest.kind == Region::Kind::Metadata) &&
          !structure_.macroAt(nest.range.begin))
        add(nest, OutlineKind::Block, nest.kind == Region::Kind::Descriptor ? "descriptor" : "");
    for (const Token& token : index_.names())
      if (token.use != syntax::Use::Reference && !structure_.macroAt(token.range.begin))
        add(token);
    std::sort(items_.begin(), items_.end(), [](const OutlineItem& a, const OutlineItem& b) {
      return std::tuple(a.range.begin, b.range.end, a.selection) <
             std::tuple(b.range.begin, a.range.end, b.selection);
    });
    return withConstantsGrouped(nested());
  }

private:
  Range lineOf(Offset offset) const { return index_.file().lineRange(index_.file().lineOf(offset)); }

  std::string restOfLine(Range name) const {
    constexpr Offset Longest = 80;
    std::string_view rest = index_.slice({name.end, std::min(lineOf(name.end).end, name.end + Longest)});
    rest = rest.substr(0, std::min({rest.find(';'), rest.find("//"), rest.find("/*")}));
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t,=\""), rest.size()));
    return std::string(trimmed(rest));
  }

  void add(const Region& region, OutlineKind kind, std::string detail) {
    items_.push_back(
        {std::string(index_.slice(region.name)), std::move(detail), kind, region.range, region.name});
  }

  void add(const Token& token, OutlineKind kind, Range name, std::string detail = {}) {
    items_.push_back({std::string(index_.slice(name)), std::move(detail), kind, token.whole(), token.range});
  }

  void addSymbol(const Token& token) {
    const Region* function = structure_.functionAt(token.range.begin);
    if (std::binary_search(structure_.dataLabels.begin(), structure_.dataLabels.end(), token.range.begin))
      add(token, OutlineKind::Variable, token.range);
    else if (token.has(syntax::IsLabel) && (!function || function->name != token.range))
      add(token, OutlineKind::Label, token.range);
    else if (!token.has(syntax::IsLabel) && !token.has(syntax::IsDerived) &&
             constants_.insert(index_.text(token)).second)
      add(token, OutlineKind::Constant, token.range, restOfLine(token.range));
  }

  void add(const Token& token) {
    const bool isFunction = token.has(syntax::IsFunction);
    if (token.kind == TokenKind::Symbol && token.defines())
      addSymbol(token);
    else if (token.kind == TokenKind::Global && !(isFunction && token.defines()))
      add(token, isFunction ? OutlineKind::Declaration : OutlineKind::Variable, token.range,
          isFunction ? "declaration" : "");
    else if (token.kind == TokenKind::Block)
      add(token, OutlineKind::Label, token.range);
    else if (token.kind == TokenKind::MachineBlock)
      add(token, OutlineKind::Label, {token.whole().begin, endOfWord(token.range.end)});
    else if (token.kind == TokenKind::StackObject || token.kind == TokenKind::FixedStackObject)
      items_.push_back(
          {concat(token.kind == TokenKind::StackObject ? "%stack." : "%fixed-stack.", index_.text(token)), "",
           OutlineKind::Label, token.range, token.range});
    else if (token.kind == TokenKind::Type)
      add(token, OutlineKind::Type, token.range);
    else if (token.kind == TokenKind::AttributeGroup ||
             (token.kind == TokenKind::Metadata && !parseInteger(index_.text(token))))
      add(token, OutlineKind::Block, token.whole());
  }

  Offset endOfWord(Offset from) const {
    return std::min(index_.file().text().find_first_of(" \t(:\r\n", from), index_.file().text().size());
  }

  /// Only functions have children. A label reaches up to what follows it.
  std::vector<OutlineItem> nested() {
    std::vector<OutlineItem> roots;
    for (OutlineItem& item : items_) {
      OutlineItem* parent = roots.empty() ? nullptr : &roots.back();
      if (!parent || parent->kind != OutlineKind::Function || item.range.end > parent->range.end)
        roots.push_back(std::move(item));
      else
        parent->children.push_back(std::move(item));
    }
    for (OutlineItem& root : roots)
      for (std::size_t at = 0; at < root.children.size(); ++at)
        if (OutlineItem& child = root.children[at];
            child.kind == OutlineKind::Label && !child.name.starts_with('%')) {
          const Offset next =
              at + 1 < root.children.size() ? lineOf(root.children[at + 1].range.begin).begin : 0;
          child.range.end = std::max(child.range.end, at + 1 == root.children.size() ? root.range.end
                                                      : next > 0                     ? lineOf(next - 1).end
                                                                                     : 0);
        }
    return roots;
  }

  const syntax::Index& index_;
  const syntax::Structure& structure_;
  std::vector<OutlineItem> items_;
  std::unordered_set<std::string_view> constants_;
};

} // namespace

std::vector<OutlineItem> outlineOf(const syntax::Index& index) { return Outliner(index).outline(); }

} // namespace wavelens
