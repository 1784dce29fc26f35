#include "timing/wait_rules.h"

#include "analysis/call_graph.h"
#include "isa/caches.h"
#include "isa/errata.h"
#include "target/llvm_private.h"

namespace wavelens::timing {
namespace {

using Holds = QueueEntry::Holds;

constexpr std::array AllEffects{Effect::WriteBack, Effect::Store, Effect::FlagLoad, Effect::ScratchStore,
                                Effect::Replay};
constexpr std::array ReadingCounters{Counter::Load, Counter::Store, Counter::Sample,
                                     Counter::Bvh,  Counter::Ds,    Counter::Async};

/// The hardware waits for xcnt before these, in either replay mode.
bool endsReplay(const OpcodeInfo& info) {
  return info.control != Control::Next || info.memory.queue == Queue::Message ||
         info.is(Operation::SignalBarrier) || info.is(Operation::AwaitBarrier) ||
         info.is(Operation::SetHardwareRegister) || info.is(Operation::GetHardwareRegister) ||
         (info.is(Trait::Sopp) && erratumOf(info) == Erratum::SetVgprMsb);
}

bool isTranslatedAsVector(const OpcodeInfo& info) {
  return info.memory.isVector || info.memory.queue == Queue::Tensor;
}

/// A prefetch from a wrong address does no harm, and a tensor transfer keeps a copy of its operands.
bool dependsOnSources(const OpcodeInfo& info) {
  return info.memory.queue && info.memory.queue != Queue::Tensor;
}

} // namespace

const WaitRules& WaitRules::of(const Function& function) {
  return function.results.get("wait rules", [&] { return WaitRules(function); });
}

WaitRules::WaitRules(const Function& function)
    : body(function), counters(body), states_(waveStatesOf(body, counters)) {
  for (InstructionId id = function.first; id < function.end; ++id) {
    const Memory& memory = body[id].info().memory;
    // Plain loads are most of the accesses, and need nothing.
    if (!memory.queue || (!memory.readsData && body[id].info().hasResult()))
      continue;
    for (const Effect effect : AllEffects)
      needed_ |= !needs(effect) && needs(id, effect) ? 1U << static_cast<unsigned>(effect) : 0;
  }
  if (body.gpu.generation == Generation::Gfx125 && !states_.empty())
    findImpliedTranslations();
}

// Addresses are translated in order, so an access that has completed vouches for all before it. Every branch
// ends a replay, so the order of the text is enough.
void WaitRules::findImpliedTranslations() {
  std::vector<std::optional<Counter>> accesses;
  for (InstructionId id = body.function.first; id < body.function.end; ++id) {
    const OpcodeInfo& info = body[id].info();
    if (!stateAt(id).replaysGroups() || info.is(Trait::Smem) || endsReplay(info)) {
      accesses.clear();
    } else if (isTranslatedAsVector(info)) {
      const QueueEntries entries = counters.entriesOf(body[id]);
      accesses.push_back(info.memory.queue ? std::optional(counters.counterOf(entries.begin()->queue))
                                           : std::nullopt);
    } else if (const std::optional<Wait> wait = counters.waitOf(body[id])) {
      std::array<unsigned, AllCounters.size()> younger{};
      const std::size_t reach =
          std::min<std::size_t>(accesses.size(), counters.largest(Counter::Translation));
      for (unsigned left = 0; left < reach; ++left) {
        const std::optional<Counter> counter = accesses[accesses.size() - 1 - left];
        if (!counter)
          continue;
        unsigned& passed = younger[static_cast<std::size_t>(*counter)];
        if (passed >= (*wait)[*counter]) {
          impliedTranslations_[id] = left;
          break;
        }
        ++passed;
      }
    }
  }
}

InstructionId WaitRules::releasingWaitBefore(InstructionId id) const {
  constexpr InstructionId Reach = 32;
  if (states_.empty() || body[id].info().is(Trait::FpAtomic) || !mayRaiseFlag(body, body[id]))
    return NoInstruction;
  InstructionId found = NoInstruction;
  for (InstructionId at = id; at-- > id - std::min(id - body.function.first, Reach);) {
    const OpcodeInfo& info = body[at].info();
    if (info.memory.isVector || (info.control != Control::Next && info.control != Control::ConditionalBranch))
      break;
    const Wait wait = counters.waitOf(body[at]).value_or(Wait());
    if (wait.covers(Counter::Store))
      return NoInstruction;
    if (wait[Counter::Load] == 0 && !wait.covers(Counter::Ds) && !stateAt(at).has(WaveState::Loading))
      found = at;
  }
  return found;
}

bool WaitRules::needs(InstructionId id, Effect effect) const {
  const OpcodeInfo& info = body[id].info();
  switch (effect) {
  case Effect::None:
    return false;
  case Effect::WriteBack:
    return mayRaiseFlag(body, body[id]);
  case Effect::Store:
    return body.gpu.hasStoreCounter && releasingWaitBefore(id) != NoInstruction;
  case Effect::FlagLoad:
    return info.memory.isVector && cacheControlOf(info).invalidates &&
           coherenceOf(body.gpu, info, policyOf(body.program, body[id])) != Coherence::ComputeUnit;
  case Effect::ScratchStore:
    return deallocates(body, body[id]);
  case Effect::Replay:
    return info.memory.isVector && info.memory.isAtomic && stateAt(id).replaysGroups();
  }
  return false;
}

Effect WaitRules::effectOf(InstructionId id) const {
  constexpr unsigned WidestFlag = 2;
  const OpcodeInfo& info = body[id].info();
  const Memory& memory = info.memory;
  if (memory.space == Space::Scratch)
    return memory.readsData && body.gpu.isAtLeast(Generation::Gfx11) &&
                   (needs(Effect::ScratchStore) || !body.function.isEntryPoint() ||
                    !callsOf(body.function).empty())
               ? Effect::ScratchStore
               : Effect::None;
  if (!info.hasResult() && !memory.readsData)
    return cacheControlOf(info).writesBack &&
                   (stateAt(id).has(WaveState::HasStored) || !body.function.isEntryPoint())
               ? Effect::WriteBack
               : Effect::None;
  if (!info.hasResult())
    return needs(Effect::Store) && !memory.isAtomic ? Effect::Store : Effect::None;
  if (!needs(Effect::FlagLoad) || memory.space == Space::Image ||
      body.program.operandsOf(body[id])[0].registers().count > WidestFlag)
    return Effect::None;
  return memory.isAtomic || coherenceOf(body.gpu, info, policyOf(body.program, body[id])) == Coherence::Device
             ? Effect::FlagLoad
             : Effect::None;
}

void WaitRules::addAluEntries(const Instruction& instruction, QueueEntries& entries) const {
  const OpcodeInfo& info = instruction.info();
  constexpr std::uint8_t MatrixSlots = 3, ScaleSlots = 2, PairSize = 16;
  if (info.matrix.unit != Matrix::Unit::Wmma) {
    const bool isDouble = llvm::AMDGPU::isDPMACCInstruction(static_cast<unsigned>(info.opcode));
    entries.add({info.is(Trait::Transcendental) ? Queue::TranscendentalAlu
                 : isDouble                     ? Queue::DoubleAlu
                                                : Queue::PlainAlu,
                 Holds::Vgprs, Effect::None, 1});
    return;
  }
  // Only gfx125x has a pipe for WMMA on narrow types. What goes there completes after all that came before.
  if (body.gpu.generation != Generation::Gfx125 || info.matrix.passes == 0) {
    entries.add({Queue::PlainAlu, Holds::Vgprs, Effect::None, MatrixSlots});
    return;
  }
  // One with scales is a pair of instructions.
  if (instruction.size == PairSize)
    entries.add({Queue::MatrixAlu, Holds::Nothing, Effect::None, ScaleSlots});
  entries.add({Queue::MatrixAlu, Holds::Vgprs, Effect::None, MatrixSlots});
  for (const Queue queue : {Queue::PlainAlu, Queue::DoubleAlu, Queue::TranscendentalAlu})
    entries.add({queue});
}

QueueEntries WaitRules::entriesAt(InstructionId id) const {
  const OpcodeInfo& info = body[id].info();
  QueueEntries entries = counters.entriesOf(body[id]);
  if (info.memory.isVector && info.memory.queue)
    entries.front().effect = effectOf(id);
  const WaveState state = stateAt(id);
  if (state.isExpert()) {
    const Holds holds = dependsOnSources(info) ? Holds::VectorSources : Holds::Nothing;
    if (isValu(info))
      addAluEntries(body[id], entries);
    if (info.memory.isVector)
      entries.add({Queue::VectorSources, holds});
    if (info.is(Trait::Ds) || info.memory.space == Space::Flat)
      entries.add({Queue::LdsSources, info.is(Trait::Ds) ? holds : Holds::Nothing});
  }
  if (state.replaysGroups() && body.gpu.mayUseXnack) {
    const Holds holds = dependsOnSources(info) ? Holds::AllSources : Holds::Nothing;
    const bool isPlain =
        holds != Holds::Nothing && !info.memory.isAtomic && (info.hasResult() || info.memory.readsData);
    if (isTranslatedAsVector(info))
      entries.add({Queue::VectorTranslation, holds,
                   isPlain && needs(Effect::Replay) ? Effect::Replay : Effect::None});
    else if (info.is(Trait::Smem))
      entries.add({Queue::ScalarTranslation, holds});
  }
  return entries;
}

std::optional<Wait> WaitRules::statedWaitAt(InstructionId id) const {
  const WaitInfo& info = body[id].info().wait;
  if (info.form == WaitInfo::Form::Dependencies)
    return stateAt(id).isExpert() ? counters.dependenciesOf(body[id]) : std::nullopt;
  if (info.counter == Counter::Translation && !(stateAt(id).replaysGroups() && body.gpu.mayUseXnack))
    return std::nullopt;
  return counters.waitOf(body[id]);
}

std::optional<Progress> WaitRules::progressAt(InstructionId id) const {
  const OpcodeInfo& info = body[id].info();
  const WaveState state = stateAt(id);
  const std::optional<Wait> stated = counters.waitOf(body[id]);
  if (!state.isExpert() && !state.replaysGroups())
    return stated ? std::optional(Progress{*stated}) : std::nullopt;
  Progress progress{stated.value_or(counters.dependenciesOf(body[id]).value_or(Wait()))};
  Wait& wait = progress.wait;
  if (stated) {
    // An access that has completed, or been translated, has read its VGPRs. Like LLVM, we let that count for
    // accesses of other kinds too.
    for (const Counter counter : ReadingCounters)
      if (state.has(WaveState::bitOf(counter)))
        wait.tighten(Counter::VmVsrc, wait[counter]);
    if (wait[Counter::Translation] == 0)
      progress.drained = Queue::VectorSources;
    else if (wait[Counter::Km] == 0)
      progress.drained = Queue::ScalarTranslation;
    else
      wait.tighten(Counter::VmVsrc, wait[Counter::Translation]);
    if (const auto implied = impliedTranslations_.find(id); implied != impliedTranslations_.end())
      wait.tighten(Counter::Translation, implied->second);
  } else if (info.is(Operation::SetHardwareRegister)) {
    for (const Counter counter : {Counter::Translation, Counter::VaVdst, Counter::VmVsrc})
      wait.tighten(counter, 0);
  } else if (state.replaysGroups() && endsReplay(info)) {
    wait.tighten(Counter::Translation, 0);
    progress.drained = Queue::VectorSources;
  } else if (state.replaysGroups() && (info.is(Trait::Smem) || isTranslatedAsVector(info))) {
    // The hardware waits between scalar and vector accesses.
    progress.drained = info.is(Trait::Smem) ? Queue::VectorTranslation : Queue::ScalarTranslation;
  } else if (info.wait.form != WaitInfo::Form::Dependencies) {
    return std::nullopt;
  }
  return progress;
}

} // namespace wavelens::timing
