// Whether the SRSRC is whole at each access and call that needs it.
#include "checks/clobber_search.h"

#include "analysis/reaching_writes.h"
#include "text/strings.h"

#include <bit>
#include <set>

namespace wavelens {
namespace {

using Of = Loss::Of;

class SrsrcCheck : ClobberSearch {
public:
  using ClobberSearch::ClobberSearch;

  void run() {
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

private:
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
                ClobberSearch(checker_, callee, needs_).findClobber(exit.instruction, reg, Of::Srsrc);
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

  std::set<InstructionId> reportedWrites_;
};

} // namespace

void checkSrsrc(const Checker& checker, const Function& function, const std::vector<Needs>& needs) {
  SrsrcCheck(checker, function, needs).run();
}

} // namespace wavelens
