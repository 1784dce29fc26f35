#include "engine/edits/confirmation.h"

#include "support/trace.h"

#include <algorithm>

namespace wavelens::edits {
namespace {

template <typename All, typename Key>
bool equalBy(const All& a, const All& b, Key key) {
  return std::ranges::equal(a, b, {}, key, key);
}

bool isSame(const Setting& a, const Setting& b) {
  const auto key = [](const Setting& s) { return std::tie(s.key, s.keySite, s.text, s.valueSite, s.number); };
  return key(a) == key(b) && std::ranges::equal(a.children, b.children, isSame);
}

std::vector<const Symbol*> definedSymbols(const Program& program) {
  std::vector<const Symbol*> defined;
  for (const Symbol& symbol : program.symbols)
    if (symbol.site != Site{} || !symbol.assignments.empty())
      defined.push_back(&symbol);
  std::ranges::sort(defined, {}, [](const Symbol* s) { return std::tie(s->site, s->name); });
  return defined;
}

class Sameness {
public:
  Sameness(const Program& a, const Program& b) : a_(a), b_(b) {}

  bool operator()(const Instruction& x, const Instruction& y) const {
    const auto isSameNote = [&](const OperandNote& m, const OperandNote& n) {
      return m.operand - x.firstOperand == n.operand - y.firstOperand && m.kind == n.kind &&
             m.bits == n.bits && isSameSymbol(m.symbol, n.symbol);
    };
    return x.site == y.site && x.address == y.address && x.opcode == y.opcode &&
           std::ranges::equal(a_.encodingOf(x), b_.encodingOf(y)) &&
           std::ranges::equal(a_.operandsOf(x), b_.operandsOf(y), *this) &&
           std::ranges::equal(a_.notesOn(x), b_.notesOn(y), isSameNote);
  }

  bool operator()(Operand x, Operand y) const {
    if (x.kind() != y.kind())
      return false;
    if (x.kind() != Operand::Kind::Symbolic)
      return x.kind() == Operand::Kind::Wide ? a_.immediate(x) == b_.immediate(y) : x == y;
    const Reference &r = a_.references[x.index()], &s = b_.references[y.index()];
    return r.kind == s.kind && r.addend == s.addend && isSameSymbol(r.symbol, s.symbol);
  }

  bool operator()(const Symbol* x, const Symbol* y) const {
    const auto key = [](const Symbol* s) {
      return std::tie(s->name, s->site, s->section, s->address, s->instruction, s->isFunction, s->isGlobal,
                      s->isTemporary, s->isExported);
    };
    return key(x) == key(y) && equalBy(x->assignments, y->assignments,
                                       [](const Assignment& a) { return std::tie(a.site, a.value); });
  }

  bool operator()(const Declaration& x, const Declaration& y) const {
    return x.site == y.site && x.isBroken == y.isBroken && isSameSymbol(x.function, y.function) &&
           isSame(x.root, y.root);
  }

private:
  bool isSameSymbol(SymbolId x, SymbolId y) const {
    return x == NoSymbol || y == NoSymbol ? x == y : a_.symbols[x].name == b_.symbols[y].name;
  }

  const Program& a_;
  const Program& b_;
};

} // namespace

bool confirms(const Program& full, const Program& spliced) {
  const trace::Span span("confirm splice");
  const Sameness same(full, spliced);
  return equalBy(full.sections, spliced.sections, [](const Section& s) { return s.end; }) &&
         equalBy(full.contexts, spliced.contexts,
                 [](const Context& c) { return std::tie(c.kind, c.file, c.entry); }) &&
         equalBy(full.expansions, spliced.expansions,
                 [](const Expansion& e) { return std::tie(e.context, e.text); }) &&
         full.diagnostics.size() == spliced.diagnostics.size() &&
         std::ranges::equal(full.declarations, spliced.declarations, same) &&
         std::ranges::equal(definedSymbols(full), definedSymbols(spliced), same) &&
         std::ranges::equal(full.instructions, spliced.instructions, same);
}

} // namespace wavelens::edits
