// Which words of an instruction's result depend on one word of a source.
#pragma once

#include "program/program.h"

namespace wavelens {

/// Each has a bit for each word of the result.
struct Reach {
  std::uint32_t surely = 0;
  /// Other operands may keep the word out, or only some bits depend on it.
  std::uint32_t perhaps = 0;
};

Reach reachOf(const Program& program, const Instruction& instruction, const Access& source, unsigned word,
              const Access& result);

} // namespace wavelens
