// Instructions after which a wave may never go on, though nothing in them says so.
#pragma once

#include "isa/opcodes.h"
#include "text/strings.h"

namespace wavelens {

/// A trap, a halt or a kill.
inline bool mayStopWave(const OpcodeInfo& info) {
  return isOneOf(info.mnemonic, {"s_trap", "s_sethalt", "s_setkill", "s_sendmsghalt", "v_illegal"});
}

} // namespace wavelens
