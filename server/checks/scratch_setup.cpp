// Whether each scratch access gets what it needs: the GIT pointer, the wave offset, the SRSRC and
// FLAT_SCRATCH. Overwriting one of them is a fault only if it is needed later, so each check starts from the
// use.
#include "checks/clobber.h"

#include "analysis/reaching_writes.h"
#include "text/strings.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace wavelens {
namespace {

using Kind = Value::Kind;
using Of = Loss::Of;

/// Each search may walk the whole function, and the first few find the causes of the rest.
constexpr unsigned MostSearches = 32;

class SetupCheck {
public:
  SetupCheck(const Checker& checker, const Function& function, const std::vector<Needs>& needs)
      : checker_(checker), program_(checker.program), function_(function), facts_(*function.values),
        needs_(needs) {}

  void run() {
    const bool gitPointerIsLost = checkGitPointer();
    if (!checkWaveOffsetClobbered() && !gitPointerIsLost)
      checkWaveOffsetMissing();
    checkSrsrc();
    checkFlatScratch();
  }

private:
  /// The earliest write over `what` from which the value in `reg` before `use` may come, through copies.
  std::optional<Clobber> findClobber(InstructionId use, Reg reg, Of what) {
    if (facts_.losses.empty() || searches_++ >= MostSearches)
      return std::nullopt;
    std::optional<Clobber> found;
    std::map<Reg, InstructionId> readers{{reg, use}};
    walkBack(function_, use, reg, [&](InstructionId id, Reg followed) -> std::optional<Reg> {
      if (!writeOf(program_, function_, id, followed))
        return program_.instructions[id].opcode == Opcode::Opaque ? std::nullopt : std::optional(followed);
      if (std::ranges::binary_search(facts_.losses, Loss{id, followed, what})) {
        if (!found || id < found->write)
          found = Clobber{id, followed, {readers[followed]}};
        return std::nullopt;
      }
      const std::optional<Reg> source = copiedFrom(id, followed);
      const bool wasEverLost = source && std::ranges::any_of(facts_.losses, [&](const Loss& l) {
                                 return l.reg == source && l.what == what;
                               });
      if (wasEverLost)
        readers[*source] = id;
      return wasEverLost ? source : followed;
    });
    return found;
  }

  std::optional<Reg> copiedFrom(InstructionId id, Reg reg) const {
    const Instruction& instruction = program_.instructions[id];
    const RegRange to = program_.registers(instruction, Role::Sdst);
    const RegRange from = program_.registers(instruction, Role::Src0);
    if (operationOf(instruction.opcode).operation != Operation::Move || from.count != to.count ||
        !to.contains(reg))
      return std::nullopt;
    return from[indexOf(reg) - indexOf(to.first)];
  }

  /// In MIR that fixes the SRSRC's place, the prologue is generated, and the fault is in the choice of place.
  Site siteOfWrite(InstructionId write) const {
    const Site site = checker_.siteOf(write);
    const bool isGenerated = function_.compiled && site.range == function_.compiled->range;
    return isGenerated && function_.compiled->statedSrsrc ? Site{*function_.compiled->statedSrsrc} : site;
  }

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

  /// Adding the wave offset to what a load gives marks it as the SRSRC.
  bool isOffsetAfter(InstructionId load) const {
    const RegRange loaded = program_.registers(program_.instructions[load], Role::Sdst);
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

  bool checkWaveOffsetClobbered() {
    const std::optional<Reg> arrival = facts_.conventions.waveOffset;
    if (!arrival || !firstWithoutWaveOffset())
      return false;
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

  const Needs* needsOfCallee(const Departure& departure) const {
    const bool isKnown = departure.ending != Node::Ending::Return && !departure.callees.empty() &&
                         departure.callees[0].first != NoFunction;
    return isKnown ? &needs_[departure.callees[0].first] : nullptr;
  }

  /// The access that a callee makes with what the departure hands it.
  InstructionId accessOfCallee(const Departure& departure) const {
    const Needs* needs = needsOfCallee(departure);
    if (!needs)
      return NoInstruction;
    return departure.descriptor.empty() ? needs->flatScratch : needs->srsrc;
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

  void reportSrsrc(const Clobber& clobber, InstructionId use, RegRange descriptor, const Function& writer) {
    if (!reportedWrites_.insert(clobber.write).second)
      return;
    const bool isCall = program_.instructions[use].info().control != Control::Next;
    Diagnostic& found = checker_.warn(
        siteOfWrite(clobber.write), "srsrc-clobbered",
        concat("this overwrites ", nameOf(clobber.reg), ", part of the SRSRC, which the ",
               isCall ? "call" : "scratch access", " at ", program_.describe(checker_.siteOf(use)),
               " still needs in ", nameOf(descriptor), "; use another register"));
    checker_.relate(found, checker_.siteOf(use),
                    isCall ? "the callee uses the SRSRC" : "the SRSRC is used here");
    if (!isCall && &writer == &function_)
      offerSrsrcFix(checker_, function_, clobber, found);
  }

  void checkDescriptor(InstructionId use, RegRange descriptor, std::uint8_t damagedWords) {
    for (; damagedWords != 0; damagedWords &= damagedWords - 1)
      if (const std::optional<Clobber> clobber =
              findClobber(use, descriptor[std::countr_zero(damagedWords)], Of::Srsrc))
        return reportSrsrc(*clobber, use, descriptor, function_);
  }

  /// Without any other sign of scratch, a descriptor with a new base is meant for another buffer.
  bool isMeantForScratch(const ScratchUse& use) const {
    constexpr std::uint8_t Base = 0b11;
    const bool hasScratch =
        function_.declared.scratchSize.primary.value > 0 || function_.stack.backendStackSize > 0;
    return (use.damagedWords & Base) == 0 || hasScratch;
  }

  void checkSrsrc() {
    std::uint8_t lastDamage = 0;
    InstructionId lastUse = 0;
    for (const ScratchAccess& access : facts_.accesses) {
      const bool isNew = access.use.damagedWords != lastDamage || lossBetween(lastUse, access.instruction);
      if (isNew && isMeantForScratch(access.use))
        checkDescriptor(access.instruction, access.use.descriptor, access.use.damagedWords);
      std::tie(lastDamage, lastUse) = std::pair(access.use.damagedWords, access.instruction);
    }
    for (const InstructionId stray : facts_.strayAccesses)
      checkDescriptor(stray, program_.registers(program_.instructions[stray], Role::Srsrc), 0b1111);
    for (const Departure& departure : facts_.departures) {
      if (departure.descriptor.empty())
        continue;
      // A callee that we cannot see is entitled to the SRSRC.
      const bool isUnseen = departure.ending == Node::Ending::Call && !needsOfCallee(departure) &&
                            departure.damagedWords != 0b1111;
      if (accessOfCallee(departure) != NoInstruction || isUnseen)
        checkDescriptor(departure.instruction, departure.descriptor, departure.damagedWords);
    }
    checkCallees();
  }

  bool lossBetween(InstructionId first, InstructionId end) const {
    const auto loss = std::ranges::lower_bound(facts_.losses, first, {}, &Loss::instruction);
    return loss != facts_.losses.end() && loss->instruction < end;
  }

  /// A callee that returns with s[0:3] changed breaks its caller's next access.
  void checkCallees() {
    for (const Call& call : function_.calls) {
      if (call.kind != CallKind::Call || call.callee == NoFunction || call.instruction == NoInstruction)
        continue;
      const Function& callee = checker_.analysis.functions[call.callee];
      if (callee.values->losses.empty() || searches_++ >= MostSearches)
        continue;
      for (const Departure& exit : callee.values->departures) {
        if (exit.ending != Node::Ending::Return || exit.damagedWords == 0)
          continue;
        const Reg reg = exit.descriptor[std::countr_zero(exit.damagedWords)];
        const std::optional<InstructionId> use = useAfter(call.instruction, reg);
        const bool mayBeRestored =
            !valuesAt(program_, callee, exit.instruction, {reg, 1}, false).front().isKnown() &&
            isReadBeforeLoss(callee, reg);
        if (const std::optional<Clobber> clobber =
                SetupCheck(checker_, callee, needs_).findClobber(exit.instruction, reg, Of::Srsrc);
            clobber && use && !mayBeRestored)
          reportSrsrc(*clobber, *use, exit.descriptor, callee);
        break;
      }
    }
  }

  bool isReadBeforeLoss(const Function& callee, Reg reg) const {
    bool isSaved = false;
    for (InstructionId id = callee.first; id < callee.values->losses.front().instruction; ++id)
      isSaved |= program_.registers(program_.instructions[id], Role::Src0).contains(reg);
    return isSaved;
  }

  std::optional<InstructionId> useAfter(InstructionId call, Reg reg) {
    const auto next = std::ranges::upper_bound(facts_.accesses, call, {}, &ScratchAccess::instruction);
    if (next == facts_.accesses.end() || !next->use.descriptor.contains(reg))
      return std::nullopt;
    bool isReached = false;
    walkBack(function_, next->instruction, reg, [&](InstructionId id, Reg followed) {
      isReached |= id == call;
      return id == call || writeOf(program_, function_, id, followed) ? std::nullopt
                                                                      : std::optional(followed);
    });
    return isReached ? std::optional(next->instruction) : std::nullopt;
  }

  void checkFlatScratch() {
    const std::optional<InstructionId> first =
        firstUse([](const ScratchAccess& a) { return a.flatScratchIsUnset; },
                 [](const Departure& d) { return d.flatScratchIsUnset && d.descriptor.empty(); });
    if (!first)
      return;
    const bool isCall = program_.instructions[*first].info().control != Control::Next;
    checker_.warn(checker_.siteOf(*first), "flat-scratch-unset",
                  concat(isCall ? "the callee uses scratch_* instructions" : "this uses scratch",
                         " before FLAT_SCRATCH is set up; on ", checker_.analysis.gpu->name,
                         " the entry point must set it to the scratch base plus the wave offset"));
  }

  const Checker& checker_;
  const Program& program_;
  const Function& function_;
  const ValueFacts& facts_;
  const std::vector<Needs>& needs_;
  unsigned searches_ = 0;
  std::set<InstructionId> reportedWrites_;
};

} // namespace

void checkScratchSetup(const Checker& checker, const Function& function, const std::vector<Needs>& needs) {
  SetupCheck(checker, function, needs).run();
}

} // namespace wavelens
