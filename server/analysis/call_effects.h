// What a function does to its caller's registers, and what it expects its own callees to leave alone.
#pragma once

#include "analysis/analysis.h"
#include "analysis/calling_conventions.h"
#include "isa/wave_state.h"

namespace wavelens {

/// A return or a tail call at which registers that the caller may expect back are changed on some path.
struct Unrestored {
  InstructionId exit = NoInstruction;
  Registers registers;
};

/// A read, after a call, of a value from before it that the callee does not keep.
struct StaleRead {
  InstructionId read = NoInstruction;
  InstructionId call = NoInstruction;
  /// NoFunction if the file does not have it.
  FunctionId callee = NoFunction;
  Reg reg = Reg::Sgpr0;
};

struct CallEffects {
  /// By itself or by its callees, on some path to a return.
  Registers changed;
  /// Those of them whose last value it has used itself on every path, as it does not use a result.
  Registers temporaries;
  /// It may read what its caller left there.
  Registers inputs;
  /// An instruction, here or in a callee, that needs the caller's M0.
  InstructionId needsM0 = NoInstruction;
  /// It writes something to M0 other than all ones, which lift the limit on LDS.
  bool narrowsM0 = false;
  bool returns = false;

  /// The first exit that breaks its calling convention. None for a function whose callers are all in sight,
  /// since the compiler then lets those keep their values elsewhere.
  std::optional<Unrestored> unrestored;
  /// The first exit at which s[30:31] is not the return address.
  InstructionId lostReturn = NoInstruction;
  /// In the order of the code.
  std::vector<StaleRead> staleReads;
};

const CallEffects& callEffectsOf(const Function& function);

/// Whether an instruction can save or restore a register: a move, or an access to memory or to a lane.
bool movesValues(const OpcodeInfo& info);

/// Also where M0 is a named operand, unless it is only copied or computed with.
M0Use m0UseAt(const Function& function, InstructionId id);

} // namespace wavelens
