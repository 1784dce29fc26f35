// Hovers in IR and in MIR, which holds IR and points into it.
#include "features/figures_hover.h"
#include "features/hover_parts.h"
#include "features/ir_types.h"
#include "reference/glossary.h"
#include "reference/intrinsics.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens::hover {
namespace {

using syntax::Token;
using syntax::TokenKind;

std::string_view spelling(const Spot& spot) { return spot.index().slice(spot.token.whole()); }

std::string ofIntrinsic(const Spot& spot, const reference::Intrinsic& intrinsic) {
  return paragraphs(
      {heading(spot.text(), "intrinsic"), markdown::text(reference::describeIntrinsic(intrinsic.name)),
       excerpt(concat("declare ", intrinsic.result, " @", intrinsic.name, '(',
                      join(intrinsic.parameters, ", "), ')'),
               Language::Ir),
       intrinsic.overloads.empty() ? "" : markdown::text(concat(join(intrinsic.overloads, "; "), '.'))});
}

/// A quoted name may spell any byte as a backslash and two digits.
std::string unescaped(std::string_view name) {
  std::string text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::optional<std::int64_t> byte =
        name[at] == '\\' ? parseInteger(concat("0x", name.substr(at + 1, 2))) : std::nullopt;
    text += byte ? static_cast<char>(*byte) : name[at];
    at += byte ? 2 : 0;
  }
  return text;
}

std::string ofGlobal(const Spot& spot, const std::vector<Occurrence>& definitions) {
  if (const std::optional<reference::Intrinsic> intrinsic = reference::intrinsicNamed(spot.text()))
    return ofIntrinsic(spot, *intrinsic);
  if (definitions.empty())
    return {};
  const Token& definition = definitions.front().token;
  const bool isFunction = definition.has(syntax::IsFunction);
  const std::string figures =
      figuresOfFunction(spot.subject, unescaped(spot.text()), isFunction && definition.defines());
  const std::string quote =
      spot.token.defines() && !figures.empty() ? "" : quoteDefinition(spot.subject, definitions.front());
  if (!figures.empty() && !spot.subject.isUpdating())
    return sections({figures, quote});
  return paragraphs({heading(spelling(spot), isFunction ? "function" : "global"), quote, figures});
}

std::string ofRegisterClass(std::string_view name) {
  const reference::RegisterClass* registers = reference::registerClassNamed(name);
  if (!registers)
    return isOneOf(name, {"sgpr", "vgpr", "agpr", "vcc"})
               ? entry(name, "register bank",
                       "The kind of register that GlobalISel has chosen; the class follows at selection.")
               : "";
  if (registers->bits == 1)
    return entry(name, "register class", "A lane mask: one bit for each lane, in SGPRs.");
  return paragraphs(
      {heading(name, "register class"),
       concat(registers->bits, " bits in ", registers->files, ". ", counted(registers->size, "choice"),
              registers->size == 0
                  ? ""
                  : concat(", starting with ", markdown::code(concat('$', registers->first))),
              '.')});
}

std::string ofSubRegister(std::string_view name) {
  std::optional<std::int64_t> first;
  std::int64_t size = 0;
  for (const std::string_view part : reference::wordsOf(name, '_')) {
    const std::optional<std::int64_t> word =
        part.starts_with("sub") ? parseInteger(part.substr(3)) : std::nullopt;
    if (word && *word >= 0 && *word < 32) {
      first = first.value_or(*word * 32);
      size += 32;
    } else if (part == "lo16" || part == "hi16") {
      first = first.value_or(0) + (part == "hi16" ? 16 : 0);
      size = 16;
    } else {
      return {};
    }
  }
  return first ? entry(name, "sub-register",
                       concat("Bits ", *first, " to ", *first + size - 1, " of the register."))
               : "";
}

/// The class follows the register at some mention, or its `id` in `registers`.
std::string ofVirtualRegister(const Spot& spot, const Name& name,
                              const std::vector<Occurrence>& definitions) {
  constexpr std::size_t MostShown = 4;
  const std::vector<Occurrence> all = occurrencesIn(spot.subject.unit(), name);
  std::string registerClass;
  for (std::size_t at = 0; at < std::min(all.size(), MostShown) && registerClass.empty(); ++at) {
    const syntax::Line line = spot.index().lineAt(all[at].token.range.begin);
    const auto next = std::find_if(line.tokens.begin(), line.tokens.end(), [&](const Token& token) {
      return token.range.begin > all[at].token.range.begin &&
             (token.kind == TokenKind::RegisterClass || token.kind == TokenKind::VirtualRegister);
    });
    if (next != line.tokens.end() && next->kind == TokenKind::RegisterClass)
      registerClass = spot.index().text(*next);
  }
  std::string lines;
  for (std::size_t at = 0; at < std::min(definitions.size(), MostShown); ++at)
    lines += concat(spot.index().slice(spot.index().lineAt(definitions[at].token.range.begin).range), '\n');
  return sections(
      {paragraphs({heading(concat('%', name.text), "virtual register"), excerpt(lines, Language::Mir),
                   definitions.size() > MostShown
                       ? concat("And ", definitions.size() - MostShown, " more definitions.")
                       : ""}),
       ofRegisterClass(registerClass)});
}

/// The keys that follow an object's `id`, up to the next object.
std::string ofStackObject(const Spot& spot, const Token& id) {
  constexpr Offset LongestEntry = 1024;
  const syntax::Index& index = spot.index();
  std::map<std::string_view, std::string_view> fields;
  bool isDone = false;
  index.forEachLine({id.range.begin, id.range.begin + LongestEntry}, [&](const syntax::Line& line) {
    std::string_view key;
    for (const Token& token : line.tokens) {
      if (token.range.begin <= id.range.begin)
        continue;
      isDone |=
          index.text(token) == "}" || (token.kind == TokenKind::Key &&
                                       (index.text(token) == "id" || token.range.begin == line.range.begin));
      if (token.kind == TokenKind::Key)
        key = index.text(token);
      else if (!isDone && token.kind != TokenKind::Punctuation)
        fields.emplace(key, token.kind == TokenKind::Value ? index.text(token) : index.slice(token.whole()));
    }
  });
  std::string facts;
  for (const auto& [key, label] : {std::pair("name", "Stands for"),
                                   {"type", "Type"},
                                   {"size", "Bytes for each lane"},
                                   {"alignment", "Alignment"},
                                   {"offset", "Offset"},
                                   {"stack-id", "Stack"},
                                   {"callee-saved-register", "Saves"}})
    if (const auto found = fields.find(key); found != fields.end() && found->second != "default")
      facts += concat("- ", label, ": ", markdown::code(found->second), '\n');
  const bool isFixed = id.kind == TokenKind::FixedStackObject;
  return paragraphs(
      {heading(concat(isFixed ? "%fixed-stack." : "%stack.", spot.text()), "stack object"), facts});
}

std::string ofValue(const Spot& spot, const Occurrence& definition) {
  const syntax::Line line = spot.index().lineAt(definition.token.range.begin);
  if (definition.token.kind == TokenKind::Block)
    return paragraphs(
        {heading(concat('%', spot.text()), "block"), quoteDefinition(spot.subject, definition)});
  const std::string type = typeOfValue(spot.index(), line, definition.token);
  const std::size_t open = type.find("addrspace(");
  const std::string_view space =
      !type.starts_with("ptr") ? ""
      : open == std::string::npos
          ? "0"
          : std::string_view(type).substr(type.find('(') + 1, type.size() - type.find('(') - 2);
  return paragraphs(
      {concat(heading(concat('%', spot.text()), definition.token.has(syntax::IsArgument) ? "argument" : ""),
              type.empty() ? "" : concat(" · ", markdown::code(type.substr(0, 400)))),
       markdown::text(reference::AddressSpaces.meaningOf(space)), quoteDefinition(spot.subject, definition)});
}

std::string ofName(const Spot& spot, const Name& name) {
  const std::vector<Occurrence> definitions = definitionsOf(spot.subject, name);
  if (name.space == TokenKind::Global)
    return ofGlobal(spot, definitions);
  if (name.space == TokenKind::VirtualRegister)
    return ofVirtualRegister(spot, name, definitions);
  if (definitions.empty())
    return {};
  switch (name.space) {
  case TokenKind::Value:
    return ofValue(spot, definitions.front());
  case TokenKind::StackObject:
  case TokenKind::FixedStackObject:
    return ofStackObject(spot, definitions.front().token);
  default:
    return quoteDefinition(spot.subject, definitions.front());
  }
}

/// On `addrspace`, or on its number.
std::string ofAddressSpace(const Spot& spot) {
  const syntax::Tokens tokens = spot.line.tokens;
  const std::size_t at = &spot.token - tokens.data();
  for (std::size_t word = at - std::min<std::size_t>(at, 2); word <= at; ++word) {
    // MIR's memory operands leave the brackets out.
    const std::size_t number =
        word + (word + 1 < tokens.size() && tokens[word + 1].kind == TokenKind::Punctuation ? 2 : 1);
    if (spot.index().text(tokens[word]) == "addrspace" && number < tokens.size() && at <= number)
      return entry(concat("addrspace(", spot.index().text(tokens[number]), ')'), "address space",
                   reference::AddressSpaces.meaningOf(spot.index().text(tokens[number])));
  }
  return {};
}

std::string ofKeyword(const Spot& spot, bool isMachine) {
  const std::string_view word = spot.text();
  for (const std::string& found :
       {ofAddressSpace(spot), entry(word, "", isMachine ? reference::MirFlags.meaningOf(word) : ""),
        entry(word, "calling convention", reference::CallingConventions.meaningOf(word))})
    if (!found.empty())
      return found;
  return entry(word, "", reference::IrKeywords.meaningOf(word));
}

std::string ofKey(const Spot& spot) {
  const reference::Glossary* keys =
      reference::mirKeysUnder(syntax::parentKeyAt(spot.index(), spot.line, spot.token.range.begin));
  return sections(
      {entry(spot.text(), "", keys ? keys->meaningOf(spot.text()) : ""),
       spot.subject.current() ? declaredFigures(*spot.subject.current(), spot.token.range.begin) : ""});
}

/// The value of an attribute takes the meaning of its name.
std::string ofAttribute(const Spot& spot) {
  const std::size_t at = &spot.token - spot.line.tokens.data();
  const Token& name = spot.token.kind == TokenKind::String && at >= 2 ? spot.line.tokens[at - 2] : spot.token;
  return entry(spot.index().text(name), "attribute",
               reference::IrAttributes.meaningOf(spot.index().text(name)));
}

} // namespace

std::string inIrOrMir(const Spot& spot) {
  if (const std::optional<Name> name = nameOf(spot.subject, spot.line, spot.token))
    return ofName(spot, *name);
  const bool isMachine =
      spot.subject.language() == Language::Mir && spot.line.state.mode != syntax::LexState::Mode::EmbeddedIr;
  switch (spot.token.kind) {
  case TokenKind::Opcode:
    return isMachine ? ofMachineOpcode(spot)
                     : entry(spot.text(), "instruction", reference::IrInstructions.meaningOf(spot.text()));
  case TokenKind::Register: {
    const AssembledLines lines(spot.subject, spot.line.range);
    const std::vector<RegisterOperand> operands = lines.registersOn(spot.line);
    return ofRegister(spot, lines, *operandAt(operands, spot.token.range.end));
  }
  case TokenKind::RegisterClass:
    return ofRegisterClass(spot.text());
  case TokenKind::SubRegister:
    return ofSubRegister(spot.text());
  case TokenKind::Key:
    return ofKey(spot);
  case TokenKind::Attribute:
  case TokenKind::String:
    return ofAttribute(spot);
  case TokenKind::BuiltinType:
    return entry(spot.text(), "type", reference::IrTypes.meaningOf(spot.text()));
  case TokenKind::Number:
    return sections(
        {ofAddressSpace(spot), isMachine && syntax::operationAt(spot.line) ? ofPackedValue(spot) : ""});
  case TokenKind::Keyword:
  case TokenKind::FunctionStart:
    return ofKeyword(spot, isMachine);
  default:
    return {};
  }
}

} // namespace wavelens::hover
