#include "backend/codegen/debug_lines.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace wavelens::codegen {
namespace {

/// Clang numbers the bytes of all that it reads, and starts with the main file at this number.
constexpr std::uint64_t MainFileStart = 2;

std::optional<Offset> offsetOfInlineAssembly(const llvm::Instruction& call) {
  const llvm::MDNode* lines = call.hasMetadataOtherThanDebugLoc() ? call.getMetadata("srcloc") : nullptr;
  const auto* first = lines && lines->getNumOperands() > 0
                          ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(lines->getOperand(0))
                          : nullptr;
  if (!first || first->getLimitedValue() - MainFileStart > INT32_MAX)
    return std::nullopt;
  return first->getLimitedValue() - MainFileStart;
}

} // namespace

std::uint32_t DebugLines::fileOf(const llvm::DIFile& file) {
  const auto [known, isNew] = files_.try_emplace(&file);
  if (isNew) {
    const auto checksum = file.getChecksum();
    known->second = builder_.file(file.getDirectory(), file.getFilename(),
                                  checksum && checksum->Kind == llvm::DIFile::CSK_MD5 ? checksum->Value : "");
  }
  return known->second;
}

SourcePlaceId DebugLines::placeOf(const llvm::DILocation* location) {
  llvm::SmallVector<const llvm::DILocation*> unseen;
  for (; location && places_.try_emplace(location, NoSourcePlace).second; location = location->getInlinedAt())
    unseen.push_back(location);
  SourcePlaceId place = location ? places_[location] : NoSourcePlace;
  for (const llvm::DILocation* inner : llvm::reverse(unseen)) {
    if (const llvm::DIFile* file = inner->getFile())
      place = builder_.place({fileOf(*file), inner->getLine(), inner->getColumn(), place});
    places_[inner] = place;
  }
  return place;
}

void DebugLines::addFunction(const llvm::Function& function, Range extent) {
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  hasLines_ = subprogram != nullptr;
  if (!subprogram || !subprogram->getFile())
    return;
  builder_.mark({{extent.begin, extent.begin}},
                builder_.place({fileOf(*subprogram->getFile()), subprogram->getLine()}));
  builder_.mark({{extent.end, extent.end}}, NoSourcePlace);
}

void DebugLines::addInstruction(const llvm::Instruction& instruction, Range place) {
  if (hasLines_)
    return builder_.mark({place}, placeOf(instruction.getDebugLoc()));
  if (const std::optional<Offset> offset = offsetOfInlineAssembly(instruction)) {
    const std::uint32_t mainFile = builder_.file({}, instruction.getModule()->getSourceFileName());
    builder_.mark({place}, builder_.placeAtOffset(mainFile, *offset));
    builder_.mark({{place.end, place.end}}, NoSourcePlace);
  }
}

void DebugLines::addMachineInstruction(const llvm::DILocation* location, Range place) {
  if (hasLines_)
    builder_.mark({place}, placeOf(location));
}

} // namespace wavelens::codegen
