#include "engine/edits/neighbourhood.h"

#include "analysis/code_map.h"
#include "analysis/values.h"
#include "checks/checks.h"
#include "engine/edits/abridged.h"
#include "workgroup/slice.h"
#include "workgroup/workgroup.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens::edits {
namespace {

/// In instructions: what is kept on each side of the edit at least, how far a loop or a branch around it may
/// reach, and the most that is kept in all.
constexpr InstructionId Margin = 64, Reach = 1000, MostKept = 3000;

class Neighbourhood {
public:
  Neighbourhood(const Patched& patch, const Function& before, const Options& options)
      : patch_(patch), program_(patch.program), before_(before), options_(options),
        end_(before.end + program_.instructions.size() - before.program().instructions.size()) {}

  std::vector<Diagnostic> findings() {
    const std::optional<Abridgement> kept = findExit() ? choose() : std::nullopt;
    if (!kept || kept->size() > std::min(MostKept, (end_ - before_.first) / 2) ||
        std::ranges::none_of(graphOf(before_).blocks, [&](const Block& b) { return b.holds(kept->resume); }))
      return {};
    const Analysis analysis = analysisOf(*kept);
    // What the gap stores to scratch is not followed.
    if (!isLikeTheKernel(analysis) ||
        (kept->gap < kept->resume && !valuesOf(analysis.functions[0]).accesses.empty()))
      return {};
    std::vector<Diagnostic> found = check(analysis.functions[0], kept->seam());
    std::erase_if(found, [&](const Diagnostic& d) { return !liesWithin(d, kept->resume, kept->end); });
    for (Diagnostic& diagnostic : found) {
      diagnostic.function = before_.id;
      diagnostic.fixes.clear();
    }
    return found;
  }

private:
  bool findExit() {
    for (exit_ = end_; exit_-- > before_.first;)
      if (program_.instructions[exit_].info().control == Control::End)
        return true;
    return false;
  }

  Analysis analysisOf(Abridgement kept) const {
    return {abridged(program_, before_.name, kept, exit_), before_.analysis->target, options_.launches};
  }

  bool isLikeTheKernel(const Analysis& analysis) const {
    return analysis.functions.size() == 1 && analysis.functions[0].kind == before_.kind &&
           analysis.functions[0].waveSize == before_.waveSize && graphOf(analysis.functions[0]).isComplete &&
           std::ranges::none_of(graphOf(analysis.functions[0]).blocks, &Block::leavesFunction);
  }

  /// Grows a range until no branch near the edit crosses its ends.
  void widen(InstructionId& first, InstructionId& end) const {
    const InstructionId low = patch_.first - std::min(patch_.first - before_.first, Reach),
                        high = std::min(patch_.end + Reach, end_);
    std::vector<std::pair<InstructionId, InstructionId>> spans;
    for (InstructionId id = low; id < high; ++id)
      if (const InstructionId target = branchTargetOf(program_, id); low <= target && target < high)
        spans.emplace_back(std::min(id, target), std::max(id + 1, target));
    std::ranges::sort(spans);
    for (const auto& [from, to] : spans)
      end = from < end && end < to ? to : end;
    std::ranges::sort(spans, std::greater(), &decltype(spans)::value_type::second);
    for (const auto& [from, to] : spans)
      first = from < first && first < to ? from : first;
  }

  std::optional<Abridgement> choose() const {
    constexpr unsigned MostTries = 4;
    Abridgement kept{before_.first, before_.first,
                     patch_.first - std::min(patch_.first - before_.first, Margin),
                     std::min(patch_.end + Margin, end_)};
    for (unsigned tries = 1;; ++tries) {
      widen(kept.resume, kept.end);
      if (kept.resume == kept.end || kept.size() > MostKept)
        return std::nullopt;
      const Analysis alone = analysisOf(kept);
      if (!isLikeTheKernel(alone))
        return std::nullopt;
      const InstructionId gap =
          startOfGap(kept.resume, workgroup::Slice(alone.functions[0], {}).blocks[0].needed);
      // Such as the count of a loop, which is set just before it.
      if (tries == MostTries || gap == kept.first || kept.resume - gap > Margin) {
        kept.gap = gap;
        return kept;
      }
      kept.resume = gap - 1;
    }
  }

  /// The first instruction from which all before `resume` can be left out.
  InstructionId startOfGap(InstructionId resume, const RegSet& needed) const {
    InstructionId start = resume, lowestTarget = resume, nextBarrier = resume;
    for (InstructionId id = resume; id-- > before_.first;) {
      const Instruction& instruction = program_.instructions[id];
      const OpcodeInfo& info = instruction.info();
      bool matters = instruction.opcode == Opcode::Opaque || info.indexesRegisters ||
                     (info.semantics.operation >= Operation::SetHardwareRegister &&
                      info.semantics.operation <= Operation::IndexingOff);
      program_.forEachAccess(instruction, before_.waveSize, [&](const Access& access) {
        matters |= access.usage.written && needed.hasAny(access.registers);
      });
      if (info.control != Control::Next) {
        // A wave that skips a barrier is out of step from there on.
        const InstructionId target = branchTargetOf(program_, id);
        matters |= info.control == Control::DirectCall || target > nextBarrier;
        lowestTarget = std::min(lowestTarget, target);
      }
      if (matters)
        break;
      nextBarrier = workgroup::isBarrier(info) ? id : nextBarrier;
      start = lowestTarget >= id ? id : start;
    }
    return start;
  }

  std::vector<Diagnostic> check(const Function& kernel, InstructionId seam) const {
    std::vector<Diagnostic> found;
    const auto run = [&](std::string_view code, void (*check)(const Checker&)) {
      check({kernel, kernel.program(), code, found, options_});
    };
    run("missing-wait", checkWaits);
    run("hazard", checkHazards);
    // The gap may change global addresses, and the data that decides whether two writes conflict.
    if (const workgroup::Findings* findings = workgroup::findingsOf(kernel);
        findings && std::ranges::all_of(findings->races, [&](const workgroup::Race& race) {
          return race.isLds && race.earlier.writes != race.later.writes &&
                 std::min(race.earlier.instruction, race.later.instruction) >= seam;
        }))
      run("data-race", checkRaces);
    return found;
  }

  /// What reaches over the seam, or to the copy of the exit, is our own making.
  bool liesWithin(const Diagnostic& diagnostic, InstructionId first, InstructionId end) const {
    const auto textOf = [&](InstructionId id) { return program_.anchor(program_.instructions[id].site); };
    const Range code{textOf(before_.first).begin, textOf(end_ - 1).end},
        kept{first > before_.first ? textOf(first - 1).end : code.begin,
             end < end_ ? textOf(end).begin : code.end};
    const auto isIn = [](Range outer, Range range) {
      return outer.begin <= range.begin && range.end <= outer.end;
    };
    return diagnostic.severity == Severity::Warning && isIn(kept, diagnostic.range) &&
           std::ranges::all_of(diagnostic.related, [&](const Related& related) {
             const auto [file, range] = related.location;
             return file != CheckedFile || !isIn(code, range) || isIn(kept, range);
           });
  }

  const Patched& patch_;
  const Program& program_;
  /// As it was before the edit.
  const Function& before_;
  const Options& options_;
  InstructionId end_;
  InstructionId exit_ = NoInstruction;
};

} // namespace

std::vector<Diagnostic> findingsNear(const Patched& patch, const Snapshot& previous) {
  const trace::Span span("check near edit");
  const Function* kernel = previous.analysis.functionOf(patch.first);
  const std::size_t added = patch.program.instructions.size() - previous.program().instructions.size();
  if (!kernel || !kernel->isEntryPoint() || previous.analysis.target.guessed ||
      patch.end - added > kernel->end)
    return {};
  return Neighbourhood(patch, *kernel, previous.options).findings();
}

} // namespace wavelens::edits
