// The ways into LLVM. Each runs it in workers and always gives a program: what went wrong, a crash or a
// limit included, is among the program's diagnostics.
#pragma once

#include "program/program.h"
#include "support/cancellation.h"
#include "target/options.h"
#include "target/target.h"
#include "text/file_system.h"

namespace wavelens {

class WorkerHost;

struct Job {
  SourceRef file;
  Language language = Language::Assembly;
  Target target;
  Options options;
  Limits limits;
  const FileSystem& files;
  WorkerHost& workers;
  Cancellation cancellation;
  /// An editor will ask again with `previous`, so keeping small reusable parts pays.
  bool expectsEdits = false;
};

/// Assembly or an llvm-objdump listing.
Program assemble(const Job& job);

/// IR or MIR. `previous` is the program of an earlier text with the same target and options, or null; what
/// an edit did not touch may be taken from it.
Program compile(const Job& job, const Program* previous);

} // namespace wavelens
