// The recorder's symbols, and the expressions that can be worked out only at the end of the file.
#include "backend/assembly/recorder.h"

#include "text/strings.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCSection.h>
#include <llvm/MC/MCSymbolELF.h>
#include <llvm/Support/Casting.h>

namespace wavelens {
namespace {

constexpr unsigned DeepestExpression = 200;

/// By the numbers of LLVM's AMDGPUMCExpr::Specifier.
std::optional<Reference::Kind> kindOf(std::uint16_t specifier) {
  using enum Reference::Kind;
  constexpr std::array<std::optional<Reference::Kind>, 10> Kinds{
      Plain,        GotLow,      GotLow,      GotHigh,      RelativeLow,
      RelativeHigh, RelativeLow, AbsoluteLow, AbsoluteHigh, AbsoluteLow};
  return specifier < Kinds.size() ? Kinds[specifier] : std::nullopt;
}

std::optional<std::int64_t> constantOf(const llvm::MCExpr& expression) {
  if (const auto* constant = llvm::dyn_cast<llvm::MCConstantExpr>(&expression))
    return constant->getValue();
  return std::nullopt;
}

/// From the text, since LLVM has folded the sum by now if the callees came first.
std::optional<std::int64_t> firstTermOf(std::string_view assignment) {
  const std::size_t name = assignment.find(".private_seg_size");
  const std::size_t separator = assignment.find_first_of(",=", name);
  if (separator == std::string_view::npos)
    return std::nullopt;
  const std::string_view expression = assignment.substr(separator + 1);
  return parseInteger(trimmed(expression.substr(0, expression.find('+'))));
}

std::int64_t wrappingAdd(std::int64_t a, std::uint64_t b) { return static_cast<std::int64_t>(a + b); }

/// The operators that long branches and sizes apply to distances between labels.
std::optional<std::int64_t> fold(llvm::MCBinaryExpr::Opcode operation, std::int64_t a, std::int64_t b) {
  switch (operation) {
  case llvm::MCBinaryExpr::And:
    return a & b;
  case llvm::MCBinaryExpr::Or:
    return a | b;
  case llvm::MCBinaryExpr::Mul:
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * b);
  case llvm::MCBinaryExpr::Div:
    return b > 0 ? std::optional(a / b) : std::nullopt;
  case llvm::MCBinaryExpr::Shl:
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) << (b & 63));
  case llvm::MCBinaryExpr::AShr:
    return a >> (b & 63);
  case llvm::MCBinaryExpr::LShr:
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) >> (b & 63));
  default:
    return std::nullopt;
  }
}

} // namespace

SymbolId Recorder::symbolNamed(llvm::StringRef name) {
  const auto [entry, isNew] = symbolIds_.try_emplace(name, program_.symbols.size());
  if (isNew)
    program_.symbols.push_back({name.str()});
  return entry->second;
}

// LLVM makes a new MCSymbol for each assignment, so a symbol is known by its name where it has one.
SymbolId Recorder::idOf(const llvm::MCSymbol& symbol) {
  if (!symbol.getName().empty())
    return symbolNamed(symbol.getName());
  const auto [entry, isNew] = unnamedIds_.try_emplace(&symbol, program_.symbols.size());
  if (isNew)
    program_.symbols.emplace_back();
  return entry->second;
}

void Recorder::label(const llvm::MCSymbol& symbol, Site site) {
  decodePendingData();
  const SymbolId id = idOf(symbol);
  if (!labelSections_.try_emplace(id, section_).second)
    return;
  Symbol& label = program_.symbols[id];
  label.site = site;
  label.isTemporary = symbol.isTemporary();
  label.address = section_->address;
  label.instruction = section_->instructions.size();
  section_->labels.push_back(id);
  if (!label.isTemporary)
    lastingLabels_.emplace_back(id, &symbol);
}

void Recorder::noteLinkage() {
  for (const auto& [id, symbol] : lastingLabels_) {
    const auto& linked = static_cast<const llvm::MCSymbolELF&>(*symbol);
    program_.symbols[id].isExported =
        linked.getBinding() != llvm::ELF::STB_LOCAL && (linked.getVisibility() == llvm::ELF::STV_DEFAULT ||
                                                        linked.getVisibility() == llvm::ELF::STV_PROTECTED);
    if (linked.isInSection())
      program_.symbols[id].sectionAlignment = linked.getSection().getAlign().value();
  }
}

SymbolId Recorder::labelHere() const {
  for (const SymbolId id : llvm::reverse(section_->labels)) {
    const Symbol& label = program_.symbols[id];
    if (label.address != section_->address || !pendingData_.empty())
      break;
    if (!label.isTemporary)
      return id;
  }
  return NoSymbol;
}

void Recorder::assign(const llvm::MCSymbol& symbol, const llvm::MCExpr& value, Site site,
                      std::string_view statement) {
  const SymbolId id = idOf(symbol);
  Symbol& variable = program_.symbols[id];
  hasVariables_ |= !variable.name.starts_with('.');
  if (variable.assignments.empty())
    variable.site = site;
  variable.assignments.push_back({site, constantOf(value)});
  if (!constantOf(value))
    lateAssignments_.push_back({id, variable.assignments.size() - 1, &value});
  if (variable.name.ends_with(".private_seg_size"))
    variable.firstTerm = firstTermOf(statement);
}

std::optional<Recorder::Term> Recorder::reduce(const llvm::MCExpr& expression, unsigned depth) {
  if (depth > DeepestExpression)
    return std::nullopt;
  if (const auto* reference = llvm::dyn_cast<llvm::MCSymbolRefExpr>(&expression)) {
    const llvm::MCSymbol& symbol = reference->getSymbol();
    if (!symbol.isVariable())
      return Term{idOf(symbol), 0, reference->getSpecifier()};
    // Entered first as unknown, which is what a symbol that is defined by itself stays.
    if (variables_.try_emplace(&symbol).second) {
      const std::optional<Term> value = reduce(*symbol.getVariableValue(), depth + 1);
      variables_[&symbol] = value;
    }
    std::optional<Term> value = variables_[&symbol];
    if (value && value->symbol != NoSymbol)
      value->specifier = reference->getSpecifier();
    return value;
  }
  const auto* binary = llvm::dyn_cast<llvm::MCBinaryExpr>(&expression);
  const std::optional<Term> left = binary ? reduce(*binary->getLHS(), depth + 1) : std::nullopt;
  const std::optional<Term> right = left ? reduce(*binary->getRHS(), depth + 1) : std::nullopt;
  if (binary && !right)
    return std::nullopt;
  if (binary && binary->getOpcode() == llvm::MCBinaryExpr::Add &&
      (left->symbol == NoSymbol || right->symbol == NoSymbol)) {
    const Term& base = left->symbol == NoSymbol ? *right : *left;
    return Term{base.symbol, wrappingAdd(left->offset, right->offset), base.specifier};
  }
  if (binary && binary->getOpcode() == llvm::MCBinaryExpr::Sub) {
    const std::int64_t difference = wrappingAdd(left->offset, -static_cast<std::uint64_t>(right->offset));
    if (right->symbol == NoSymbol)
      return Term{left->symbol, difference, left->specifier};
    const SectionState* section = labelSections_.lookup(right->symbol);
    if (left->symbol == NoSymbol || !section || section != labelSections_.lookup(left->symbol))
      return std::nullopt;
    const std::uint64_t distance =
        std::uint64_t{program_.symbols[left->symbol].address} - program_.symbols[right->symbol].address;
    return Term{NoSymbol, wrappingAdd(difference, distance)};
  }
  if (binary && left->symbol == NoSymbol && right->symbol == NoSymbol)
    if (const std::optional<std::int64_t> value = fold(binary->getOpcode(), left->offset, right->offset))
      return Term{NoSymbol, *value};
  std::int64_t value = 0;
  return expression.evaluateAsAbsolute(value) ? std::optional(Term{NoSymbol, value}) : std::nullopt;
}

std::optional<std::int64_t> Recorder::evaluate(const llvm::MCExpr& expression) {
  const std::optional<Term> term = reduce(expression, 0);
  return term && term->symbol == NoSymbol ? std::optional(term->offset) : std::nullopt;
}

void Recorder::resolveLateValues() {
  for (const LateAssignment& late : lateAssignments_) {
    const std::optional<std::int64_t> value = evaluate(*late.expression);
    program_.symbols[late.symbol].assignments[late.assignment].value = value;
  }
  for (const LateOperand& late : lateOperands_) {
    const std::optional<Term> term = reduce(*late.expression, 0);
    if (term && term->symbol == NoSymbol && !late.isBranchTarget) {
      program_.hasLabelDistances = true;
      program_.operands[late.operand] = immediate(term->offset);
      continue;
    }
    const std::optional<Reference::Kind> kind = term ? kindOf(term->specifier) : std::nullopt;
    program_.operands[late.operand] = Operand::of(Operand::Kind::Symbolic, program_.references.size());
    program_.references.push_back(kind ? Reference{term->symbol, *kind, term->offset} : Reference{});
  }
}

} // namespace wavelens
