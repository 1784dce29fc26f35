#include "backend/codegen/places.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Regex.h>

namespace wavelens::codegen {
namespace {

/// A tag's line is the place's offset plus one, since line 0 means "none". Its column is the place's size.
constexpr Offset MaxColumn = 0xFFFF;
constexpr llvm::StringLiteral TagFile = "<place>";

} // namespace

PlaceTags::PlaceTags(llvm::Module& module) {
  llvm::DIBuilder builder(module);
  llvm::DIFile* file = builder.createFile(TagFile, "");
  scope_ = builder.createFunction(file, "", "", file, 0, nullptr, 0);
}

llvm::DILocation* PlaceTags::tag(Range place, const llvm::Function& function,
                                 const llvm::DILocation* own) const {
  llvm::LLVMContext& context = scope_->getContext();
  llvm::DILocalScope* scope = scope_;
  // This kind of block only changes the file, and is no scope of its own.
  if (llvm::DISubprogram* subprogram = function.getSubprogram())
    scope = llvm::DILexicalBlockFile::get(context, own ? own->getScope() : subprogram, scope_->getFile(), 0);
  return llvm::DILocation::get(context, place.begin + 1, std::min(place.size(), MaxColumn), scope,
                               own && scope != scope_ ? own->getInlinedAt() : nullptr);
}

void muteDebugInfo(llvm::Module& module) {
  bool isBroken = llvm::getDebugMetadataVersionFromModule(module) != llvm::DEBUG_METADATA_VERSION;
  if (isBroken || llvm::verifyModule(module, nullptr, &isBroken) || isBroken)
    llvm::StripDebugInfo(module);
  else if (llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu"))
    units->eraseFromParent();
}

std::optional<Range> placeOf(std::string_view file, unsigned line, unsigned column) {
  if (line == 0 || TagFile != llvm::StringRef(file))
    return std::nullopt;
  return Range{line - 1, line - 1 + column};
}

std::optional<Range> placeOf(const llvm::DILocation* tag) {
  std::optional<Range> place;
  for (; tag; tag = tag->getInlinedAt())
    if (tag->getFilename() == TagFile)
      place = placeOf(TagFile, tag->getLine(), tag->getColumn());
  return place;
}

std::optional<Range> placeIn(std::string_view message) {
  static const llvm::Regex Tag("<place>:([0-9]+):([0-9]+)");
  llvm::SmallVector<llvm::StringRef> groups;
  unsigned line = 0;
  unsigned column = 0;
  if (!Tag.match(message, &groups) || groups[1].getAsInteger(10, line) || groups[2].getAsInteger(10, column))
    return std::nullopt;
  return placeOf(TagFile, line, column);
}

std::string withoutTags(std::string_view message) {
  static const llvm::Regex Tag(
      "[,;]? ?(<place>|<unknown>)(:[0-9]+)+(: )?( @\\[.*\\])?|,? debug-location [!<][^ ;,]*"
      "|, !dbg ![0-9]+|,? 0x[0-9a-f]{7,}(:[0-9]+|:)?");
  std::string result;
  llvm::StringRef rest = message;
  for (llvm::SmallVector<llvm::StringRef> groups; Tag.match(rest, &groups);) {
    result.append(rest.begin(), groups[0].begin());
    rest = rest.drop_front(groups[0].end() - rest.begin());
  }
  return llvm::StringRef(result + rest.str()).trim().str();
}

} // namespace wavelens::codegen
