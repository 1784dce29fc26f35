// Turns missing waits into diagnostics: one for each cause, with the wait that mends it.
#include "text/strings.h"
#include "timing/insertion.h"
#include "timing/missing_waits.h"
#include "timing/related.h"
#include "timing/timing.h"
#include "timing/wait_text.h"

#include <map>

namespace wavelens {
namespace {

using namespace timing;

/// How far before a use we look for a wait to tighten.
constexpr InstructionId FarthestWait = 64;

/// A numeric operand of s_waitcnt has its fields in other bits on other generations.
bool hasNumericWaits(const Code& code) {
  for (InstructionId id = code.function.first; id < code.function.end; ++id)
    if (code[id].info().mnemonic == "s_waitcnt" && code.lastImmediate(code[id]) != 0 &&
        !contains(code.program.textAt(code[id].site), "cnt("))
      return true;
  return false;
}

class Reporter {
public:
  Reporter(const Code& code, const Counters& counters)
      : code_(code), counters_(counters), insertions_(code), hasNumericWaits_(hasNumericWaits(code)) {}

  void report(const std::vector<MissingWait>& all, std::vector<Diagnostic>& diagnostics) {
    // One line of a macro or a repetition stands for many instructions, and its wait must serve them all.
    for (const MissingWait& missing : all)
      if (const std::optional<Location> place = insertions_.placeBefore(missing.use))
        neededAt_[*place].tighten(missing.needed);
    // Uses on different branches lack the same wait.
    std::map<InstructionId, std::size_t> byOperation;
    for (const MissingWait& missing : all) {
      const auto [first, isNew] =
          byOperation.try_emplace(missing.conflicts.back().operation, diagnostics.size());
      if (isNew)
        diagnostics.push_back(diagnose(missing));
      else
        addUse(diagnostics[first->second], missing);
    }
  }

private:
  Diagnostic diagnose(const MissingWait& missing) const {
    const Program& program = code_.program;
    Diagnostic diagnostic =
        program.diagnose(code_[missing.use].site, "missing-wait", Severity::Warning, messageOf(missing));
    for (const Conflict& conflict : missing.conflicts) {
      const Instruction& operation = code_[conflict.operation];
      const std::string_view verb =
          conflict.kind == Conflict::Kind::OverwritesSource ? " reads " : " writes ";
      relate(diagnostic, code_, conflict.operation,
             concat(operation.info().mnemonic, verb, nameOf(conflict.registers), " here"));
      diagnostic.dependsOnGpu |= dependsOnGpu(missing, conflict);
    }
    if (missing.tightenedBy != NoInstruction)
      relate(diagnostic, code_, missing.tightenedBy, "this later use needs the wait to be as tight as that");
    if (std::optional<Fix> fix = fixOf(missing))
      diagnostic.fixes.push_back(std::move(*fix));
    return diagnostic;
  }

  void addUse(Diagnostic& diagnostic, const MissingWait& missing) const {
    constexpr std::size_t MostUses = 32;
    if (diagnostic.related.size() >= MostUses)
      return;
    relate(diagnostic, code_, missing.use, "on another path, this use lacks the wait too");
    const std::optional<Fix> fix = fixOf(missing);
    if (!fix || diagnostic.fixes.empty())
      return;
    std::vector<Edit>& edits = diagnostic.fixes[0].edits;
    if (std::ranges::find(edits, fix->edits[0].location, &Edit::location) == edits.end())
      edits.push_back(fix->edits[0]);
  }

  std::string messageOf(const MissingWait& missing) const {
    std::vector<std::string> faults;
    for (const Conflict& conflict : missing.conflicts) {
      const std::string registers = nameOf(conflict.registers);
      const std::string name = mention(code_, conflict.operation);
      switch (conflict.kind) {
      case Conflict::Kind::Read:
        faults.push_back(concat(registers, " is read while ", name, " may still be in flight"));
        break;
      case Conflict::Kind::OverwritesResult:
        faults.push_back(concat(registers, " is overwritten while ", name, " may yet write it"));
        break;
      case Conflict::Kind::OverwritesSource:
        faults.push_back(concat(registers, " is overwritten while ", name, " may yet read it"));
        break;
      case Conflict::Kind::Return:
        faults.push_back(concat("the function returns while ", name, " may yet write ", registers));
        break;
      }
    }
    const auto returnsInAnyOrder = [](const Conflict& c) { return !isOrdered(c.queue); };
    const auto unordered = std::ranges::find_if(missing.conflicts, returnsInAnyOrder);
    const std::string_view reason = unordered == missing.conflicts.end() ? ""
                                    : unordered->queue == Queue::Scalar
                                        ? " (scalar loads return in any order)"
                                        : " (flat accesses return in any order)";
    return concat(join(faults, ", and "), "; it needs ",
                  listed(spellWait(code_, counters_, missing.needed, false)), reason);
  }

  /// Every GPU needs a wait for a load that nothing follows, but counters differ in size and in what they
  /// count.
  bool dependsOnGpu(const MissingWait& missing, const Conflict& conflict) const {
    const bool isPlainLoad =
        conflict.queue == Queue::Scalar || conflict.queue == Queue::Lds || conflict.queue == Queue::Vector;
    if (conflict.kind != Conflict::Kind::Read || !isPlainLoad || hasNumericWaits_)
      return true;
    if (conflict.queue == Queue::Scalar)
      return false;
    if (conflict.operation < missing.straightFrom || conflict.operation >= missing.use)
      return true;
    constexpr unsigned SmallestCounter = 15;
    unsigned later = 0;
    for (InstructionId id = conflict.operation + 1; id < missing.use; ++id) {
      const Tickets tickets = counters_.ticketsOf(code_[id]);
      const bool countsElsewhere =
          tickets.find(Queue::Store) || tickets.find(Queue::FlatLds) || tickets.find(Queue::Sample);
      later += tickets.find(conflict.queue) ? 1 : 0;
      if (countsElsewhere || later >= SmallestCounter)
        return true;
    }
    return false;
  }

  /// The nearest wait on these counters with none of their operations after it, or any wait just before the
  /// use.
  std::optional<Fix> tighten(const MissingWait& missing, const Wait& needed) const {
    const InstructionId farthest = missing.use - std::min(missing.use - missing.straightFrom, FarthestWait);
    for (InstructionId id = missing.use; id-- > farthest;) {
      const auto isNeeded = [&](Ticket t) { return needed.covers(counters_.counterOf(t.queue)); };
      if (std::ranges::any_of(counters_.ticketsOf(code_[id]), isNeeded))
        break;
      const std::optional<Wait> wait = counters_.waitOf(code_[id]);
      const auto coversIfNeeded = [&](Counter c) { return !needed.covers(c) || wait->covers(c); };
      if (!wait || (id + 1 != missing.use && !std::ranges::all_of(AllCounters, coversIfNeeded)))
        continue;
      // In a macro or a repetition the count may be an argument, which other expansions need as it is.
      if (code_[id].site.context != TopLevel || code_.program.isListing)
        break;
      if (std::optional<std::string> text = tightenedWait(code_, counters_, id, needed, insertions_.isMir()))
        return Fix{concat("Change the wait to ", *text), {{code_.program.spelling(code_[id].site), *text}}};
    }
    return std::nullopt;
  }

  std::optional<Fix> fixOf(const MissingWait& missing) const {
    const std::optional<Location> place = insertions_.placeBefore(missing.use);
    const bool isRepeated =
        code_.program.contexts[code_[missing.use].site.context].kind == Context::Kind::Repetition;
    if (!isRepeated)
      if (std::optional<Fix> fix = tighten(missing, missing.needed))
        return fix;
    if (!place)
      return std::nullopt;
    const std::vector<std::string> lines =
        spellWait(code_, counters_, neededAt_.at(*place), insertions_.isMir());
    return Fix{concat("Insert ", listed(lines)), {insertions_.insert(*place, lines)}};
  }

  const Code& code_;
  const Counters& counters_;
  const Insertions insertions_;
  const bool hasNumericWaits_;
  std::map<Location, Wait> neededAt_;
};

} // namespace

void checkWaits(const Analysis& analysis, const Function& function, const Cancellation& cancellation,
                std::vector<Diagnostic>& diagnostics) {
  const Code code(analysis, function);
  const Counters counters(code);
  const std::vector<MissingWait> missing = findMissingWaits(analysis, code, counters, cancellation);
  if (!missing.empty())
    Reporter(code, counters).report(missing, diagnostics);
}

} // namespace wavelens
