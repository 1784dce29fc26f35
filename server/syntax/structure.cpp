// Pairs up the indexed words that open and close something. What is left open runs to the end of the text.
#include "syntax/index.h"

#include "text/strings.h"

#include <unordered_set>

namespace wavelens::syntax {
namespace {

using Kind = Region::Kind;

std::optional<Kind> kindOpenedBy(std::string_view directive) {
  if (directive == ".macro")
    return Kind::Macro;
  if (isOneOf(directive, {".rept", ".rep", ".irp", ".irpc"}))
    return Kind::Repetition;
  if (isOneOf(directive, {".if", ".ifdef", ".ifndef", ".ifnotdef", ".ifb", ".ifnb", ".ifc", ".ifnc", ".ifeq",
                          ".ifne", ".ifeqs", ".ifnes", ".ifge", ".ifgt", ".ifle", ".iflt"}))
    return Kind::Conditional;
  if (isOneOf(directive, {".amdhsa_kernel", ".amd_kernel_code_t"}))
    return Kind::Descriptor;
  if (isOneOf(directive, {".amdgpu_metadata", ".amdgpu_pal_metadata", ".amd_amdgpu_hsa_metadata"}))
    return Kind::Metadata;
  return std::nullopt;
}

std::optional<Kind> kindClosedBy(std::string_view directive) {
  if (directive == ".endm" || directive == ".endmacro")
    return Kind::Macro;
  if (directive == ".endr")
    return Kind::Repetition;
  if (directive == ".endif")
    return Kind::Conditional;
  if (directive.starts_with(".end_amd"))
    return directive.ends_with("metadata") ? Kind::Metadata : Kind::Descriptor;
  return std::nullopt;
}

class AssemblyStructure {
public:
  explicit AssemblyStructure(const Index& index) : index_(index) {}

  Structure find() {
    const std::span<const Token> names = index_.names();
    for (const Token& token : names)
      if (token.has(IsFunction) || token.has(IsExported))
        functionNames_.insert(index_.text(token));
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Token& token = names[i];
      if (token.has(IsDotted))
        directive(token, i + 1 < names.size() ? &names[i + 1] : nullptr);
      else if (token.has(IsLabel) && openMacros_ == 0)
        label(token);
      else if (token.kind == TokenKind::Operation)
        extendFunction(token);
    }
    for (Region& function : structure_.functions)
      function.range.end = lineOf(function.range.end).end;
    for (const Region& nest : structure_.nests)
      if (nest.kind == Kind::Macro && !structure_.macroAt(nest.range.begin))
        structure_.macros.push_back(nest);
    return std::move(structure_);
  }

private:
  Range lineOf(Offset offset) const { return index_.file().lineRange(index_.file().lineOf(offset)); }

  void extendFunction(const Token& token) {
    if (inCode_ && openMacros_ == 0 && !structure_.functions.empty())
      structure_.functions.back().range.end = token.range.end;
  }

  void label(const Token& token) {
    if (!inCode_) {
      structure_.dataLabels.push_back(token.range.begin);
      return;
    }
    const std::string_view name = index_.text(token);
    const bool isFirstOfUntyped =
        functionNames_.empty() && structure_.functions.empty() && !name.starts_with(".L");
    if (token.kind == TokenKind::Symbol && (isFirstOfUntyped || functionNames_.contains(name)))
      startFunction(token);
    else
      extendFunction(token);
  }

  void startFunction(const Token& token) {
    std::vector<Region>& functions = structure_.functions;
    // Two names on one line are one function.
    if (functions.empty() || lineOf(functions.back().range.end).end < token.range.begin)
      functions.push_back({Kind::Function, token.whole(), token.range});
  }

  void directive(const Token& token, const Token* next) {
    // A file may be made of these, and a hover after an edit waits for this pass.
    if (const std::string_view text = index_.text(token);
        text == ".set" || text == ".long" || text == ".byte") {
      if (text != ".set")
        extendFunction(token);
      return;
    }
    const std::string name = lowerCase(index_.text(token));
    if (next && next->range.begin > lineOf(token.range.begin).end)
      next = nullptr;
    if (const std::optional<Kind> opened = kindOpenedBy(name))
      open(*opened, token, next);
    else if (const std::optional<Kind> closed = kindClosedBy(name))
      close(*closed, token.range.end);
    else if (name == ".else" || name == ".elseif")
      nextBranch(token);
    else if (name == ".include" && next && next->kind == TokenKind::IncludePath)
      structure_.includes.push_back(*next);
    else if (name == ".altmacro")
      structure_.hasAltMacro = true;
    else if (openMacros_ == 0)
      section(name, token);
  }

  void section(std::string_view name, const Token& token) {
    if (isOneOf(name, {".text", ".hsatext", ".popsection", ".previous"}))
      inCode_ = true;
    else if (isOneOf(name, {".data", ".rodata", ".bss"}))
      inCode_ = false;
    else if (name == ".section" || name == ".pushsection") {
      const std::string_view rest = index_.slice({token.range.end, lineOf(token.range.end).end});
      inCode_ = contains(rest, "text") || contains(rest, "\"ax");
    }
  }

  void open(Kind kind, const Token& token, const Token* next) {
    const bool isNamed = next && (next->kind == TokenKind::Macro || next->has(IsFunction));
    const auto end = static_cast<Offset>(index_.file().text().size());
    structure_.nests.push_back({kind,
                                {token.range.begin, end},
                                isNamed ? next->range : token.range,
                                stack_.empty() ? Region::NoParent : stack_.back()});
    stack_.push_back(structure_.nests.size() - 1);
    openMacros_ += kind == Kind::Macro;
  }

  bool isInnermost(Kind kind) const {
    return !stack_.empty() && structure_.nests[stack_.back()].kind == kind;
  }

  void close(Kind kind, Offset end) {
    // A macro's end closes whatever is open in its body.
    for (bool done = kind == Kind::Macro ? openMacros_ == 0 : !isInnermost(kind); !done; stack_.pop_back()) {
      done = isInnermost(kind);
      structure_.nests[stack_.back()].range.end = end;
      openMacros_ -= isInnermost(Kind::Macro);
    }
  }

  void nextBranch(const Token& token) {
    if (!isInnermost(Kind::Conditional))
      return;
    close(Kind::Conditional, token.range.begin);
    open(Kind::Conditional, token, nullptr);
  }

  const Index& index_;
  Structure structure_;
  std::unordered_set<std::string_view> functionNames_;
  std::vector<std::uint32_t> stack_;
  unsigned openMacros_ = 0;
  bool inCode_ = true;
};

Structure functionsOfIrAndMir(const Index& index) {
  Structure structure;
  std::optional<Region> open;
  const auto close = [&](Offset end) {
    if (open && open->name.size() > 0)
      structure.functions.push_back({open->kind, {open->range.begin, end}, open->name});
    open.reset();
  };
  for (const Token& token : index.names()) {
    if (token.kind == TokenKind::FunctionStart) {
      const Offset line = index.file().lineRange(index.file().lineOf(token.range.begin)).begin;
      close(line - (line > 0));
      open = Region{Kind::Function, token.range};
    } else if (token.kind == TokenKind::FunctionEnd) {
      close(token.range.end);
    } else if (token.has(IsFunction) && token.defines()) {
      // The first document of a YAML file needs no `---`.
      if (!open)
        open = Region{Kind::Function, index.file().lineRange(index.file().lineOf(token.range.begin))};
      open->name = token.range;
      open->kind = token.has(IsInYaml) ? Kind::MachineFunction : Kind::Function;
    }
  }
  close(index.file().text().size());
  return structure;
}

} // namespace

Structure findStructure(const Index& index) {
  return index.language() == Language::Assembly ? AssemblyStructure(index).find()
                                                : functionsOfIrAndMir(index);
}

} // namespace wavelens::syntax
