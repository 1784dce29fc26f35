#include "backend/assembly/newer_syntax.h"

#include "target/gpu.h"
#include "text/strings.h"

#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCParser/MCAsmParser.h>

namespace wavelens {
namespace {

using llvm::AsmToken;
using llvm::MCBinaryExpr;
using llvm::ParseStatus;

/// In a descriptor or in the metadata.
bool isCompletedByLinker(std::string_view key) {
  return isOneOf(key, {".amdhsa_private_segment_fixed_size", ".amdhsa_enable_private_segment",
                       ".amdhsa_system_sgpr_private_segment_wavefront_offset", ".amdhsa_uses_dynamic_stack",
                       ".amdhsa_group_segment_fixed_size", ".amdhsa_next_free_vgpr", ".amdhsa_next_free_sgpr",
                       ".amdhsa_accum_offset", ".private_segment_fixed_size", ".uses_dynamic_stack",
                       ".group_segment_fixed_size", ".vgpr_count", ".agpr_count", ".sgpr_count"});
}

} // namespace

ParseStatus NewerSyntax::parseDirective(std::string_view directive) {
  if (directive == ".amdgpu_info")
    return parseFunctionInfo();
  // Unwinding information has no bearing on the code, and `.prefalign` may only add padding before a
  // function.
  const bool isUnwinding = directive.starts_with(".cfi_llvm_") && directive != ".cfi_llvm_def_aspace_cfa";
  if (!isUnwinding && directive != ".prefalign")
    return ParseStatus::NoMatch;
  session_.parser().eatToEndOfStatement();
  return ParseStatus::Success;
}

ParseStatus NewerSyntax::parseFunctionInfo() {
  llvm::MCAsmParser& parser = session_.parser();
  const llvm::SMLoc start = parser.getTok().getLoc();
  llvm::StringRef name;
  if (parser.parseIdentifier(name))
    return parser.TokError("expected the name of a function after .amdgpu_info");
  const std::string function = name.str();
  for (parser.eatToEndOfStatement();; parser.eatToEndOfStatement()) {
    while (parser.getTok().is(AsmToken::EndOfStatement))
      parser.Lex();
    const std::string_view key = parser.getTok().getString();
    if (key == ".end_amdgpu_info")
      break;
    if (!key.starts_with(".amdgpu_") || isOneOf(key, {".amdgpu_info", ".amdgpu_metadata"}))
      return parser.Error(start, "this .amdgpu_info has no .end_amdgpu_info");
    parser.Lex();
    if (key == ".amdgpu_private_segment_size" && parser.getTok().is(AsmToken::Integer))
      stateFrame(function, session_.sources.statementSite(key.data()), parser.getTok().getIntVal());
    else if (isOneOf(key, {".amdgpu_call", ".amdgpu_indirect_call", ".amdgpu_use"}))
      unlinked_.insert(function);
  }
  parser.eatToEndOfStatement();
  return ParseStatus::Success;
}

/// As the resource symbol that the analyses look for. Its value, the sum with the callees, is not known.
void NewerSyntax::stateFrame(const std::string& function, Site site, std::int64_t size) {
  const SymbolId id = session_.recorder.symbolNamed(concat(".L", function, ".private_seg_size"));
  Symbol& symbol = session_.program.symbols[id];
  symbol.firstTerm = size;
  if (symbol.assignments.empty())
    symbol.assignments.push_back({symbol.site = site, std::nullopt});
}

/// `instprefsize(BYTES)` is the number of cache lines that the code takes, or the most that the field holds.
ParseStatus NewerSyntax::parseFunction(const llvm::MCExpr*& result, llvm::SMLoc& end) {
  constexpr std::int64_t CacheLine = 128;
  llvm::MCAsmParser& parser = session_.parser();
  if (parser.getTok().getString() != "instprefsize" || parser.getLexer().peekTok().isNot(AsmToken::LParen))
    return ParseStatus::NoMatch;
  parser.Lex();
  parser.Lex();
  const llvm::MCExpr* bytes = nullptr;
  if (parser.parseExpression(bytes, end) || parser.parseRParen())
    return ParseStatus::Failure;
  llvm::MCContext& context = parser.getContext();
  const auto number = [&](std::int64_t value) { return llvm::MCConstantExpr::create(value, context); };
  const llvm::MCExpr* most = number(Gpu::of(session_.order.target).isAtLeast(Generation::Gfx12) ? 255 : 63);
  const llvm::MCExpr* lines = MCBinaryExpr::createDiv(
      MCBinaryExpr::createAdd(bytes, number(CacheLine - 1), context), number(CacheLine), context);
  // A comparison that holds gives all ones.
  const llvm::MCExpr* excess = MCBinaryExpr::createAnd(MCBinaryExpr::createSub(lines, most, context),
                                                       MCBinaryExpr::createGT(lines, most, context), context);
  result = MCBinaryExpr::createSub(lines, excess, context);
  return ParseStatus::Success;
}

void NewerSyntax::finish() {
  if (unlinked_.empty())
    return;
  Program& program = session_.program;
  const auto isUnlinked = [&](const Declaration& declaration) {
    return declaration.kind == Declaration::Kind::Descriptor && declaration.function != NoSymbol &&
           unlinked_.contains(program.symbols[declaration.function].name);
  };
  std::erase_if(session_.lateSettings, [&](const auto& late) {
    const Declaration& declaration = program.declarations[std::get<0>(late)];
    return isUnlinked(declaration) && isCompletedByLinker(declaration.root.children[std::get<1>(late)].key);
  });
  for (Declaration& declaration : program.declarations) {
    declaration.isBroken |= isUnlinked(declaration);
    for (Setting& list : declaration.root.children)
      for (Setting& kernel : list.children)
        if (const Setting* name = kernel.find(".name"); name && unlinked_.contains(name->text))
          for (Setting& setting : kernel.children)
            setting.number = isCompletedByLinker(setting.key) ? std::nullopt : setting.number;
  }
}

} // namespace wavelens
