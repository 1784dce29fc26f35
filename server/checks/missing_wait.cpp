// Turns missing waits into diagnostics: one for each cause, with the wait that mends it.
#include "checks/checks.h"

#include "analysis/asm_effects.h"
#include "analysis/reaching_writes.h"
#include "checks/asm_timing.h"
#include "fixes/insertion.h"
#include "fixes/wait_text.h"
#include "text/strings.h"
#include "timing/missing_waits.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace wavelens {
namespace {

using namespace timing;

/// A numeric operand of s_waitcnt has its fields in other bits on other generations.
bool hasNumericWaits(const FunctionBody& body) {
  for (InstructionId id = body.function.first; id < body.function.end; ++id)
    if (body[id].info().wait.form == WaitInfo::Form::Waitcnt && body.lastImmediate(body[id]) != 0 &&
        !body.program.namesCounters(body[id]))
      return true;
  return false;
}

/// The load just before `load` whose result it replaces in one of `registers`, before anything has read that.
std::optional<Conflict> overwrittenLoad(const FunctionBody& body, InstructionId load, RegRange registers) {
  constexpr InstructionId Reach = 256;
  const auto isWhole = [&](InstructionId id, Reg reg) {
    return !writeOf(body.function, id, reg).value_or(Usage{.partial = true}).partial;
  };
  const InstructionId first = load - std::min(load - std::min(load, body.function.first), Reach);
  for (unsigned word = 0; word < registers.count; ++word) {
    const Reg reg = registers[word];
    for (InstructionId id = load; isWhole(load, reg) && body[id].info().control == Control::Next; --id) {
      if (id != load && body[id].info().mayLoad && isWhole(id, reg))
        return Conflict{.operation = id, .registers = {reg, 1}};
      // Under another EXEC, the two loads may be for different lanes.
      bool isUsed = false;
      body.function.forEachAccess(id, [&](const Access& access) {
        isUsed |= access.registers.contains(reg) ? access.usage.read || id != load
                                                 : access.usage.written && access.registers.overlaps(Exec);
      });
      if (isUsed || id == first)
        break;
    }
  }
  return std::nullopt;
}

/// In machine code `image_sample off`, which returns nothing, cannot be told from a sample into v0.
bool mayReturnNothing(const FunctionBody& body, const Conflict& conflict) {
  const Program& program = body.program;
  const Instruction& operation = body[conflict.operation];
  return (program.countsAreRounded || program.isListing || program.isData(operation)) &&
         body.function.gpu->isAtLeast(Generation::Gfx10) && operation.info().memory.queue == Queue::Sample &&
         program.registers(operation, Role::Vdata).first == Reg::Vgpr0;
}

/// The function has no stores of its own to write back.
bool writesBackForCaller(const FunctionBody& body, const Conflict& conflict) {
  return conflict.effect == Effect::WriteBack &&
         body.function.analysis->functionOf(conflict.operation) == &body.function &&
         !WaitRules::of(body.function).stateAt(conflict.operation).has(WaveState::HasStored);
}

/// The words before and after the name of the operation that is overtaken.
std::pair<std::string_view, std::string_view> wordsFor(Effect effect) {
  switch (effect) {
  case Effect::WriteBack:
    return {"a flag may be raised here while ", " is still writing the data back"};
  case Effect::Store:
    return {"the wait before this flag is only for loads, so ", " may still be in flight"};
  case Effect::FlagLoad:
    return {"the cache is invalidated while ",
            " may not have read its flag yet, so older data can get back in"};
  case Effect::ScratchStore:
    return {"the wave gives up its VGPRs and its scratch memory while ", " may still be in flight"};
  default:
    return {"this atomic would run twice if ", " were replayed"};
  }
}

/// What a reader may not expect of a queue.
std::string_view remarkOn(const Counters& counters, const Conflict& conflict) {
  const Counter counter = counters.counterOf(conflict.queue);
  if (counter == Counter::Translation)
    return " (with REPLAY_MODE set, an access runs again after a page fault)";
  if (dependsOnMode(counter))
    return " (in expert scheduling mode the hardware does not wait)";
  if (conflict.registers.contains(Reg::Scc))
    return " (the barrier answers later)";
  return isOrdered(conflict.queue)         ? ""
         : conflict.queue == Queue::Scalar ? " (scalar loads return in any order)"
                                           : " (flat accesses return in any order)";
}

bool waitsForTranslations(const FunctionBody& body) {
  for (InstructionId id = body.function.first; id < body.function.end; ++id)
    if (body[id].info().wait.counter == Counter::Translation)
      return true;
  return false;
}

class Reporter {
public:
  Reporter(const Checker& checker, const FunctionBody& body, const Counters& counters)
      : checker_(checker), body_(body), counters_(counters), insertions_(body),
        hasNumericWaits_(hasNumericWaits(body)) {}

  void report(const std::vector<MissingWait>& all) {
    // One line of a macro or a repetition stands for many instructions, and its wait must serve them all.
    for (const MissingWait& missing : all)
      if (const std::optional<Location> place = insertions_.placeBefore(missing.use))
        neededAt_[*place].tighten(missing.needed);
    // Uses on different branches lack the same wait.
    std::map<InstructionId, std::size_t> byOperation;
    // Code without any wait for xcnt was not written for its replay mode, which is one fault.
    const bool ignoresReplay = !waitsForTranslations(body_);
    for (const MissingWait& missing : all) {
      const bool isOfMode = ignoresReplay && std::ranges::all_of(missing.conflicts, [&](const Conflict& c) {
                              return counters_.counterOf(c.queue) == Counter::Translation;
                            });
      const auto [first, isNew] = byOperation.try_emplace(
          isOfMode ? NoInstruction : missing.conflicts.back().operation, checker_.found.size());
      if (isNew)
        diagnose(missing);
      else
        addUse(checker_.found[first->second], missing);
    }
  }

private:
  void diagnose(const MissingWait& missing) const {
    Diagnostic& diagnostic = checker_.warn(body_[missing.use].site, messageOf(missing));
    diagnostic.dependsOnGpu = false;
    for (const Conflict& conflict : missing.conflicts) {
      const Instruction& operation = body_[conflict.operation];
      const std::string_view verb =
          conflict.kind == Conflict::Kind::OverwritesSource ? " reads " : " writes ";
      checker_.relate(diagnostic, body_[conflict.operation].site,
                      conflict.registers.empty()
                          ? concat(operation.info().mnemonic, " starts here")
                          : concat(operation.info().mnemonic, verb, nameOf(conflict.registers), " here"));
      diagnostic.dependsOnGpu |= dependsOnGpu(missing, conflict);
    }
    if (missing.tightenedBy != NoInstruction)
      checker_.relate(diagnostic, body_[missing.tightenedBy].site,
                      "this later use needs the wait to be as tight as that");
    if (std::ranges::all_of(missing.conflicts,
                            [&](const Conflict& c) { return mayReturnNothing(body_, c); })) {
      diagnostic.severity = Severity::Information;
      diagnostic.message += ", unless the sample was written with 'off' and returns nothing";
    }
    if (std::ranges::all_of(missing.conflicts,
                            [&](const Conflict& c) { return writesBackForCaller(body_, c); })) {
      diagnostic.severity = Severity::Information;
      diagnostic.message += ", unless the caller has stored nothing";
    }
    if (missing.isDistant) {
      diagnostic.severity = Severity::Information;
      diagnostic.message += ", unless the instructions in between always take long enough";
    }
    const bool losesValue = nameLostValue(missing, diagnostic);
    blameStatement(checker_, diagnostic, causeOf(missing), missing.use);
    if (std::optional<Fix> fix = fixOf(missing)) {
      fix->mayBeSafe = !losesValue;
      diagnostic.fixes.push_back(std::move(*fix));
    }
  }

  /// Where a load's result is overwritten unread, the fault may be the choice of register, which a wait would
  /// hide.
  bool nameLostValue(const MissingWait& missing, Diagnostic& diagnostic) const {
    for (const Conflict& conflict : missing.conflicts) {
      if (isAlu(conflict.queue) || conflict.registers.contains(Reg::Scc))
        continue;
      std::optional<Conflict> lost;
      if (conflict.kind == Conflict::Kind::OverwritesResult)
        lost = conflict;
      else if (conflict.kind == Conflict::Kind::Read)
        lost = overwrittenLoad(body_, conflict.operation, conflict.registers);
      if (!lost)
        continue;
      const InstructionId second = lost->operation == conflict.operation ? missing.use : conflict.operation;
      diagnostic.message += concat("; but what ", checker_.mention(lost->operation), " loads into ",
                                   nameOf(lost->registers), " is lost, since ", checker_.mention(second),
                                   " writes there before it is read: do the registers overlap by mistake?");
      return true;
    }
    return false;
  }

  void addUse(Diagnostic& diagnostic, const MissingWait& missing) const {
    constexpr std::size_t MostUses = 32;
    if (diagnostic.related.size() >= MostUses)
      return;
    checker_.relate(diagnostic, body_[missing.use].site, "this use lacks the wait too");
    const std::optional<Fix> fix = fixOf(missing);
    if (!fix || diagnostic.fixes.empty())
      return;
    if (std::ranges::count(missing.conflicts, Conflict::Kind::OverwritesResult, &Conflict::kind) > 0)
      diagnostic.fixes[0].mayBeSafe = false;
    std::vector<Edit>& edits = diagnostic.fixes[0].edits;
    if (std::ranges::find(edits, fix->edits[0].location, &Edit::location) == edits.end())
      edits.push_back(fix->edits[0]);
  }

  std::string messageOf(const MissingWait& missing) const {
    std::vector<std::string> faults;
    for (const Conflict& conflict : missing.conflicts) {
      const std::string registers = nameOf(conflict.registers);
      const std::string name = checker_.mention(conflict.operation);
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
      case Conflict::Kind::Overtakes:
        faults.push_back(concat(wordsFor(conflict.effect).first, name, wordsFor(conflict.effect).second));
        break;
      }
    }
    faults.erase(std::ranges::unique(faults).begin(), faults.end());
    std::string_view reason;
    for (const Conflict& conflict : missing.conflicts)
      reason = reason.empty() ? remarkOn(counters_, conflict) : reason;
    return concat(join(faults, ", and "), "; it needs ",
                  listed(spellWait(body_, counters_, missing.needed, false)), reason);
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
      const QueueEntries entries = counters_.entriesOf(body_[id]);
      const bool countsElsewhere =
          entries.find(Queue::Store) || entries.find(Queue::FlatLds) || entries.find(Queue::Sample);
      later += entries.find(conflict.queue) ? 1 : 0;
      if (countsElsewhere || later >= SmallestCounter)
        return true;
    }
    return false;
  }

  /// The last of its operations that is inline assembly, else the last of all.
  InstructionId causeOf(const MissingWait& missing) const {
    for (const Conflict& conflict : llvm::reverse(missing.conflicts))
      if (asmStatementAt(body_.function, conflict.operation))
        return conflict.operation;
    return missing.conflicts.back().operation;
  }

  std::optional<Fix> fixOf(const MissingWait& missing) const {
    if (involvesInlineAssembly(body_.function, causeOf(missing), missing.use))
      return fixInStatement(body_.function, causeOf(missing), missing.use,
                            spellWait(body_, counters_, missing.needed, false),
                            spellWait(body_, counters_, drained(missing.needed), false));
    const std::optional<Location> place = insertions_.placeBefore(missing.use);
    const bool isRepeated =
        body_.program.contexts[body_[missing.use].site.context].kind == Context::Kind::Repetition;
    if (!isRepeated)
      if (std::optional<Fix> fix =
              tighteningBefore(body_, counters_, missing.use, missing.straightFrom, missing.needed))
        return fix;
    if (!place)
      return std::nullopt;
    const std::vector<std::string> lines =
        spellWait(body_, counters_, neededAt_.at(*place), insertions_.isMir());
    const bool isTighter = lines != spellWait(body_, counters_, missing.needed, insertions_.isMir());
    return Fix{concat("Insert ", listed(lines), isTighter ? ", as other expansions of this line need" : ""),
               {insertions_.insert(*place, lines)}};
  }

  const Checker& checker_;
  const FunctionBody& body_;
  const Counters& counters_;
  const Insertions insertions_;
  const bool hasNumericWaits_;
  std::map<Location, Wait> neededAt_;
};

} // namespace

void checkWaits(const Checker& checker) {
  const bool areGenerated = checker.program.compilation && !checker.program.compilation->waitsAreWritten;
  if (areGenerated && !runsInlineAssembly(checker.function))
    return;
  auto [missing, undecided] = findMissingWaits(checker.function);
  std::erase_if(missing, [&](const MissingWait& wait) {
    return areGenerated && std::ranges::none_of(wait.conflicts, [&](const Conflict& conflict) {
             return involvesInlineAssembly(checker.function, conflict.operation, wait.use);
           });
  });
  if (missing.empty())
    noteUntiedWait(checker);
  for (const auto& [function, found] : byFunction(*checker.function.analysis, missing, &MissingWait::use))
    Reporter(checker, WaitRules::of(*function).body, WaitRules::of(*function).counters).report(found);
  if (!undecided.empty())
    checker.giveUp(*undecided.begin(),
                   concat(undecided.size() > 1
                              ? concat("and at ", counted(undecided.size() - 1, "other use"), ", ")
                              : "",
                          "a load may be in flight, but it is not known whether the branches allow that"));
}

} // namespace wavelens
