// EXEC must have lanes where there is work, be restored from a mask, and go back to a caller as it came.
#include "checks/checks.h"

#include "analysis/asm_effects.h"
#include "analysis/exec_masks.h"
#include "analysis/reaching_writes.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Kind = ExecFault::Kind;

/// Each search for writes walks the whole function.
constexpr std::size_t MostSearches = 16;

/// The rule that a fault breaks, and its message.
std::pair<std::string_view, std::string> describe(const Checker& checker, const ExecFault& fault) {
  switch (fault.kind) {
  case Kind::Empty:
    return {"empty", concat("no lane is active here, after ", checker.mention(fault.cause),
                            ", so this does nothing; restore EXEC first")};
  case Kind::SpillBeforeRestore:
    return {"spill",
            concat("this ", checker.program.instructions[fault.at].info().mayLoad ? "reload" : "spill",
                   " misses the lanes that are off, and all of them when ", checker.mention(fault.cause),
                   " is taken; restore EXEC first")};
  case Kind::NoMask:
    return {"restore", concat("EXEC is restored from ", nameOf(fault.source),
                              ", which holds no saved mask; use the register that EXEC was saved to")};
  case Kind::NarrowsBySave:
    return {"restore", concat("an AND with the saved mask in ", nameOf(fault.source),
                              " turns no lane back on; restore EXEC with an OR or a move")};
  case Kind::SaveOverwritten:
    return {"restore",
            concat("EXEC is restored from ", nameOf(fault.source),
                   ", but the mask that was saved there has been overwritten; save it to a register "
                   "of its own")};
  case Kind::NotRestored:
    break;
  }
  return {"return", concat(checker.function.name, " leaves with EXEC as ", checker.mention(fault.cause),
                           " set it, so its caller goes on with other lanes; restore EXEC first")};
}

} // namespace

void checkExec(const Checker& checker) {
  std::size_t searches = 0;
  for (const ExecFault& fault : findExecFaults(checker.function)) {
    if (fault.kind == Kind::NotRestored && isUndeclaredWrite(checker.function, fault.cause, Reg::ExecLo))
      continue;
    auto [rule, message] = describe(checker, fault);
    Diagnostic& found = checker.warn(checker.siteOf(fault.at), std::move(message));
    found.rule = rule;
    if (fault.cause != NoInstruction)
      checker.relate(found, checker.siteOf(fault.cause),
                     fault.kind == Kind::NotRestored ? "EXEC was last written here"
                                                     : "EXEC is empty from here");
    else if (searches++ < MostSearches)
      for (const InstructionId write : writesReaching(checker.function, fault.at, fault.source.first).writes)
        checker.relate(found, checker.siteOf(write),
                       concat(nameOf(fault.source.first), " was last written here"));
  }
}

} // namespace wavelens
