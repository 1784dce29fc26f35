#include "backend/assembly/known_statements.h"

#include "backend/assembly/statement_edges.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens {
namespace {

/// About 8 MiB. After so many we start again with none.
constexpr std::size_t MostKnown = 1 << 15;

} // namespace

void KnownStatements::begin(std::string_view statement) {
  const Known* known = byText_.lookup(statement);
  const bool holds = known && known->changes >= (known->usesVariables ? changes_ : lastChangeForAll_);
  repeated_ = holds ? known : nullptr;
  // LLVM does not tell us of the term between the bars of an absolute value.
  parsed_ = holds || contains(statement, "|") ? std::string_view{} : statement;
  usesVariables_ = false;
}

void KnownStatements::noteTerm(std::string_view text, bool isConstant) {
  if (parsed_.empty() || parseInteger(text))
    return;
  // LLVM changes its own symbols, which start with a dot, without an assignment.
  if (isConstant && identifierAt(text) == text && !text.starts_with('.'))
    usesVariables_ = true;
  else
    parsed_ = {};
}

void KnownStatements::end(const llvm::MCInst& instruction, std::string_view encoding) {
  repeated_ = nullptr;
  const std::string_view statement = std::exchange(parsed_, {});
  if (statement.empty() || llvm::any_of(instruction, std::mem_fn(&llvm::MCOperand::isExpr)))
    return;
  if (known_.size() == MostKnown) {
    byText_.clear();
    known_.clear();
  }
  Known*& known = byText_[statement];
  if (!known)
    known = &known_.emplace_back();
  *known = {instruction, llvm::StringRef(encoding), changes_, usesVariables_};
}

// Parsing a register raises `.amdgcn.next_free_vgpr` and its kin, so a repeat is parsed after they are reset.
void KnownStatements::noteAssignment(std::string_view symbol) {
  ++changes_;
  if (startsWithAny(symbol, {".amdgcn.", ".kernel."}))
    lastChangeForAll_ = changes_;
}

// These may reset the counts of registers too, or set the code object version.
void KnownStatements::noteDirective(std::string_view directive) {
  if (directive.starts_with(".amd"))
    lastChangeForAll_ = ++changes_;
}

} // namespace wavelens
