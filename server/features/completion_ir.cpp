// Completions in IR and in MIR.
#include "features/completion_list.h"
#include "features/ir_types.h"
#include "reference/descriptions.h"
#include "reference/forms.h"
#include "reference/intrinsics.h"
#include "syntax/scanner.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Kind = CompletionItem::Kind;
using syntax::Token;
using syntax::TokenKind;

constexpr Range Everywhere{0, ~0U};
constexpr unsigned WidestRegister = 32;

/// Takes a sigil just before the word into it, and gives the sigil.
char takeSigil(CompletionList& list, std::string_view sigils) {
  if (list.before().empty() || !contains(sigils, list.before().substr(list.before().size() - 1)))
    return '\0';
  list.startWordAt(list.word().begin - 1);
  return list.typed().front();
}

void addGlobals(CompletionList& list) {
  const syntax::Index& index = list.subject.index();
  for (const Token& token : index.names()) {
    if (token.kind != TokenKind::Global || token.use == syntax::Use::Reference ||
        token.has(syntax::IsInYaml) || token.whole().touches(list.word().end))
      continue;
    const bool isFunction = token.has(syntax::IsFunction);
    if (CompletionItem* item =
            list.add(index.slice(token.whole()), isFunction ? Kind::Function : Kind::Variable);
        item && isFunction) {
      const Prototype prototype = prototypeOf(index, token);
      item->detail = concat(prototype.result, " (", join(prototype.parameters, ", "), ')');
      item->documentation = reference::describeIntrinsic(index.text(token));
    }
  }
  for (const reference::Intrinsic& intrinsic : reference::intrinsics())
    if (CompletionItem* item = list.add(concat('@', intrinsic.name), Kind::Function)) {
      item->detail = concat(intrinsic.result, " (", join(intrinsic.parameters, ", "), ')');
      item->documentation = reference::describeIntrinsic(intrinsic.name);
    }
}

void addLocals(CompletionList& list) {
  const syntax::Index& index = list.subject.index();
  const Token* previous = syntax::tokenBefore(list.line, list.word().begin);
  const bool wantsBlock = previous && index.text(*previous) == "label";
  if (const syntax::Region* function = index.structure().functionAt(list.word().begin)) {
    if (!wantsBlock)
      list.addNames(index, function->range, TokenKind::Value, "%", Kind::Variable);
    list.addNames(index, function->range, TokenKind::Block, "%", Kind::Label);
  }
  if (!wantsBlock)
    list.addNames(index, Everywhere, TokenKind::Type, "%", Kind::Type);
}

void addIrWords(CompletionList& list) {
  const syntax::Index& index = list.subject.index();
  const Token* previous = syntax::tokenBefore(list.line, list.word().begin);
  const std::string_view last = previous ? index.text(*previous) : "";
  const bool isInBody = list.line.state.part == syntax::LexState::Part::Body;
  if (list.before().ends_with("addrspace(")) {
    list.add(reference::AddressSpaces, Kind::Value);
  } else if (isInBody && (!previous || last == "=")) {
    list.add(reference::IrInstructions, Kind::Instruction);
    list.add("tail", Kind::Keyword);
  } else if (!previous) {
    if (list.subject.language() == Language::Ir)
      addSnippets(list);
    for (const std::string_view word : {"define", "declare", "attributes"})
      list.add(word, Kind::Keyword, reference::IrKeywords.meaningOf(word));
  } else if (list.typed().empty() || !syntax::isDigit(list.typed().front())) {
    if (!contains(list.before(), "@") && (contains(list.before(), "call") || !isInBody))
      list.add(reference::CallingConventions, Kind::Keyword);
    if (last == "tail" || last == "musttail")
      list.add("call", Kind::Instruction);
    list.add(reference::IrTypes, Kind::Type);
    list.add(reference::IrKeywords, Kind::Keyword);
  }
}

void addMachineOpcodes(CompletionList& list) {
  for (const auto& [name, opcode] : reference::machineOpcodes())
    if (CompletionItem* item = list.add(name, Kind::Instruction)) {
      item->documentation = reference::describeMachineOpcode(name);
      for (const reference::OperandForm& operand : reference::machineOperands(opcode, list.subject.gpu()))
        item->detail += concat(item->detail.empty() ? "" : ", ", operand.name);
    }
}

void addRegisterClasses(CompletionList& list) {
  for (const reference::RegisterClass& registers : reference::registerClasses())
    if (CompletionItem* item = list.add(registers.name, Kind::Type))
      item->detail = concat(registers.bits, "-bit ", registers.files);
}

/// How many 32-bit parts a virtual register has, if some mention gives its class.
unsigned wordsOfRegister(const CompletionList& list, std::string_view name) {
  const syntax::Index& index = list.subject.index();
  const syntax::Region* function = index.structure().functionAt(list.word().begin);
  for (const Token& token : function ? index.find(name, function->range) : std::vector<Token>()) {
    const std::string_view rest = index.slice({token.range.end, token.range.end + 64});
    const std::size_t colon = rest.find(':');
    if (token.kind != TokenKind::VirtualRegister || token.use == syntax::Use::Reference ||
        colon == std::string_view::npos)
      continue;
    const std::string_view after = trimmed(rest.substr(colon + 1));
    if (const reference::RegisterClass* registers = reference::registerClassNamed(after.substr(
            0, std::find_if_not(after.begin(), after.end(), syntax::isWordChar) - after.begin())))
      return registers->bits / 32;
  }
  return WidestRegister;
}

void addSubRegisters(CompletionList& list, unsigned words) {
  for (const unsigned size : {1, 2, 3, 4, 5, 6, 8, 16})
    for (unsigned first = 0; size < words && first + size <= words; ++first) {
      std::string name = concat("sub", first);
      for (unsigned part = 1; part < size; ++part)
        name += concat("_sub", first + part);
      list.add(name, Kind::Value);
    }
  list.add("lo16", Kind::Value);
  list.add("hi16", Kind::Value);
}

void addPhysicalRegisters(CompletionList& list) {
  for (const std::string_view name :
       {"exec", "exec_lo", "vcc", "vcc_lo", "scc", "m0", "mode", "flat_scr", "noreg"})
    list.add(concat('$', name), Kind::Register, reference::SpecialRegisters.meaningOf(name));
  for (const auto& [file, count] : {std::pair("$sgpr", SgprCount),
                                    {"$vgpr", 256U},
                                    {"$agpr", list.subject.gpuOrDefault().hasAgprs ? AgprCount : 0}})
    for (unsigned number = 0; number < count; ++number)
      list.add(concat(file, number), Kind::Register);
}

void addMachineNames(CompletionList& list) {
  const syntax::Index& index = list.subject.index();
  const syntax::Region* function = index.structure().functionAt(list.word().begin);
  if (!function)
    return;
  list.addNames(index, function->range, TokenKind::VirtualRegister, "%", Kind::Variable);
  list.addNames(index, function->range, TokenKind::MachineBlock, "%bb.", Kind::Label);
  list.addNames(index, function->range, TokenKind::StackObject, "%stack.", Kind::Variable);
  list.addNames(index, function->range, TokenKind::FixedStackObject, "%fixed-stack.", Kind::Variable);
  for (const syntax::Region& other : index.structure().functions)
    if (&other != function && index.slice(other.name) == index.slice(function->name)) {
      list.addNames(index, other.range, TokenKind::Value, "%ir.", Kind::Variable);
      list.addNames(index, other.range, TokenKind::Block, "%ir-block.", Kind::Label);
    }
}

void addMirKeys(CompletionList& list) {
  const std::string_view entry = list.before().substr(list.before().find_last_of("{,") + 1);
  if (trimmed(entry).ends_with("class:"))
    addRegisterClasses(list);
  if (contains(entry, ":"))
    return;
  if (list.before().empty() && !list.subject.index().structure().functionAt(list.word().begin))
    addSnippets(list);
  if (const reference::Glossary* keys =
          reference::mirKeysUnder(syntax::parentKeyAt(list.subject.index(), list.line, list.word().begin)))
    list.add(*keys, Kind::Key);
}

} // namespace

void completeIr(CompletionList& list) {
  list.startWord(syntax::isIrNameChar);
  const syntax::Index& index = list.subject.index();
  for (const Token& token : list.line.tokens)
    if ((token.kind == TokenKind::Attribute || token.kind == TokenKind::String) &&
        token.range.touches(list.word().end)) {
      if (token.kind == TokenKind::Attribute)
        list.add(reference::IrAttributes, Kind::Key);
      else if (list.before().ends_with("\"target-cpu\"=\""))
        for (const std::string& gpu : Gpu::names())
          list.add(gpu, Kind::Value);
      return;
    }
  const char sigil = takeSigil(list, "%@#!");
  // A name that starts a line is being defined, though its `=` is still to come.
  if (sigil != '\0' && trimmed(list.before()).empty())
    return;
  switch (sigil) {
  case '%':
    addLocals(list);
    break;
  case '@':
    addGlobals(list);
    break;
  case '#':
    list.addNames(index, Everywhere, TokenKind::AttributeGroup, "#", Kind::Value);
    break;
  case '!':
    list.addNames(index, Everywhere, TokenKind::Metadata, "!", Kind::Value);
    break;
  default:
    addIrWords(list);
  }
}

void completeMir(CompletionList& list) {
  list.startWord([](char c) { return syntax::isIrNameChar(c) && c != '$'; });
  const char sigil = takeSigil(list, "%@$");
  const std::string_view typed = list.typed();
  const std::size_t dot = typed.find('.');
  const Token* previous = syntax::tokenBefore(list.line, list.word().begin);
  const Token* opcode = syntax::operationAt(list.line);
  if (sigil == '%' && dot != std::string_view::npos &&
      !startsWithAny(typed, {"%bb.", "%stack.", "%fixed-stack.", "%ir.", "%ir-block."})) {
    list.startWordAt(list.word().begin + dot + 1);
    addSubRegisters(list, wordsOfRegister(list, typed.substr(1, dot - 1)));
  } else if (sigil == '%') {
    addMachineNames(list);
  } else if (sigil == '$') {
    addPhysicalRegisters(list);
  } else if (sigil == '@') {
    list.addNames(list.subject.index(), Everywhere, TokenKind::Global, "@", Kind::Variable);
  } else if (list.line.state.mode != syntax::LexState::Mode::MachineBody || list.before().empty()) {
    addMirKeys(list);
  } else if (list.before().ends_with(':') && previous && !contains(list.before(), "::") &&
             contains(list.before(), "%")) {
    addRegisterClasses(list);
  } else {
    if (!opcode || opcode->range.end >= list.word().begin)
      addMachineOpcodes(list);
    list.add(reference::MirFlags, Kind::Keyword);
  }
}

} // namespace wavelens
