// A frame's size, and what it is made of.
#include "backend/codegen/facts.h"
#include "backend/codegen/function_info.h"
#include "backend/codegen/places.h"
#include "text/strings.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace wavelens::codegen {
namespace {

/// An index of llvm::MachineFrameInfo; negative for an object at a fixed offset.
using FrameIndex = int;

std::optional<FrameIndex> slotOf(const llvm::MachineInstr& access) {
  for (const llvm::MachineMemOperand* memory : access.memoperands())
    if (const auto* slot =
            llvm::dyn_cast_or_null<llvm::FixedStackPseudoSourceValue>(memory->getPseudoValue()))
      return slot->getFrameIndex();
  return std::nullopt;
}

class FrameReader {
public:
  FrameReader(const llvm::MachineFunction& function, const FunctionInfo& info, const MirDocument* document)
      : function_(function), frame_(function.getFrameInfo()), info_(info), document_(document) {
    findSavedRegisters();
  }

  /// Where an object is declared.
  Range placeOfObject(FrameIndex index) const {
    if (document_)
      return index >= 0 && std::cmp_less(index, document_->stackObjects.size())
                 ? document_->stackObjects[index]
                 : Range{};
    const llvm::AllocaInst* local = frame_.getObjectAllocation(index);
    return local ? placeOf(local->getDebugLoc()).value_or(Range{}) : Range{};
  }

  /// From offset 0 to the end of the last object.
  std::uint64_t addObjects(bool isLowered, std::vector<FramePart>& parts) const {
    std::vector<FrameIndex> objects;
    for (FrameIndex index = frame_.getObjectIndexBegin(); index < frame_.getObjectIndexEnd(); ++index)
      if (!frame_.isDeadObjectIndex(index) && frame_.getObjectSize(index) > 0 &&
          frame_.getStackID(index) == 0)
        objects.push_back(index);
    std::ranges::stable_sort(objects, {}, [&](FrameIndex index) {
      return isLowered || index < 0 ? frame_.getObjectOffset(index)
                                    : std::numeric_limits<std::int64_t>::max();
    });
    std::uint64_t end = 0;
    for (const FrameIndex index : objects) {
      const std::uint64_t begin = isLowered || index < 0
                                      ? std::max<std::int64_t>(frame_.getObjectOffset(index), 0)
                                      : llvm::alignTo(end, frame_.getObjectAlign(index));
      const std::uint64_t objectEnd = llvm::SaturatingAdd<std::uint64_t>(begin, frame_.getObjectSize(index));
      if (objectEnd <= end)
        continue;
      if (begin > end)
        add({FramePart::Kind::Padding, "alignment", begin - end}, parts);
      FramePart part = describe(index);
      part.size = objectEnd - std::max(begin, end);
      add(std::move(part), parts);
      end = objectEnd;
    }
    return end;
  }

  /// Each local stands by itself; the others are summed by their names.
  static void add(FramePart part, std::vector<FramePart>& parts) {
    const bool standsAlone = part.kind == FramePart::Kind::Local && part.range.size() > 0;
    const auto same = standsAlone ? parts.end() : std::ranges::find_if(parts, [&](const FramePart& other) {
      return other.kind == part.kind && other.name == part.name;
    });
    if (same == parts.end())
      parts.push_back(std::move(part));
    else
      same->size += part.size;
  }

private:
  /// The prologue saves callee-saved registers, and the VGPRs whose lanes hold spilled SGPRs.
  void findSavedRegisters() {
    for (const llvm::CalleeSavedInfo& saved : frame_.getCalleeSavedInfo())
      if (!saved.isSpilledToReg())
        saved_[saved.getFrameIdx()] = nameOf(registersOf(saved.getReg().id()));
    std::vector<RegRange> wholeWave;
    for (const auto& [key, value] : info_.entries())
      if (key == "wwmReservedRegs" || key == "spillPhysVGPRs")
        wholeWave.push_back(registersNamed(value).value_or(RegRange{}));
    if (function_.empty() || info_.text("isEntryFunction") == "true")
      return;
    for (const llvm::MachineInstr& instruction : function_.front().instrs()) {
      const std::optional<FrameIndex> slot = instruction.mayStore() ? slotOf(instruction) : std::nullopt;
      if (!slot || !instruction.getOperand(0).isReg() || !instruction.getOperand(0).getReg().isPhysical())
        continue;
      const RegRange stored = registersOf(instruction.getOperand(0).getReg().id());
      if (llvm::is_contained(wholeWave, stored) || info_.text("isWholeWaveFunction") == "true")
        saved_.emplace(*slot, nameOf(stored));
    }
  }

  bool isEmergencySlot(FrameIndex index) const {
    const std::string name =
        index < 0 ? concat("%fixed-stack.", index - frame_.getObjectIndexBegin()) : concat("%stack.", index);
    return info_.text("scavengeFI") == name;
  }

  FramePart describe(FrameIndex index) const {
    if (isEmergencySlot(index))
      return {FramePart::Kind::Spill, "emergency slot"};
    if (const auto saved = saved_.find(index); saved != saved_.end() && frame_.isSpillSlotObjectIndex(index))
      return {FramePart::Kind::SavedRegister, saved->second};
    if (frame_.isSpillSlotObjectIndex(index))
      return {FramePart::Kind::Spill};
    if (index < 0)
      return {FramePart::Kind::Local, "stack arguments"};
    const llvm::AllocaInst* local = frame_.getObjectAllocation(index);
    const Range place = placeOfObject(index);
    if (local && local->hasName())
      return {FramePart::Kind::Local, concat("%", local->getName()), 0, place};
    if (document_ && place.size() > 0)
      return {FramePart::Kind::Local, concat("%stack.", index), 0, place};
    return {FramePart::Kind::Local, local ? "" : "temporaries", 0, place};
  }

  const llvm::MachineFunction& function_;
  const llvm::MachineFrameInfo& frame_;
  const FunctionInfo& info_;
  const MirDocument* document_;
  std::map<FrameIndex, std::string> saved_;
};

} // namespace

void addFrame(const llvm::MachineFunction& function, const FunctionInfo& info, const MirDocument* document,
              bool isLowered, CompiledFunction& facts) {
  const llvm::MachineFrameInfo& frame = function.getFrameInfo();
  const FrameReader reader(function, info, document);
  facts.frameParts.clear();
  std::uint64_t size = reader.addObjects(isLowered, facts.frameParts);
  if (frame.getStackSize() > size) {
    FrameReader::add({FramePart::Kind::Padding, "alignment", frame.getStackSize() - size}, facts.frameParts);
    size = frame.getStackSize();
  }
  if (size > 0 && facts.kind == FunctionKind::Function &&
      function.getSubtarget().getRegisterInfo()->hasStackRealignment(function)) {
    facts.frameParts.push_back({FramePart::Kind::Padding, "realignment", frame.getMaxAlign().value()});
    size += frame.getMaxAlign().value();
  }
  facts.frameSize = size;

  facts.dynamicAlloca.reset();
  for (FrameIndex index = 0; index < frame.getObjectIndexEnd() && !facts.dynamicAlloca; ++index)
    if (!frame.isDeadObjectIndex(index) && frame.isVariableSizedObjectIndex(index)) {
      const Range place = reader.placeOfObject(index);
      facts.dynamicAlloca = place.size() > 0 ? place : facts.range;
    }
}

} // namespace wavelens::codegen
