#include "features/signature_help.h"

#include "features/ir_types.h"
#include "features/macros.h"
#include "features/names.h"
#include "features/register_operands.h"
#include "reference/descriptions.h"
#include "reference/forms.h"
#include "reference/intrinsics.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using syntax::Separators;
using syntax::Token;
using syntax::TokenKind;

void addParameter(Signature& signature, std::string_view separator, std::string_view text,
                  std::string documentation = {}) {
  signature.label += separator;
  const auto begin = static_cast<Offset>(signature.label.size());
  signature.label += text;
  signature.parameters.push_back(
      {{begin, static_cast<Offset>(signature.label.size())}, std::move(documentation)});
}

std::string describe(const reference::OperandForm& operand) {
  return concat(operand.kind, operand.usage.written && !operand.kind.empty() ? ", written" : "",
                operand.usage.tied ? ", tied to the result" : "");
}

Signature signatureOf(const reference::InstructionForm& form, const Gpu* gpu) {
  Signature signature{form.mnemonic, reference::describeMnemonic(form.mnemonic, gpu)};
  for (const reference::OperandForm& operand : form.operands)
    addParameter(signature, signature.parameters.empty() ? " " : ", ", operand.name, describe(operand));
  if (!form.modifiers.empty())
    addParameter(signature, " ", "[modifiers]", join({form.modifiers.begin(), form.modifiers.end()}, " "));
  return signature;
}

std::optional<SignatureHelp> ofInstruction(const Subject& subject, const syntax::Line& line,
                                           const Token& operation, Offset offset) {
  const syntax::Index& index = subject.index();
  const syntax::Tokens tokens = syntax::tokensAfter(index, line, operation);
  const std::vector<InstructionId> ids = AssembledLines(subject, line.range).instructionsOn(line.range);
  const std::size_t written = syntax::splitArguments(index, tokens, Separators::Commas).size();
  SignatureHelp help{{}, 0, syntax::argumentAt(index, tokens, Separators::CommasAndBlanks, offset)};
  // The best is the form that was assembled, then the first with room for all that is typed.
  int bestFit = -1;
  for (const reference::InstructionForm& form : reference::formsOf(index.text(operation), subject.gpu())) {
    Signature signature = signatureOf(form, subject.gpu());
    auto same = std::find_if(help.signatures.begin(), help.signatures.end(),
                             [&](const Signature& other) { return other.label == signature.label; });
    const bool isAssembled =
        !ids.empty() && subject.latest()->program().instructions[ids.front()].opcode == form.opcode;
    if (same == help.signatures.end())
      same = help.signatures.insert(same, std::move(signature));
    else if (isAssembled)
      *same = std::move(signature);
    if (const int fit = isAssembled ? 2 : form.operands.size() >= written ? 1 : 0; fit > bestFit) {
      bestFit = fit;
      help.activeSignature = same - help.signatures.begin();
    }
  }
  if (help.signatures.empty() || help.signatures[help.activeSignature].parameters.empty())
    return std::nullopt;
  // However many modifiers follow, they are the last parameter.
  if (const Signature& active = help.signatures[help.activeSignature]; active.label.ends_with("[modifiers]"))
    help.activeParameter = std::min(help.activeParameter, active.parameters.size() - 1);
  return help;
}

SignatureHelp ofMacro(const Subject& subject, const syntax::Line& line, const Token& call, const Macro& macro,
                      Offset offset) {
  const syntax::Index& index = subject.index();
  Signature signature{std::string(index.text(call))};
  for (const Macro::Parameter& parameter : macro.parameters)
    addParameter(signature, signature.parameters.empty() ? " " : ", ", parameter.text);
  const syntax::Tokens tokens = syntax::tokensAfter(index, line, call);
  const std::vector<syntax::Tokens> arguments =
      syntax::splitArguments(index, tokens, Separators::CommasAndBlanks);
  const std::size_t position = syntax::argumentAt(index, tokens, Separators::CommasAndBlanks, offset);
  const Macro::Parameter* active = macro.parameterFor(
      index, position < arguments.size() ? arguments[position] : syntax::Tokens(), position);
  return {{signature},
          0,
          active ? static_cast<std::size_t>(active - macro.parameters.data()) : macro.parameters.size()};
}

std::optional<SignatureHelp> ofMachineOpcode(const Subject& subject, const syntax::Line& line,
                                             const Token& token, Offset offset) {
  const syntax::Index& index = subject.index();
  const std::optional<Opcode> opcode = opcodeNamed(index.text(token));
  if (!opcode)
    return std::nullopt;
  const std::vector<reference::OperandForm> operands = reference::machineOperands(*opcode, subject.gpu());
  const std::size_t results = reference::resultCount(*opcode);
  Signature signature{"", reference::describeMachineOpcode(index.text(token))};
  for (std::size_t at = 0; at < results; ++at)
    addParameter(signature, at == 0 ? "" : ", ", operands[at].name, describe(operands[at]));
  signature.label += concat(results > 0 ? " = " : "", index.text(token));
  for (std::size_t at = results; at < operands.size(); ++at)
    addParameter(signature, at == results ? " " : ", ", operands[at].name, describe(operands[at]));
  return SignatureHelp{{signature},
                       0,
                       results + syntax::argumentAt(index, syntax::tokensAfter(index, line, token),
                                                    Separators::Commas, offset)};
}

/// The global before the innermost bracket that is open at the cursor and has one.
const Token* calleeAt(const syntax::Index& index, const syntax::Line& line, Offset offset) {
  int depth = 0;
  for (std::size_t at = line.tokens.size(); at-- > 1;) {
    if (line.tokens[at].range.end > offset)
      continue;
    depth += syntax::isPunctuation(index, line.tokens[at], ")") -
             syntax::isPunctuation(index, line.tokens[at], "(");
    if (depth < 0 && line.tokens[at - 1].has(syntax::IsCalled))
      return &line.tokens[at - 1];
    depth = std::max(depth, 0);
  }
  return nullptr;
}

std::optional<SignatureHelp> ofCall(const Subject& subject, const syntax::Line& line, Offset offset) {
  const syntax::Index& index = subject.index();
  const Token* callee = calleeAt(index, line, offset);
  const std::optional<Name> name = callee ? nameOf(subject, line, *callee) : std::nullopt;
  if (!name)
    return std::nullopt;
  const std::vector<Occurrence> definitions = definitionsOf(subject, *name);
  const std::optional<reference::Intrinsic> intrinsic = reference::intrinsicNamed(name->text);
  const bool isDeclared = !definitions.empty() && definitions.front().token.has(syntax::IsFunction);
  if (!isDeclared && !intrinsic)
    return std::nullopt;
  const Prototype prototype = isDeclared ? prototypeOf(index, definitions.front().token)
                                         : Prototype{intrinsic->result, intrinsic->parameters};
  Signature signature{concat(prototype.result, ' ', index.slice(callee->whole()), '('),
                      reference::describeIntrinsic(name->text)};
  for (const std::string& parameter : prototype.parameters)
    addParameter(signature, signature.parameters.empty() ? "" : ", ", parameter);
  signature.label += ')';
  std::size_t active =
      syntax::argumentAt(index, syntax::tokensAfter(index, line, callee[1]), Separators::Commas, offset);
  if (signature.label.ends_with("...)"))
    active = std::min(active, signature.parameters.size() - 1);
  return SignatureHelp{{signature}, 0, active};
}

} // namespace

std::optional<SignatureHelp> getSignatureHelp(const Subject& subject, Offset offset) {
  const syntax::Line line = subject.index().lineAt(offset);
  if (!line.tokens.empty() && line.tokens.back().kind == TokenKind::Comment &&
      line.tokens.back().range.begin < offset)
    return std::nullopt;
  if (subject.language() == Language::Ir || line.state.mode == syntax::LexState::Mode::EmbeddedIr)
    return ofCall(subject, line, offset);
  const Token* operation = syntax::operationAt(line, offset);
  if (!operation || offset <= operation->range.end)
    return std::nullopt;
  if (subject.language() == Language::Mir)
    return ofMachineOpcode(subject, line, *operation, offset);
  if (const std::optional<Macro> macro = findMacro(subject.unit(), subject.index().text(*operation)))
    return ofMacro(subject, line, *operation, *macro, offset);
  return ofInstruction(subject, line, *operation, offset);
}

} // namespace wavelens
