// Completions in assembly: what starts a statement, what its operands may be, metadata keys and paths.
#include "features/completion_list.h"
#include "features/macros.h"
#include "reference/descriptions.h"
#include "reference/forms.h"
#include "reference/mnemonics.h"
#include "reference/packed.h"
#include "reference/settings.h"
#include "syntax/scanner.h"
#include "syntax/statement.h"
#include "text/strings.h"

#include <filesystem>

namespace wavelens {
namespace {

using Kind = CompletionItem::Kind;
using Mode = syntax::LexState::Mode;
using syntax::Token;
using syntax::TokenKind;

constexpr Range Everywhere{0, ~0U};

/// The names that may follow a modifier's key.
constexpr reference::Term ModifierValues[]{
    {"dst_sel: src0_sel: src1_sel:", "BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1 DWORD"},
    {"dst_unused:", "UNUSED_PAD UNUSED_SEXT UNUSED_PRESERVE"},
    {"scope:", "SCOPE_CU SCOPE_SE SCOPE_DEV SCOPE_SYS"},
    {"th:", "TH_LOAD_RT TH_LOAD_NT TH_LOAD_HT TH_LOAD_LU TH_STORE_RT TH_STORE_NT TH_STORE_HT "
            "TH_ATOMIC_RETURN TH_ATOMIC_NT"},
    {"dim:", "SQ_RSRC_IMG_1D SQ_RSRC_IMG_2D SQ_RSRC_IMG_3D SQ_RSRC_IMG_CUBE SQ_RSRC_IMG_1D_ARRAY "
             "SQ_RSRC_IMG_2D_ARRAY SQ_RSRC_IMG_2D_MSAA SQ_RSRC_IMG_2D_MSAA_ARRAY"},
    {"instid0( instid1(", "NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 "
                          "TRANS32_DEP_3 FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3"},
    {"instskip(", "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4"},
    {"gpr_idx(", "SRC0 SRC1 SRC2 DST"}};

void addSettings(CompletionList& list, const std::vector<reference::SettingFacts>& settings,
                 std::string_view after) {
  for (const reference::SettingFacts& facts : settings)
    if (CompletionItem* item =
            facts.onlyOn.empty() ? list.add(facts.name, Kind::Key, facts.meaning) : nullptr) {
      item->detail = concat(facts.range, facts.byDefault.empty() ? "; required" : "");
      if (const std::string_view rest = list.subject.file().slice({list.word().end, list.line.range.end});
          trimmed(rest).empty())
        item->insertion = concat(facts.name, after);
    }
}

void addSymbols(CompletionList& list) {
  const Subject& subject = list.subject;
  for (const syntax::IndexRef& index : subject.unit())
    list.addNames(*index, Everywhere, TokenKind::Symbol, "", Kind::Variable);
  // Those that macros define are known only to the assembler.
  if (subject.latest())
    for (const Symbol& symbol : subject.latest()->program().symbols)
      if (!symbol.assignments.empty() && !symbol.isTemporary)
        list.add(symbol.name, Kind::Variable);
  for (const auto& [name, value] : subject.options().defsyms)
    list.add(name, Kind::Variable);
  list.add(reference::PredefinedSymbols, Kind::Variable);
}

/// The labels of code, those of the function at the cursor first.
void addLabels(CompletionList& list) {
  const Subject& subject = list.subject;
  const auto addWithin = [&](const syntax::Index& index, Range range) {
    for (const Token& token : index.namesIn(range))
      if (token.kind == TokenKind::Symbol && token.has(syntax::IsLabel) &&
          !std::ranges::binary_search(index.structure().dataLabels, token.range.begin))
        list.add(index.slice(token.whole()), Kind::Label);
  };
  if (const syntax::Region* function = subject.index().structure().functionAt(list.word().begin))
    addWithin(subject.index(), function->range);
  for (const syntax::IndexRef& index : subject.unit())
    addWithin(*index, Everywhere);
  // Those that macros build are known only to the assembler.
  if (subject.latest())
    for (const Symbol& symbol : subject.latest()->program().symbols)
      if (symbol.isCode() && !symbol.isTemporary)
        list.add(symbol.name, Kind::Label);
}

void addMetadata(CompletionList& list) {
  // In `{ .a: 1, .b: 2 }` each entry starts anew.
  const std::string_view entry = list.before().substr(list.before().find_last_of("{,") + 1);
  if (contains(entry, ":")) {
    if (contains(entry, "symbol") ||
        (contains(entry, ".name") &&
         syntax::parentKeyAt(list.subject.index(), list.line, list.word().begin) != ".args"))
      addLabels(list);
    return;
  }
  const bool isPal = list.line.state.mode == Mode::PalMetadata;
  const std::string_view parent = syntax::parentKeyAt(list.subject.index(), list.line, list.word().begin);
  addSettings(
      list,
      reference::metadataKeysUnder(isPal ? reference::MetadataKind::Pal : reference::MetadataKind::Hsa,
                                   parent, list.subject.gpuOrDefault()),
      ": ");
  if (parent.empty())
    list.add(isPal ? ".end_amdgpu_pal_metadata" : ".end_amdgpu_metadata", Kind::Keyword);
}

void addPaths(CompletionList& list, const Token& path) {
  const std::string_view typed = list.subject.file().slice({path.range.begin, list.word().end});
  const std::string_view folder = typed.substr(0, typed.rfind('/') + 1);
  list.startWordAt(path.range.begin + folder.size());
  std::vector<std::string> roots = list.subject.options().includeDirs;
  roots.insert(roots.begin(), folderOf(list.subject.file().path()));
  std::set<std::pair<std::string, bool>> entries;
  std::error_code error;
  for (const std::string& root : roots)
    for (std::filesystem::directory_iterator entry(root.empty() ? "" : normalPath(folder, root), error), end;
         entry != end; entry.increment(error))
      if (entry->path() != list.subject.file().path())
        entries.emplace(entry->path().filename(), entry->is_directory(error));
  for (const auto& [name, isFolder] : entries)
    if (!name.starts_with('.') &&
        (isFolder || languageOfPath(name) == Language::Assembly || name.ends_with(".h")))
      list.add(isFolder ? name + '/' : name, isFolder ? Kind::Folder : Kind::File);
}

void addMacros(CompletionList& list) {
  for (const syntax::IndexRef& index : list.subject.unit())
    for (const syntax::Region& nest : index->structure().nests)
      if (CompletionItem* item = nest.kind == syntax::Region::Kind::Macro
                                     ? list.add(index->slice(nest.name), Kind::Macro)
                                     : nullptr)
        for (const Macro::Parameter& parameter : macroOf(index, nest).parameters)
          item->detail += concat(item->detail.empty() ? "" : ", ", parameter.text);
}

void addMnemonics(CompletionList& list) {
  const Gpu* gpu = list.subject.gpu();
  const table::GpuSet here = table::setOf(gpu);
  const auto add = [&](const std::string& spelt) {
    CompletionItem* item = list.add(spelt, Kind::Instruction);
    if (!item)
      return;
    item->documentation = reference::describeMnemonic(spelt, gpu);
    const std::vector<reference::InstructionForm> forms = reference::formsOf(spelt, gpu);
    for (std::size_t at = 0; !forms.empty() && at < forms.front().operands.size(); ++at)
      item->detail += concat(at == 0 ? "" : ", ", forms.front().operands[at].name);
  };
  const std::string typed = lowerCase(list.typed());
  for (const table::Mnemonic& mnemonic : table::Mnemonics)
    // The suffixes would multiply the list, so they come once the mnemonic itself is typed.
    for (std::size_t suffix = 0; suffix < (typed.starts_with(mnemonic.name) ? table::Suffixes.size() : 1);
         ++suffix)
      if ((mnemonic.gpus[suffix] & here) != 0)
        add(concat(mnemonic.name, table::Suffixes[suffix]));
}

void addOperations(CompletionList& list) {
  if (list.line.state.mode == Mode::Descriptor) {
    addSettings(list, reference::descriptorDirectives(list.subject.gpuOrDefault()), " ");
    list.add(".end_amdhsa_kernel", Kind::Keyword);
    return;
  }
  if (list.line.state.mode == Mode::KernelCode) {
    list.add(reference::KernelCodeKeys, Kind::Key);
    list.add(".end_amd_kernel_code_t", Kind::Keyword);
    return;
  }
  addSnippets(list);
  addMacros(list);
  if (!list.typed().starts_with('.'))
    addMnemonics(list);
  list.add(reference::Directives, Kind::Keyword);
}

void addParameters(CompletionList& list) {
  const syntax::IndexRef& index = list.subject.unit().front();
  const syntax::Structure& structure = index->structure();
  for (const syntax::Region* nest = structure.nestAt(list.word().begin); nest;
       nest = structure.parentOf(*nest))
    if (nest->kind == syntax::Region::Kind::Macro || nest->kind == syntax::Region::Kind::Repetition)
      for (const Macro::Parameter& parameter : macroOf(index, *nest).parameters)
        list.add(parameter.name, Kind::Variable);
}

void addRegisters(CompletionList& list) {
  const Gpu& gpu = list.subject.gpuOrDefault();
  for (const auto& [name, meaning] : reference::SpecialRegisters.terms()) {
    const bool isAbsent =
        (name == "null" && !gpu.isAtLeast(Generation::Gfx10)) ||
        (name.starts_with("flat_scratch") &&
         (!gpu.isAtLeast(Generation::Gfx7) || gpu.isAtLeast(Generation::Gfx10))) ||
        (name.starts_with("xnack") &&
         (!gpu.isAtLeast(Generation::Gfx8) || gpu.isAtLeast(Generation::Gfx10))) ||
        (contains(name, "lds_direct") && (gpu.isAtLeast(Generation::Gfx11) || gpu.unifiedVgprFile)) ||
        ((name.starts_with("src_shared") || name.starts_with("src_private")) &&
         !gpu.isAtLeast(Generation::Gfx9)) ||
        ((name.ends_with("vccz") || name.ends_with("execz")) && gpu.isAtLeast(Generation::Gfx11));
    if (!isAbsent)
      list.add(name, Kind::Register, meaning);
  }
  // Hundreds of numbered registers would bury the symbols, so they come once their letter is typed.
  const auto sgprs = parseInteger(reference::withLimitsOf(gpu, "{sgprs}")).value_or(0);
  for (const auto& [file, count] : {std::pair<std::string_view, std::int64_t>("v", 256),
                                    {"s", sgprs},
                                    {"a", gpu.hasAgprs ? AgprCount : 0},
                                    {"ttmp", !gpu.isAtLeast(Generation::Gfx9) ? 12 : 16}})
    for (std::int64_t number = 0;
         number < count && !list.typed().empty() && list.typed().front() == file.front(); ++number)
      list.add(concat(file, number), Kind::Register);
}

/// True if the word follows a key such as `scope:` that takes names of its own.
bool addModifierValues(CompletionList& list) {
  const std::string_view before = list.before();
  std::size_t begin = before.size() - !before.empty();
  while (begin > 0 && syntax::isWordChar(before[begin - 1]))
    --begin;
  const std::string_view key = before.substr(begin);
  const Gpu& gpu = list.subject.gpuOrDefault();
  const std::vector<std::string_view> values =
      key == "hwreg("     ? reference::hardwareRegisters(gpu)
      : key == "sendmsg(" ? reference::messages(gpu)
                          : reference::wordsOf(reference::Glossary(ModifierValues).meaningOf(key));
  for (const std::string_view value : values)
    list.add(value, Kind::Value);
  return !values.empty();
}

void addModifiers(CompletionList& list, const std::vector<reference::InstructionForm>& forms,
                  bool onlyPacked) {
  for (const reference::InstructionForm& form : forms)
    for (const std::string_view modifier : form.modifiers)
      if (!onlyPacked || (modifier.ends_with('(') && infoOf(form.opcode).is(Trait::Salu)))
        list.add(modifier, Kind::Key,
                 reference::Modifiers.meaningOf(modifier.substr(0, modifier.find_first_of(":("))));
}

/// Whether the word is a name of the user's choice: one that the statement defines, or announces before its
/// label is written.
bool takesNewName(const CompletionList& list, const Token& operation, const Token& previous) {
  const syntax::Index& index = list.subject.index();
  const std::string name = lowerCase(index.text(operation));
  if (name == ".macro")
    return !syntax::isPunctuation(index, previous, "=");
  if (isOneOf(name, {".globl", ".global", ".weak", ".protected", ".hidden", ".local", ".type", ".section",
                     ".pushsection"}))
    return true;
  if (isOneOf(name, {".set", ".equ", ".equiv", ".comm", ".lcomm", ".amdgpu_lds", ".amdgpu_hsa_kernel", ".irp",
                     ".irpc"}))
    return &previous == &operation;
  const Token* typed = list.typed().empty() ? nullptr : list.line.tokenAt(list.word().begin);
  return typed && ArgumentTracer(list.subject.unit()).fateOf(list.subject.unit().front(), *typed).isDefined;
}

void addOperands(CompletionList& list, const Token& operation) {
  const syntax::Index& index = list.subject.index();
  const std::string_view name = index.text(operation);
  if (addModifierValues(list))
    return;
  const std::vector<reference::InstructionForm> forms = reference::formsOf(name, list.subject.gpu());
  const Token* previous = syntax::tokenBefore(list.line, list.word().begin);
  if (takesNewName(list, operation, *previous))
    return;
  const bool isInsideOperand =
      previous->kind == TokenKind::Punctuation && !syntax::isPunctuation(index, *previous, ",])|&");
  const bool followsOperand =
      previous != &operation && !isInsideOperand && !syntax::isPunctuation(index, *previous, ",|&");
  if (!isInsideOperand)
    addModifiers(list, forms, !followsOperand);
  if (followsOperand && !forms.empty())
    return;
  if (const std::optional<Macro> macro =
          isInsideOperand ? std::nullopt : findMacro(list.subject.unit(), name))
    for (const Macro::Parameter& parameter : macro->parameters)
      list.add(concat(parameter.name, '='), Kind::Key);
  const std::vector<reference::OperandForm> none;
  const std::vector<reference::OperandForm>& operands = forms.empty() ? none : forms.front().operands;
  const bool isBranchTarget = !operands.empty() && operands.back().kind == "label" &&
                              (operands.size() == 1 || previous != &operation);
  if (name == ".purgem")
    return addMacros(list);
  if (!isInsideOperand && (isBranchTarget || name == ".amdhsa_kernel"))
    return addLabels(list);
  if (!isInsideOperand && !operation.has(syntax::IsDotted))
    addRegisters(list);
  addSymbols(list);
}

} // namespace

void completeAssembly(CompletionList& list) {
  const Offset cursor = list.word().end;
  for (const Token& token : list.line.tokens)
    if ((token.kind == TokenKind::IncludePath || (token.kind == TokenKind::String && token.lead > 0)) &&
        token.range.touches(cursor)) {
      if (token.kind == TokenKind::IncludePath)
        addPaths(list, token);
      return;
    }
  list.startWord(syntax::isSymbolChar);
  if (!list.typed().empty() && syntax::isDigit(list.typed().front()))
    return;
  const Mode mode = list.line.state.mode;
  const Token* previous = syntax::tokenBefore(list.line, list.word().begin);
  const Token* operation = syntax::operationAt(list.line, list.word().begin);
  const bool followsOperation = operation && operation->range.end <= list.word().begin;
  if (list.before().ends_with('\\'))
    addParameters(list);
  else if (mode == Mode::HsaMetadata || mode == Mode::PalMetadata)
    addMetadata(list);
  else if (!previous || list.subject.index().text(*previous) == "::" ||
           (!followsOperation && list.subject.index().text(*previous) == ":"))
    addOperations(list);
  else if (followsOperation)
    addOperands(list, *operation);
  else
    addSymbols(list);
}

} // namespace wavelens
