// Whether an entry point sets scratch up: the GIT pointer, the wave offset and FLAT_SCRATCH. Overwriting an
// input is a fault only if it is needed later, so each check starts from the use.
#include "checks/clobber_search.h"

#include "analysis/reaching_writes.h"
#include "text/strings.h"

#include <algorithm>

namespace wavelens {
namespace {

using Kind = Value::Kind;
using Of = Loss::Of;

class SetupCheck : ClobberSearch {
public:
  using ClobberSearch::ClobberSearch;

  void run() {
    const bool gitPointerIsLost = checkGitPointer();
    if (!checkWaveOffsetClobbered() && !gitPointerIsLost)
      checkWaveOffsetMissing();
    checkFlatScratch();
  }

private:
  void reportInput(const Clobber& clobber, std::string_view code, std::string_view input) {
    const Site site = siteOfWrite(clobber.write);
    const bool isChoice = site != checker_.siteOf(clobber.write);
    Diagnostic& found =
        checker_.warn(site, code,
                      concat(isChoice ? "building the SRSRC here overwrites " : "this overwrites ",
                             nameOf(clobber.reg), ", which holds the ", input, ", before it is read; ",
                             isChoice ? "choose four other SGPRs"
                                      : "copy it to a free SGPR first, or use other registers here"));
    if (!isChoice)
      checker_.relate(found, checker_.siteOf(clobber.readers.front()),
                      concat("the ", input, " is expected in ", nameOf(clobber.reg), " here"));
    offerInputFixes(checker_, function_, clobber, input, found);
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
      if (operationOf(instruction.opcode).operation == Operation::Add &&
          program_.registers(instruction, Role::Src0).first == loaded.first)
        return !program_.registers(instruction, Role::Src1).empty();
      if (writeOf(program_, function_, id, loaded.first))
        break;
    }
    return false;
  }

  bool checkGitPointer() {
    const auto isSound = [&](const InputUse& load) {
      return std::ranges::any_of(facts_.conventions.gitPointers,
                                 [&](Reg reg) { return load.value.isEntryOf(reg); });
    };
    if (!function_.entry.find(Input::GitPointer))
      return false;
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
      if (const std::optional<Clobber> clobber = findClobber(load.instruction, load.reg, Of::GitPointer)) {
        reportInput(*clobber, "git-pointer-clobbered", "GIT pointer");
        return true;
      }
    }
    return false;
  }

  /// Where the place is not certain, it is the register that the code adds, if the declared counts agree or
  /// what it adds makes no sense.
  bool checkLikelyWaveOffset() {
    const EntryRegister* likely = function_.entry.find(Input::WaveOffset);
    for (const InputUse& use : facts_.waveOffsetUses) {
      const bool isNonsense =
          use.value.is(Kind::Srsrc) || use.value.is(Kind::CodeHigh) || use.value.is(Kind::Code);
      const bool isLikely = likely && likely->registers.contains(use.reg) && use.value.is(Kind::Constant);
      if (facts_.conventions.waveOffsetIsAbsent || !(isNonsense || isLikely) || searches_++ >= MostSearches)
        continue;
      InstructionId first = NoInstruction;
      walkBack(function_, use.instruction, use.reg, [&](InstructionId id, Reg reg) {
        first = writeOf(program_, function_, id, reg) ? std::min(first, id) : first;
        return std::optional(reg);
      });
      if (first == NoInstruction)
        continue;
      reportInput({first, use.reg, {use.instruction}}, "wave-offset-clobbered", "wave offset");
      return true;
    }
    return false;
  }

  bool checkWaveOffsetClobbered() {
    const std::optional<Reg> arrival = facts_.conventions.waveOffset;
    if (!firstWithoutWaveOffset())
      return false;
    if (!arrival)
      return checkLikelyWaveOffset();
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
    if (first)
      reportInput(*first, "wave-offset-clobbered", "wave offset");
    return first.has_value();
  }

  /// The first access, or call to a function that makes one, for which `isFaulty` holds.
  template <typename AccessTest, typename DepartureTest>
  std::optional<InstructionId> firstUse(AccessTest accessIsFaulty, DepartureTest departureIsFaulty) const {
    InstructionId first = NoInstruction;
    if (const auto access = std::ranges::find_if(facts_.accesses, accessIsFaulty);
        access != facts_.accesses.end())
      first = access->instruction;
    for (const Departure& departure : facts_.departures)
      if (departureIsFaulty(departure) && accessOfCallee(departure) != NoInstruction)
        first = std::min(first, departure.instruction);
    return first == NoInstruction ? std::nullopt : std::optional(first);
  }

  std::optional<InstructionId> firstWithoutWaveOffset() const {
    return firstUse([](const ScratchAccess& a) { return a.use.lacksWaveOffset; },
                    [](const Departure& d) { return d.lacksWaveOffset; });
  }

  void checkWaveOffsetMissing() {
    const std::optional<InstructionId> first = firstWithoutWaveOffset();
    const bool isUnclear = std::ranges::any_of(facts_.waveOffsetUses, [](const InputUse& use) {
      return !use.value.isKnown() || use.value.is(Kind::Loaded);
    });
    // Scratch that is not enabled is `scratch-too-small`.
    if (!first || isUnclear || facts_.conventions.waveOffsetIsAbsent || function_.declared.descriptorIsBroken)
      return;
    const std::optional<Reg> arrival = facts_.conventions.waveOffset;
    Diagnostic& found = checker_.warn(
        checker_.siteOf(*first), "wave-offset-missing",
        concat("scratch is addressed without the wave offset, so every wave uses the same bytes; ", "add ",
               arrival ? nameOf(*arrival) : "it", " to the scratch base first"));
    for (const InputUse& use : facts_.waveOffsetUses)
      if (use.instruction < *first && use.value.is(Kind::Entry) && arrival && !use.value.comesFrom(*arrival))
        return checker_.relate(found, checker_.siteOf(use.instruction),
                               concat(nameOf(use.reg), " is added here, and is not the wave offset"));
  }

  /// GFX10 sets FLAT_SCRATCH through s_setreg, which names it in no operand.
  bool reachesWithoutSetUp(InstructionId use, Reg half) const {
    return walkBack(function_, use, half, [&](InstructionId id, Reg reg) {
      const bool setsRegister =
          operationOf(program_.instructions[id].opcode).operation == Operation::SetHardwareRegister;
      return setsRegister || writeOf(program_, function_, id, reg) ? std::nullopt : std::optional(reg);
    });
  }

  void checkFlatScratch() {
    const std::optional<InstructionId> first =
        firstUse([](const ScratchAccess& a) { return a.flatScratchIsUnset; },
                 [](const Departure& d) { return d.flatScratchIsUnset && d.descriptor.empty(); });
    const auto isUnwritten = [&](Reg half) {
      return valuesAt(program_, function_, *first, {half, 1}, false).front().isEntryOf(half) ||
             (function_.graph.isComplete && reachesWithoutSetUp(*first, half));
    };
    if (!first || !(isUnwritten(Reg::FlatScratchLo) || isUnwritten(Reg::FlatScratchHi)))
      return;
    const bool isCall = program_.instructions[*first].info().control != Control::Next;
    checker_.warn(checker_.siteOf(*first), "flat-scratch-unset",
                  concat(isCall ? "the callee uses scratch_* instructions" : "this uses scratch",
                         " before FLAT_SCRATCH is set up; on ", checker_.analysis.gpu->name,
                         " the entry point must set it to the scratch base plus the wave offset"));
  }
};

} // namespace

void checkScratchSetup(const Checker& checker, const Function& function, const std::vector<Needs>& needs) {
  SetupCheck(checker, function, needs).run();
}

} // namespace wavelens
