// Fills in a CompiledFunction from what LLVM holds, at the points of the pipeline where each fact is settled.
#pragma once

#include "backend/codegen/input.h"

namespace llvm {
class GlobalValue;
class MachineFunction;
} // namespace llvm

namespace wavelens::codegen {

class FunctionInfo;

/// The name of its symbol.
std::string symbolOf(const llvm::GlobalValue& value);

/// What the IR function's head says: name, kind, stage, target and workgroup.
CompiledFunction headOf(const llvm::Function& function, Range name, const Machine& machine);

/// Whether it has an LDS variable of size zero, which stands for the LDS that a launch adds.
bool declaresDynamicLds(const llvm::Module& module);
/// Whether it is a kernel with a pointer to LDS among its arguments, for which a launch adds LDS.
bool takesDynamicLds(const llvm::Function& function);

/// Calls, inputs and the like. Frame lowering and the passes after it blur these.
void addBodyFacts(const llvm::MachineFunction& function, const FunctionInfo& info, bool isMir,
                  CompiledFunction& facts);

/// The frame's size and parts. Before frame lowering, the objects are taken to lie one after another.
void addFrame(const llvm::MachineFunction& function, const FunctionInfo& info, const MirDocument* document,
              bool isLowered, CompiledFunction& facts);

/// For CompiledFunction::statedReads, before any pass has run.
std::vector<Reg> statedReadsOf(const llvm::MachineFunction& function);

/// The SRSRC's place and the registers in use, which decide where frame lowering moves it.
struct RegisterUse {
  RegRange srsrc;
  RegSet used;
};
RegisterUse registerUseOf(const llvm::MachineFunction& function, const FunctionInfo& info);

/// Where the SRSRC and the wave offset are after frame lowering. `before` is nothing if that did not run.
void addPlacement(const llvm::MachineFunction& function, const FunctionInfo& info,
                  const MirDocument* document, const std::optional<RegisterUse>& before,
                  CompiledFunction& facts);

} // namespace wavelens::codegen
