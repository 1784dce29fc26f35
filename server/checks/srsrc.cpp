// Whether the SRSRC is whole at each access and call that needs it.
#include "checks/checks.h"

#include "analysis/reaching_writes.h"
#include "analysis/stack.h"
#include "fixes/clobber_fixes.h"
#include "flow/search.h"
#include "text/strings.h"

#include <bit>
#include <set>

namespace wavelens {
namespace {

using Of = Loss::Of;

class SrsrcCheck : ClobberSearch {
public:
  explicit SrsrcCheck(const Checker& checker) : ClobberSearch(checker.function), checker_(checker) {}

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
    for (const CallOrReturn& call : facts_.callsAndReturns) {
      if (call.descriptor.empty())
        continue;
      // A callee that we cannot see is entitled to the SRSRC.
      const bool isUnseen =
          call.ending == Block::Ending::Call && !needsOfCallee(call) && call.damagedWords != 0b1111;
      if (accessOfCallee(call) != NoInstruction || isUnseen)
        checkDescriptor(call.instruction, call.descriptor, call.damagedWords);
    }
    checkCallees();
  }

private:
  void reportSrsrc(const Clobber& clobber, InstructionId use, RegRange descriptor, const Function& writer) {
    if (!reportedWrites_.insert(clobber.write).second)
      return;
    const bool isCall = program_.instructions[use].info().control != Control::Next;
    Diagnostic& found = checker_.warn(
        siteOfWrite(clobber.write),
        concat("this overwrites ", nameOf(clobber.reg), ", part of the SRSRC, which the ",
               isCall ? "call" : "scratch access", " at ", program_.describe(checker_.siteOf(use)),
               " still needs in ", nameOf(descriptor), "; use another register"));
    checker_.relate(found, checker_.siteOf(use),
                    isCall ? "the callee uses the SRSRC" : "the SRSRC is used here");
    if (!isCall && &writer == &function_)
      offerSrsrcFix(function_, clobber, found);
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
        function_.declared.scratchSize.primary.value > 0 || stackOf(function_).backendStackSize > 0;
    return (use.damagedWords & Base) == 0 || hasScratch;
  }

  bool lossBetween(InstructionId first, InstructionId end) const {
    const auto loss = std::ranges::lower_bound(facts_.losses, first, {}, &Loss::instruction);
    return loss != facts_.losses.end() && loss->instruction < end;
  }

  /// A callee that returns with s[0:3] changed breaks its caller's next access.
  void checkCallees() {
    for (const Call& call : callsOf(function_)) {
      if (call.kind != CallKind::Call || call.callee == NoFunction || call.instruction == NoInstruction)
        continue;
      const Function& callee = function_.analysis->functions[call.callee];
      if (valuesOf(callee).losses.empty() || searches_++ >= MostSearches)
        continue;
      for (const CallOrReturn& exit : valuesOf(callee).callsAndReturns) {
        if (exit.ending != Block::Ending::Return || exit.damagedWords == 0)
          continue;
        const Reg reg = exit.descriptor[std::countr_zero(exit.damagedWords)];
        const std::optional<InstructionId> use = useAfter(call.instruction, reg);
        const bool mayBeRestored = !valuesAt(callee, exit.instruction, {reg, 1}, false).front().isKnown() &&
                                   isReadBeforeLoss(callee, reg);
        if (const std::optional<Clobber> clobber =
                ClobberSearch(callee).findClobber(exit.instruction, reg, Of::Srsrc);
            clobber && use && !mayBeRestored)
          reportSrsrc(*clobber, *use, exit.descriptor, callee);
        break;
      }
    }
  }

  bool isReadBeforeLoss(const Function& callee, Reg reg) const {
    bool isSaved = false;
    for (InstructionId id = callee.first; id < valuesOf(callee).losses.front().instruction; ++id)
      isSaved |= program_.registers(program_.instructions[id], Role::Src0).contains(reg);
    return isSaved;
  }

  std::optional<InstructionId> useAfter(InstructionId call, Reg reg) {
    const auto next = std::ranges::upper_bound(facts_.accesses, call, {}, &ScratchAccess::instruction);
    if (next == facts_.accesses.end() || !next->use.descriptor.contains(reg))
      return std::nullopt;
    bool isReached = false;
    flow::walkBack(facts_.graph, next->instruction, reg, [&](InstructionId id, Reg, const Block&) {
      isReached |= id == call;
      return id != call && !writeOf(function_, id, reg);
    });
    return isReached ? std::optional(next->instruction) : std::nullopt;
  }

  const Checker& checker_;
  std::set<InstructionId> reportedWrites_;
};

} // namespace

void checkSrsrc(const Checker& checker) { SrsrcCheck(checker).run(); }

} // namespace wavelens
