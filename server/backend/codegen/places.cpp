#include "backend/codegen/places.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfoMetadata.h>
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

llvm::DILocation* PlaceTags::tag(Range place) const {
  return llvm::DILocation::get(scope_->getContext(), place.begin + 1, std::min(place.size(), MaxColumn),
                               scope_);
}

std::optional<Range> placeOf(unsigned tagLine, unsigned tagColumn) {
  if (tagLine == 0)
    return std::nullopt;
  return Range{tagLine - 1, tagLine - 1 + tagColumn};
}

std::optional<Range> placeOf(const llvm::DILocation* tag) {
  while (tag && tag->getInlinedAt())
    tag = tag->getInlinedAt();
  return tag && tag->getFilename() == TagFile ? placeOf(tag->getLine(), tag->getColumn()) : std::nullopt;
}

std::optional<Range> placeIn(std::string_view message) {
  static const llvm::Regex Tag("<place>:([0-9]+):([0-9]+)");
  llvm::SmallVector<llvm::StringRef> groups;
  unsigned line = 0;
  unsigned column = 0;
  if (!Tag.match(message, &groups) || groups[1].getAsInteger(10, line) || groups[2].getAsInteger(10, column))
    return std::nullopt;
  return placeOf(line, column);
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
