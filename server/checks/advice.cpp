// Advice on speed. It is given as hints, which fail no build, and its fixes are never applied unseen.
#include "checks/checks.h"

#include "advice/advice.h"
#include "analysis/register_counts.h"
#include "analysis/spills.h"
#include "cycles/words.h"
#include "fixes/insertion.h"
#include "fixes/setting_edits.h"
#include "fixes/wait_text.h"
#include "target/resources.h"
#include "text/strings.h"
#include "workgroup/figures.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace wavelens {
namespace {

using advice::Trim;

Diagnostic& advise(const Checker& checker, Site site, std::string message) {
  Diagnostic& hint = checker.warn(site, std::move(message));
  hint.severity = Severity::Hint;
  return hint;
}

/// How many instructions each statement gives.
const std::map<Location, std::size_t>& usesOf(const Analysis& analysis) {
  return analysis.results.get("uses of statements", [&] {
    std::map<Location, std::size_t> uses;
    for (const Instruction& instruction : analysis.program->instructions)
      ++uses[analysis.program->spelling(instruction.site)];
    return uses;
  });
}

/// Words and prices the trims of one kind.
class Adviser {
public:
  Adviser(const Checker& checker, Trim::Kind kind)
      : checker_(checker), function_(checker.function), body_(function_), counters_(body_),
        insertions_(body_) {
    // On a guessed GPU, the counters and hazards are a guess too.
    const Compilation* compiled = checker.program.compilation.get();
    if (function_.analysis->target.guessed ||
        (compiled && !(compiled->waitsAreWritten && compiled->hazardsAreWritten)))
      return;
    for (const Trim& trim : advice::trimsOf(function_))
      if (trim.kind == kind)
        trims.push_back(trim);
    if (!trims.empty())
      findLoops();
  }

  /// ", which saves an estimated 24 cycles a trip". Nothing if it saves fewer than `least`, or if it is in no
  /// loop and there is no estimate.
  std::optional<std::string> savingOf(const Trim& trim, double least) {
    const cycles::Loop* inner = innermost_.lookup(trim.instruction);
    const bool isInLoop = inner != nullptr;
    if (!cycles::isModelled(function_))
      return isInLoop ? std::optional("") : std::nullopt;
    budget_ -= isInLoop ? inner->last - inner->first : function_.end - function_.first;
    const cycles::Change change{trim.instruction, trim.wait,
                                trim.waitStates > 0 ? std::optional(trim.waitStates) : std::nullopt};
    const double saved = budget_ > 0 ? cycles::cyclesSavedBy(function_, {&change, 1}).value_or(0) : 0;
    if (saved < (isInLoop ? least : std::max(least, cycles::profileOf(function_).cycles / 50)))
      return std::nullopt;
    return concat(", which saves an estimated ", counted(cycles::rounded(saved), "cycle"),
                  isInLoop ? " a trip" : "");
  }

  /// Empty where the instruction goes.
  std::string textOf(const Trim& trim) const {
    if (trim.wait)
      return join(spellWait(body_, counters_, *trim.wait, insertions_.isMir()), " ");
    return trim.removes() ? "" : concat(insertions_.isMir() ? "S_NOP " : "s_nop ", trim.waitStates - 1);
  }

  /// One line of a macro or a repetition stands for many instructions, and all of them must allow the edit.
  void offerFix(Diagnostic& hint, const Trim& trim) {
    const Program& program = checker_.program;
    const Location place = program.spelling(checker_.siteOf(trim.instruction));
    const std::string text = textOf(trim);
    if (checker_.siteOf(trim.instruction).context != TopLevel) {
      if (edits_.empty())
        for (const Trim& other : trims)
          ++edits_[{program.spelling(checker_.siteOf(other.instruction)), textOf(other)}];
      if (usesOf(*function_.analysis).at(place) != edits_[{place, text}])
        return;
    }
    const Instruction& instruction = program.instructions[trim.instruction];
    // Taking an instruction out moves code, as putting one in does.
    if (program.isListing || program.isData(instruction) ||
        (trim.removes() &&
         !(insertions_.placeBefore(trim.instruction) && insertions_.placeBefore(trim.instruction + 1))))
      return;
    hint.fixes.push_back(
        trim.removes() ? Fix{concat("Remove this ", instruction.info().mnemonic), {insertions_.remove(place)}}
                       : Fix{concat("Change it to ", text), {{place, text}}});
  }

  std::vector<Trim> trims;

private:
  void findLoops() {
    std::set<InstructionId> left;
    for (const Trim& trim : trims)
      left.insert(trim.instruction);
    // Inner loops come later.
    for (const cycles::Loop& loop : llvm::reverse(cycles::loopsOf(function_)))
      for (auto id = left.lower_bound(loop.first); id != left.end() && *id <= loop.last; id = left.erase(id))
        innermost_[*id] = &loop;
  }

  const Checker& checker_;
  const Function& function_;
  const timing::FunctionBody body_;
  const timing::Counters counters_;
  const Insertions insertions_;
  /// For each trim that is in a loop.
  llvm::DenseMap<InstructionId, const cycles::Loop*> innermost_;
  /// How many trims ask for each edit.
  std::map<std::pair<Location, std::string>, std::size_t> edits_;
  /// In instructions that the estimates of savings may run.
  std::int64_t budget_ = 1'000'000;
};

} // namespace

void adviseOnWaits(const Checker& checker) {
  // Less is only the wait's own turn to issue.
  constexpr double WorthAHint = 8;
  Adviser adviser(checker, Trim::Kind::Wait);
  for (const Trim& trim : adviser.trims) {
    const std::optional<std::string> saving = adviser.savingOf(trim, WorthAHint);
    if (!saving)
      continue;
    Diagnostic& hint = advise(checker, checker.siteOf(trim.instruction),
                              trim.wait ? concat("this wait is stricter than any use or barrier needs: ",
                                                 adviser.textOf(trim), " serves", *saving)
                                        : concat("no use or barrier needs this wait: it can go", *saving));
    if (trim.neededBy != NoInstruction)
      checker.relate(hint, checker.siteOf(trim.neededBy), "this needs that much of it");
    adviser.offerFix(hint, trim);
  }
}

void adviseOnPadding(const Checker& checker) {
  Adviser adviser(checker, Trim::Kind::Padding);
  for (const Trim& trim : adviser.trims)
    if (const std::optional<std::string> saving = adviser.savingOf(trim, 1))
      adviser.offerFix(
          advise(checker, checker.siteOf(trim.instruction),
                 trim.removes() ? concat("no known hazard needs this padding: it can go", *saving)
                                : concat("no known hazard needs all of this padding: ", adviser.textOf(trim),
                                         " serves", *saving)),
          trim);
}

void adviseOnWrites(const Checker& checker) {
  Adviser adviser(checker, Trim::Kind::Write);
  for (const Trim& trim : adviser.trims) {
    const RegRange result =
        checker.program.operandsOf(checker.program.instructions[trim.instruction])[0].registers();
    adviser.offerFix(advise(checker, checker.siteOf(trim.instruction),
                            concat("nothing reads what this writes to ", nameOf(result))),
                     trim);
  }
}

void adviseOnRegisters(const Checker& checker) {
  const Function& function = checker.function;
  const Declared& declared = function.declared;
  const RegisterCounts& counts = countsOf(function);
  const std::optional<Occupancy>& occupancy = occupancyOf(function);
  if (!occupancy || counts.isLowerBound || function.analysis->target.guessed)
    return;
  const unsigned agprs = counts.needed[RegisterFile::Agprs].count;
  const unsigned vgprs = totalVgprs(
      *function.gpu,
      std::max<unsigned>({counts.vgprs.value_or(0), counts.needed[RegisterFile::Vgprs].count,
                          static_cast<unsigned>(declared.accumOffset.value) * (agprs > 0 ? 1 : 0)}),
      agprs);
  const unsigned sgprs =
      std::max(counts.sgprs.value_or(0), counts.needed[RegisterFile::Sgprs].count + counts.extraSgprs);
  for (const Occupancy::Resource& resource : occupancy->resources) {
    const bool isVector = resource.kind == Occupancy::Limit::Vgprs;
    const Twins& stated = isVector ? declared.vgprs : declared.sgprs;
    if (!resource.isLimiting || !(isVector || resource.kind == Occupancy::Limit::Sgprs) || !stated.primary)
      continue;
    unsigned waves = isVector ? 0 : wavesBySgprs(*function.gpu, sgprs);
    for (const auto& [room, most] : isVector ? occupancy->vgprSteps : Occupancy{}.vgprSteps)
      waves = std::max(waves, vgprs <= most ? room : 0);
    for (const Occupancy::Resource& other : occupancy->resources)
      waves = std::min(waves, &other == &resource ? waves : other.waves);
    if (waves <= occupancy->waves)
      continue;
    const unsigned enough = isVector ? vgprs : sgprs - reservedSgprs(function);
    Diagnostic& hint =
        advise(checker, stated.primary.setting->valueSite,
               concat(function.name, " declares ", counted(stated.primary.value, isVector ? "VGPR" : "SGPR"),
                      " and uses ", enough, "; declaring no more gives ", waves,
                      " waves on a SIMD instead of ", occupancy->waves));
    SettingEdits edits(checker.program);
    edits.set(stated.primary, enough);
    edits.set(stated.metadata, isVector ? vgprs : sgprs);
    if (isVector && declared.accumOffset.value > vgprs)
      edits.set(declared.accumOffset, llvm::alignTo(vgprs, 4));
    edits.markUnsafe();
    edits.distrust();
    edits.offer(hint, concat("Declare ", counted(enough, isVector ? "VGPR" : "SGPR")));
  }
}

void adviseOnSpills(const Checker& checker) {
  std::map<BlockIndex, std::vector<const SpillMove*>> byLoop;
  for (const SpillMove& move : spillsOf(checker.function).moves)
    if (move.loop != NoBlock && move.kind == SpillKind::Vgpr)
      byLoop[move.loop].push_back(&move);
  for (const auto& [loop, moves] : byLoop) {
    const auto reloads = static_cast<std::size_t>(std::ranges::count_if(moves, &SpillMove::isReload));
    Diagnostic& hint = advise(
        checker, checker.siteOf(moves.front()->instruction),
        concat("this loop ", spillsOf(checker.function).isEstimate ? "seems to go" : "goes",
               " to scratch for want of VGPRs, with ", counted(moves.size() - reloads, "spill"), " and ",
               counted(reloads, "reload"), "; keep fewer values live across it, or allow more VGPRs"));
    checker.relate(hint, checker.siteOf(graphOf(checker.function).blocks[loop].first),
                   "the loop starts here");
  }
}

} // namespace wavelens
