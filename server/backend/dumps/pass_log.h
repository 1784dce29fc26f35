// What LLVM prints with -print-after-all and its kin: the IR and then the machine code, after each pass.
#pragma once

#include "backend/backend.h"
#include "backend/translation.h"

#include <map>

namespace wavelens {

struct PassLog {
  /// From the last whole module's attributes; empty if it has none.
  std::string cpu;
  std::string triple;
  /// The last machine code of each function whose registers are allocated by then, as a MIR file, and the
  /// pass that printed the first of them. The text is empty if there is none.
  Translation machineCode;
  std::string lastPass;
  bool isWave64 = false;
  /// Of those functions, by name: how far their frame objects reach.
  std::map<std::string, std::int64_t> frames;
  /// The names of the other functions that have machine code.
  std::vector<Range> unfinished;
  /// The last whole module of IR.
  std::optional<Range> module;
};

/// Nothing for a text that is no such log.
std::optional<PassLog> readPassLog(std::string_view text);

/// The machine code as it is, with no descriptors, as a listing has it; else the module, compiled. The log
/// has one of them.
Program compilePassLog(const Job& job, const PassLog& log);

} // namespace wavelens
