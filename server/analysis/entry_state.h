// What the hardware or the caller has put in registers when a function starts.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

enum class Input : std::uint8_t {
  Srsrc,
  DispatchPointer,
  QueuePointer,
  KernargPointer,
  DispatchId,
  FlatScratchInit,
  PrivateSegmentSize,
  PreloadedKernarg,
  WorkgroupId,
  WorkgroupInfo,
  WaveOffset,
  WorkItemId,
  GitPointer,
  UserData,
  StackPointer,
  FramePointer,
  ReturnAddress,
  /// An argument, or another value that a stage gets from the hardware.
  Other,
};

struct EntryRegister {
  RegRange registers;
  Input input = Input::Other;
  /// For people: "kernarg pointer", "workgroup id X".
  std::string name;
  /// False where its place follows from counts that compilers are known to leave out.
  bool isCertain = true;
};

struct EntryState {
  /// In the order of their numbers.
  std::vector<EntryRegister> registers;
  /// Every other SGPR, VGPR and AGPR holds nothing, as with a kernel's descriptor.
  bool isComplete = false;

  const EntryRegister* find(Input input) const {
    for (const EntryRegister& entry : registers)
      if (entry.input == input)
        return &entry;
    return nullptr;
  }
  const EntryRegister* holding(Reg reg) const {
    for (const EntryRegister& entry : registers)
      if (entry.registers.contains(reg))
        return &entry;
    return nullptr;
  }
};

/// From its descriptor, its stage, the calling convention or the code generator's own record.
const EntryState& entryStateOf(const Function& function);

} // namespace wavelens
