#include "backend/assembly/causes.h"

#include "backend/assembly/statement_edges.h"
#include "reference/mnemonics.h"
#include "target/gpu.h"
#include "text/odd_characters.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCSymbol.h>

namespace wavelens {
namespace {

constexpr std::size_t MostSuggestions = 3;

void explainMissingInstruction(const Session& session, Cause& cause) {
  const std::string mnemonic = lowerCase(identifierAt(cause.from));
  const std::vector<std::string> gpus = gpusWithMnemonic(mnemonic);
  const std::string& here = Gpu::of(session.order.target).name;
  if (!gpus.empty() && std::find(gpus.begin(), gpus.end(), here) == gpus.end())
    cause.message =
        concat("instruction not supported on ", here, ": ", mnemonic, " exists on ", summariseGpus(gpus));
}

void suggestMnemonics(const Session& session, Cause& cause) {
  const std::string_view written = identifierAt(cause.from);
  // In a macro the name may have been put together from arguments.
  if (cause.site.range.size() != written.size())
    return;
  const bool isUpperCase = std::none_of(written.begin(), written.end(), llvm::isLower);
  std::vector<std::string> similar = similarMnemonics(lowerCase(written), Gpu::of(session.order.target));
  similar.resize(std::min(similar.size(), MostSuggestions));
  for (const std::string& mnemonic : similar) {
    const std::string text = isUpperCase ? llvm::StringRef(mnemonic).upper() : mnemonic;
    cause.fixes.push_back({concat("Change to ", text), {{session.program.spelling(cause.site), text}}});
  }
}

void explainDirective(const Session& session, Cause& cause) {
  const std::string_view directive = identifierAt(cause.from);
  const Target& target = session.order.target;
  if (directive.starts_with(".hsa_code_object_") ||
      isOneOf(directive,
              {".hsatext", ".amdgpu_hsa_kernel", ".amd_kernel_code_t", ".amd_amdgpu_hsa_metadata"}))
    cause.message = concat(directive, " belongs to code object v2, which LLVM no longer assembles; describe "
                                      "the kernel with .amdhsa_kernel and .amdgpu_metadata");
  else if (isOneOf(directive, {".amdhsa_kernel", ".amdhsa_code_object_version", ".amdgpu_metadata"}))
    cause.message =
        concat(directive, " needs the triple amdgcn-amd-amdhsa, and this file is read as ", target.triple);
  else if (directive.starts_with(".amdhsa_"))
    cause.message = concat(directive, " is valid only between .amdhsa_kernel and .end_amdhsa_kernel");
  else
    cause.message =
        concat("unknown directive: ", directive, " is neither a directive nor a macro that is defined here");
}

/// Older assemblers took a VGPR pair beside a scalar base, and used only its first register.
bool hasOldGlobalAddress(std::string_view statement) {
  const std::string mnemonic = lowerCase(identifierAt(statement));
  llvm::SmallVector<llvm::StringRef> operands;
  llvm::StringRef(statement.substr(mnemonic.size())).split(operands, ',');
  if (!mnemonic.starts_with("global_") || operands.size() < 3)
    return false;
  const llvm::StringRef address = operands[mnemonic.starts_with("global_load") ? 1 : 0].trim();
  return address.starts_with("v[") && address.contains(':') && operands[2].trim().starts_with("s[");
}

/// Empty unless LLVM points at vector registers such as v[1:2], on a GPU that wants an even first number.
std::string misalignmentAt(const Session& session, std::string_view from) {
  const Gpu& gpu = Gpu::of(session.order.target);
  for (const auto& [start, registers] : session.rejectedRegisters)
    if (start == from.data() && (isVgpr(registers.first) || isAgpr(registers.first)) && registers.count > 1 &&
        numberOf(registers.first) % 2 != 0 && gpu.has("vgpr-align2"))
      return concat(": ", nameOf(registers), " must start at an even register on ", gpu.name);
  return {};
}

/// Empty unless a buffer instruction has address registers and no word that says what they hold.
std::string_view missingAddressMode(std::string_view statement) {
  const std::string lower = lowerCase(statement);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(lower, words, " \t");
  const auto has = [&](llvm::StringRef word) { return llvm::is_contained(words, word); };
  llvm::SmallVector<llvm::StringRef> operands;
  llvm::StringRef(lower).drop_front(identifierAt(lower).size()).split(operands, ',');
  if (!startsWithAny(lower, {"buffer_", "tbuffer_"}) || operands.size() < 3 || has("offen") || has("idxen") ||
      has("addr64"))
    return {};
  // A load into LDS has no data operand before its address.
  const llvm::StringRef address = operands[operands.size() == 3 && has("lds") ? 0 : 1].trim();
  if (!address.starts_with("v"))
    return {};
  return address.contains(':')
             ? ": an address in two VGPRs needs 'idxen offen' after the last operand"
             : ": an address in a VGPR needs 'offen' after the last operand, or 'idxen' if it is an index";
}

void explainOperands(Session& session, Cause& cause) {
  const std::string_view statement = statementAt(session.sources.textFrom(session.statement()));
  if (cause.message == "invalid operand for instruction" && hasOldGlobalAddress(statement))
    cause.message += ": beside a scalar base the address is one VGPR; only older assemblers took a pair";
  else if (const std::string misalignment = misalignmentAt(session, cause.from); !misalignment.empty())
    cause.message += misalignment;
  else
    cause.message += missingAddressMode(statement);
}

/// The first name in the statement that has no value at this point.
std::string_view undefinedSymbol(const Session& session, std::string_view from) {
  for (std::string_view rest = statementAt(from); !rest.empty();) {
    const std::string_view name = identifierAt(rest);
    rest.remove_prefix(std::max<std::size_t>(name.size(), 1));
    const llvm::MCSymbol* symbol = name.empty() ? nullptr : session.parser().getContext().lookupSymbol(name);
    if (symbol && !symbol->isVariable() && symbol->isUndefined())
      return name;
  }
  return {};
}

void explainMetadata(const Session& session, Cause& cause) {
  const Declaration& declaration = session.program.declarations[*session.block.declaration];
  std::optional<MetadataFault> fault = session.block.syntaxError;
  if (!fault && declaration.kind == Declaration::Kind::HsaMetadata)
    fault = findHsaFault(declaration.root, declaration.site);
  cause.site = fault ? fault->site : declaration.site;
  if (fault)
    cause.message += ": " + fault->message;
}

} // namespace

Cause causeOf(Session& session, Cause said, bool inBlock) {
  const std::string message = said.message;
  const bool isMetadata = isOneOf(message, {"invalid HSA metadata", "invalid PAL metadata"});
  const std::string_view code = inBlock ? said.from : session.sources.textFrom(session.statement());
  if (const std::string odd = isMetadata ? "" : oddCharacterCause(statementAt(code)); !odd.empty()) {
    said.message += odd;
  } else if (message.starts_with("instruction not supported on this GPU")) {
    explainMissingInstruction(session, said);
  } else if (message.starts_with("invalid instruction")) {
    suggestMnemonics(session, said);
  } else if (isOneOf(message, {"invalid operand for instruction", "too few operands for instruction"})) {
    explainOperands(session, said);
  } else if (message == "invalid register alignment") {
    said.message += ": two SGPRs must start at an even register, and more at a multiple of 4";
  } else if (message == "unknown directive") {
    explainDirective(session, said);
  } else if (inBlock && session.block.declaration && isMetadata) {
    explainMetadata(session, said);
  } else if (message.starts_with("Could not find include file")) {
    said.message += "; name its folder with -I";
  } else if (contains(message, "absolute expression") || contains(message, "resolvable") ||
             message == "unexpected token in '.rept' directive") {
    if (const std::string_view name = undefinedSymbol(session, said.from); !name.empty())
      said.message += concat(": '", name, "' is not defined here; set it above, or with --defsym");
  } else if (message.starts_with("operands are not valid for this GPU or mode") &&
             Gpu::of(session.order.target).hasWave32) {
    said.message += concat(" (read as ", Gpu::of(session.order.target).name, " in wave",
                           Gpu::of(session.order.target).waveSize, ')');
  }
  return said;
}

} // namespace wavelens
