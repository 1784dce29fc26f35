// Whether an entry point sets scratch up: the GIT pointer, the wave offset and FLAT_SCRATCH. Overwriting an
// input is a fault only if it is needed later, so each check starts from the use.
#include "checks/checks.h"

#include "analysis/reaching_writes.h"
#include "fixes/clobber_fixes.h"
#include "flow/search.h"
#include "text/strings.h"

#include <algorithm>

namespace wavelens {
namespace {

using Kind = Value::Kind;
using Of = Loss::Of;

class SetupCheck : ClobberSearch {
public:
  explicit SetupCheck(const Checker& checker) : ClobberSearch(checker.function), checker_(checker) {}

  void reportInput(const std::optional<Clobber>& lost, std::string_view input) {
    if (!lost)
      return;
    const Clobber& clobber = *lost;
    const Site site = siteOfWrite(clobber.write);
    const bool isChoice = site != checker_.siteOf(clobber.write);
    Diagnostic& found =
        checker_.warn(site, concat(isChoice ? "building the SRSRC here overwrites " : "this overwrites ",
                                   nameOf(clobber.reg), ", which holds the ", input, ", before it is read; ",
                                   isChoice ? "choose four other SGPRs"
                                            : "copy it to a free SGPR first, or use other registers here"));
    if (!isChoice)
      checker_.relate(found, checker_.siteOf(clobber.readers.front()),
                      concat("the ", input, " is expected in ", nameOf(clobber.reg), " here"));
    offerInputFixes(function_, clobber, input, found);
  }

  /// Using the wave offset with what a load gives marks it as the SRSRC.
  bool isOffsetAfter(InstructionId load) const {
    const RegRange loaded = program_.registers(program_.instructions[load], Role::Sdst);
    for (const InstructionId stray : facts_.strayAccesses)
      if (stray > load && program_.registers(program_.instructions[stray], Role::Srsrc) == loaded)
        return true;
    for (InstructionId id = load + 1;
         id < function_.end && program_.instructions[id].info().control == Control::Next; ++id) {
      const Instruction& instruction = program_.instructions[id];
      if (instruction.info().is(Operation::Add) &&
          program_.registers(instruction, Role::Src0).first == loaded.first)
        return !program_.registers(instruction, Role::Src1).empty();
      if (writeOf(function_, id, loaded.first))
        break;
    }
    return false;
  }

  std::optional<Clobber> lostGitPointer() {
    const auto isSound = [&](const InputUse& load) {
      return std::ranges::any_of(facts_.conventions.gitPointers,
                                 [&](Reg reg) { return load.value.isEntryOf(reg); });
    };
    if (!entryStateOf(function_).find(Input::GitPointer))
      return std::nullopt;
    const bool lacksSrsrc = std::ranges::none_of(facts_.gitLoads, isSound);
    for (const InputUse& load : facts_.gitLoads) {
      // Shaders read their other tables in just the same way, through other user data.
      const bool isNoPointer =
          load.value.has(Value::RawPc) || load.value.is(Kind::Constant) || load.value.is(Kind::Srsrc);
      const bool mayBeRestored = !load.value.isKnown() && facts_.gitPointerEscapes;
      const bool isForScratch =
          lacksSrsrc && isOffsetAfter(load.instruction) &&
          (function_.declared.scratchSize.primary.value > 0 || !load.value.is(Kind::Entry));
      if (isSound(load) || mayBeRestored ||
          !(isForScratch || (isNoPointer && (lacksSrsrc || load.value.has(Value::RawPc)))))
        continue;
      if (std::optional<Clobber> clobber = findClobber(load.instruction, load.reg, Of::GitPointer))
        return clobber;
    }
    return std::nullopt;
  }

  /// Where the place is not certain, it is the register that the code adds, if the declared counts agree or
  /// what it adds makes no sense.
  std::optional<Clobber> lostLikelyWaveOffset() {
    const EntryRegister* likely = entryStateOf(function_).find(Input::WaveOffset);
    for (const InputUse& use : facts_.waveOffsetUses) {
      const bool isNonsense =
          use.value.is(Kind::Srsrc) || use.value.is(Kind::CodeHigh) || use.value.is(Kind::Code);
      const bool isLikely = likely && likely->registers.contains(use.reg) && use.value.is(Kind::Constant);
      if (facts_.conventions.waveOffsetIsAbsent || !(isNonsense || isLikely) || searches_++ >= MostSearches)
        continue;
      InstructionId first = NoInstruction;
      flow::walkBack(facts_.graph, use.instruction, use.reg, [&](InstructionId id, Reg reg, const Block&) {
        first = writeOf(function_, id, reg) ? std::min(first, id) : first;
        return true;
      });
      if (first != NoInstruction)
        return Clobber{first, use.reg, {use.instruction}};
    }
    return std::nullopt;
  }

  std::optional<Clobber> lostWaveOffset() {
    const std::optional<Reg> arrival = facts_.conventions.waveOffset;
    if (!firstWithoutWaveOffset())
      return std::nullopt;
    if (!arrival)
      return lostLikelyWaveOffset();
    std::optional<Clobber> first;
    for (const InputUse& use : facts_.waveOffsetUses) {
      if (use.value.comesFrom(*arrival) || (!use.value.isKnown() && facts_.waveOffsetEscapes))
        continue;
      const std::optional<Clobber> clobber = findClobber(use.instruction, use.reg, Of::WaveOffset);
      if (clobber && !first)
        first = clobber;
      else if (clobber && clobber->write == first->write)
        first->readers.push_back(clobber->readers.front());
    }
    return first;
  }

  /// The first access, or call to a function that makes one, for which `isFaulty` holds.
  template <typename AccessTest, typename CallTest>
  std::optional<InstructionId> firstUse(AccessTest accessIsFaulty, CallTest callIsFaulty) const {
    InstructionId first = NoInstruction;
    if (const auto access = std::ranges::find_if(facts_.accesses, accessIsFaulty);
        access != facts_.accesses.end())
      first = access->instruction;
    for (const CallOrReturn& call : facts_.callsAndReturns)
      if (callIsFaulty(call) && accessOfCallee(call) != NoInstruction)
        first = std::min(first, call.instruction);
    return first == NoInstruction ? std::nullopt : std::optional(first);
  }

  std::optional<InstructionId> firstWithoutWaveOffset() const {
    return firstUse([](const ScratchAccess& a) { return a.use.lacksWaveOffset; },
                    [](const CallOrReturn& d) { return d.lacksWaveOffset; });
  }

  void checkWaveOffsetMissing() {
    const std::optional<InstructionId> first = firstWithoutWaveOffset();
    const bool isUnclear = std::ranges::any_of(facts_.waveOffsetUses, [](const InputUse& use) {
      return !use.value.isKnown() || use.value.is(Kind::Loaded);
    });
    // Scratch that is not enabled is `scratch-too-small`.
    if (!first || isUnclear || facts_.conventions.waveOffsetIsAbsent ||
        function_.declared.descriptorIsBroken || lostGitPointer() || lostWaveOffset())
      return;
    const std::optional<Reg> arrival = facts_.conventions.waveOffset;
    Diagnostic& found = checker_.warn(
        checker_.siteOf(*first),
        concat("scratch is addressed without the wave offset, so every wave uses the same bytes; ", "add ",
               arrival ? nameOf(*arrival) : "it", " to the scratch base first"));
    for (const InputUse& use : facts_.waveOffsetUses)
      if (use.instruction < *first && use.value.is(Kind::Entry) && arrival && !use.value.comesFrom(*arrival))
        return checker_.relate(found, checker_.siteOf(use.instruction),
                               concat(nameOf(use.reg), " is added here, and is not the wave offset"));
  }

  /// GFX10 sets FLAT_SCRATCH through s_setreg, which names it in no operand.
  bool reachesWithoutSetUp(InstructionId use, Reg half) const {
    return flow::walkBack(facts_.graph, use, half, [&](InstructionId id, Reg reg, const Block&) {
      return !program_.instructions[id].info().is(Operation::SetHardwareRegister) &&
             !writeOf(function_, id, reg);
    });
  }

  void checkFlatScratch() {
    const std::optional<InstructionId> first =
        firstUse([](const ScratchAccess& a) { return a.flatScratchIsUnset; },
                 [](const CallOrReturn& d) { return d.flatScratchIsUnset && d.descriptor.empty(); });
    const auto isUnwritten = [&](Reg half) {
      return valuesAt(function_, *first, {half, 1}, false).front().isEntryOf(half) ||
             (graphOf(function_).isComplete && reachesWithoutSetUp(*first, half));
    };
    if (!first || !(isUnwritten(Reg::FlatScratchLo) || isUnwritten(Reg::FlatScratchHi)))
      return;
    const bool isCall = program_.instructions[*first].info().control != Control::Next;
    checker_.warn(checker_.siteOf(*first),
                  concat(isCall ? "the callee uses scratch_* instructions" : "this uses scratch",
                         " before FLAT_SCRATCH is set up; on ", function_.gpu->name,
                         " the entry point must set it to the scratch base plus the wave offset"));
  }

private:
  const Checker& checker_;
};

} // namespace

void checkGitPointer(const Checker& checker) {
  SetupCheck check(checker);
  check.reportInput(check.lostGitPointer(), "GIT pointer");
}

void checkWaveOffsetClobbered(const Checker& checker) {
  SetupCheck check(checker);
  check.reportInput(check.lostWaveOffset(), "wave offset");
}

void checkWaveOffsetMissing(const Checker& checker) { SetupCheck(checker).checkWaveOffsetMissing(); }
void checkFlatScratch(const Checker& checker) { SetupCheck(checker).checkFlatScratch(); }

} // namespace wavelens
