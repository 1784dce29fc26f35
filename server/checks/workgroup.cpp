// Turns what the run of a workgroup found into diagnostics.
#include "checks/checks.h"

#include "analysis/occupancy.h"
#include "checks/asm_timing.h"
#include "fixes/insertion.h"
#include "fixes/wait_text.h"
#include "target/resources.h"
#include "text/strings.h"
#include "workgroup/words.h"

namespace wavelens {
namespace {

using namespace workgroup;

/// What rests on a guessed launch is no proof.
Diagnostic& report(const Checker& checker, const Findings& findings, InstructionId at, std::string message) {
  Diagnostic& diagnostic = checker.warn(checker.siteOf(at), std::move(message));
  if (findings.launch.isGuess) {
    diagnostic.severity = Severity::Information;
    diagnostic.message += concat(", if the workgroup has ", describeSize(findings.launch),
                                 " work-items; --workgroup-size says how many it has");
  }
  if (at < checker.function.first || at >= checker.function.end)
    checker.relate(diagnostic, checker.function.site, "when this kernel calls it");
  return diagnostic;
}

void reportUnawaited(const Checker& checker, const Findings& findings, const Race& race) {
  const timing::FunctionBody body(*checker.function.analysis->functionOf(race.waitBefore));
  const timing::Counters counters(body);
  const Insertions insertions(body);
  const bool isAtBarrier = race.waitBefore != race.later.instruction;
  Diagnostic& diagnostic =
      report(checker, findings, race.later.instruction,
             concat(witnessOf(checker.program, race), "; that ", race.earlier.writes ? "write" : "read",
                    " may still be in flight",
                    isAtBarrier ? concat(" at ", checker.mention(race.waitBefore), ", which needs ")
                                : ", so this needs ",
                    listed(spellWait(body, counters, race.wait, false)), " before it"));
  if (involvesInlineAssembly(checker.function, race.earlier.instruction, race.waitBefore)) {
    blameStatement(checker, diagnostic, race.earlier.instruction, race.waitBefore);
    if (std::optional<Fix> fix = fixInStatement(checker.function, race.earlier.instruction, race.waitBefore,
                                                spellWait(body, counters, race.wait, false),
                                                spellWait(body, counters, drained(race.wait), false))) {
      fix->mayBeSafe = !findings.launch.isGuess;
      diagnostic.fixes.push_back(std::move(*fix));
    }
    checker.relate(diagnostic, checker.siteOf(race.later.instruction), "the later access");
    return;
  }
  if (checker.program.compilation && !checker.program.compilation->waitsAreWritten) {
    diagnostic.message += isAtBarrier ? "; a release fence before the barrier gives that" : "";
    return;
  }
  const auto block =
      std::ranges::find_if(body.graph.blocks, [&](const Block& b) { return b.holds(race.waitBefore); });
  std::optional<Fix> fix = tighteningBefore(body, counters, race.waitBefore, block->first, race.wait);
  if (const std::optional<Location> place = insertions.placeBefore(race.waitBefore); !fix && place) {
    // One line of a macro stands for many barriers, and its wait must serve them all.
    timing::Wait wait = race.wait;
    for (const Race& other : findings.races)
      if (other.waitBefore >= body.function.first && other.waitBefore < body.function.end &&
          insertions.placeBefore(other.waitBefore) == place)
        wait.tighten(other.wait);
    const std::vector<std::string> lines = spellWait(body, counters, wait, insertions.isMir());
    fix = {concat("Insert ", listed(lines), isAtBarrier ? " before the barrier" : ""),
           {insertions.insert(*place, lines)}};
  }
  if (fix) {
    fix->mayBeSafe = !findings.launch.isGuess;
    diagnostic.fixes.push_back(std::move(*fix));
  }
}

std::string messageOf(const Checker& checker, const Findings& findings, const Mismatch& mismatch) {
  const std::string wave = concat("wave ", mismatch.wave);
  switch (mismatch.kind) {
  case Mismatch::Kind::OutOfStep:
    return concat(wave, " meets this barrier, but wave ", mismatch.otherWave, " skips it and is at ",
                  checker.mention(mismatch.other), " meanwhile; from here they are one barrier apart");
  case Mismatch::Kind::SignalTwice:
    return concat(wave, " signals the barrier again, with no wait since ", checker.mention(mismatch.other));
  case Mismatch::Kind::WaitWithoutSignal:
    return concat(wave, " waits at a barrier that it has not signalled, so it may wait for ever");
  case Mismatch::Kind::NeverSignalled:
    return concat(wave, " waits at a named barrier, but no wave signals one");
  case Mismatch::Kind::WaitWithoutJoin:
    return concat(wave, " waits at a named barrier, but has joined none");
  case Mismatch::Kind::TooManyMembers:
    break;
  }
  return concat("the barrier is to wait for more waves than the ", findings.waves, " that the workgroup has");
}

} // namespace

void checkRaces(const Checker& checker) {
  const Findings* findings = findingsOf(checker.function);
  if (!findings)
    return;
  for (const Race& race : findings->races) {
    if (race.waitBefore == NoInstruction)
      report(checker, *findings, race.later.instruction,
             concat(witnessOf(checker.program, race), ", with no barrier between"));
    else
      reportUnawaited(checker, *findings, race);
    Diagnostic& diagnostic = checker.found.back();
    if (race.needsAllLanes) {
      diagnostic.severity = Severity::Information;
      diagnostic.message += ", unless an argument keeps most lanes of each wave out; --arg gives its value";
    }
    checker.relate(
        diagnostic, checker.siteOf(race.earlier.instruction),
        concat("wave ", race.earlier.wave, race.earlier.writes ? " writes" : " reads", " them here"));
    if (race.waitBefore != NoInstruction && race.waitBefore != race.later.instruction)
      checker.relate(diagnostic, checker.siteOf(race.waitBefore),
                     "this barrier orders only what is complete before it");
  }
  // Without LDS, a gap in the flow graph has its note or its error already.
  if (findings->shortfall && (!findings->ldsAccesses.empty() || graphOf(checker.function).isComplete))
    checker.giveUp(findings->shortfall->instruction, findings->shortfall->reason);
}

void checkBarriers(const Checker& checker) {
  const Findings* findings = findingsOf(checker.function);
  for (const Mismatch& mismatch : findings ? std::span(findings->mismatches) : std::span<const Mismatch>{}) {
    Diagnostic& diagnostic =
        report(checker, *findings, mismatch.barrier, messageOf(checker, *findings, mismatch));
    if (mismatch.other != NoInstruction)
      checker.relate(diagnostic, checker.siteOf(mismatch.other),
                     mismatch.kind == Mismatch::Kind::OutOfStep
                         ? concat("wave ", mismatch.otherWave, " is here")
                         : "the first signal");
  }
}

void checkLdsRange(const Checker& checker) {
  const Findings* findings = findingsOf(checker.function);
  const std::optional<std::uint64_t> declared = findings ? ldsSizeOf(checker.function) : std::nullopt;
  if (!declared || findings->neededLds == 0)
    return;
  const std::optional<std::uint64_t> added = findings->launch.dynamicLds;
  const auto size = static_cast<std::int64_t>(*declared + added.value_or(0));
  const auto first = std::ranges::find_if(findings->ldsAccesses,
                                          [&](const auto& entry) { return entry.second.furthest > size; });
  if (first == findings->ldsAccesses.end())
    return;
  const auto& [id, access] = *first;
  Diagnostic& diagnostic =
      report(checker, *findings, id,
             concat("wave ", access.furthestWave, " of ", findings->waves, " reaches byte ",
                    access.furthest - 1, " of LDS, but the kernel declares ", counted(*declared, "byte"),
                    added.value_or(0) > 0 ? concat(" and the launch adds ", *added) : "",
                    "; the code needs at least ", findings->neededLds));
  if (const unsigned most = mostLds(*checker.function.gpu); findings->neededLds > most) {
    diagnostic.message += concat(", and ", checker.function.gpu->name, " has ", most);
  } else if (!added) {
    diagnostic.severity = Severity::Information;
    diagnostic.message += ", so the launch must add the rest; --dynamic-lds says how much it adds";
  }
}

} // namespace wavelens
