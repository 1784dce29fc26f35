#include "timing/counters.h"

namespace wavelens::timing {
namespace {

using Holds = QueueEntry::Holds;

Queue exportQueueOf(std::int64_t target) {
  constexpr int FirstPosition = 12, LastPosition = 16, FirstParameter = 32;
  if (target >= FirstParameter)
    return Queue::ParameterExport;
  return FirstPosition <= target && target <= LastPosition ? Queue::PositionExport : Queue::ColorExport;
}

/// Flat is the only way to global memory before GFX9, and hand-written kernels still use it for that, with
/// waits on vmcnt alone. A flat address can point into LDS only if a caller or the aperture supplied it.
bool flatMayReachLds(const FunctionBody& body) {
  const auto all = std::span(body.program.instructions)
                       .subspan(body.function.first, body.function.end - body.function.first);
  if (!body.gpu.hasGlobalInstructions ||
      std::ranges::none_of(all, [](const Instruction& i) { return i.info().memory.space == Space::Flat; }))
    return false;
  const auto returns = [](const Block& block) { return block.ending == Block::Ending::Return; };
  const bool isCallable = !body.function.isEntryPoint() && std::ranges::any_of(body.graph.blocks, returns);
  return !body.gpu.has("tgsplit") && (isCallable || std::ranges::any_of(all, [&](const Instruction& i) {
                                        return readsLdsAperture(body.program, i);
                                      }));
}

} // namespace

bool readsLdsAperture(const Program& program, const Instruction& instruction) {
  constexpr unsigned SharedBase = 235;
  if (instruction.operandCount != 2 || instruction.size < 4)
    return false;
  const RegRange source = program.operandsOf(instruction)[1].registers();
  return source.contains(Reg::Other) && (program.encodingOf(instruction)[0] & 0xFF) == SharedBase;
}

Counters::Counters(const Program& program, const Gpu& gpu) : program_(program), gpu_(gpu) {
  for (const Counter counter : AllCounters)
    largest_[static_cast<std::size_t>(counter)] = largestCount(gpu, counter);
}

Counters::Counters(const FunctionBody& body) : Counters(body.program, body.gpu) {
  flatReachesLds_ = flatMayReachLds(body);
}

std::string_view Counters::nameOf(Counter counter) const {
  if (!gpu_.hasSplitCounters && counter != Counter::Export && !dependsOnMode(counter))
    return counter == Counter::Load ? "vmcnt" : counter == Counter::Store ? "vscnt" : "lgkmcnt";
  return splitNameOf(counter);
}

Counter Counters::counterOf(Queue queue) const {
  switch (queue) {
  case Queue::Vector:
  case Queue::FlatVector:
    return Counter::Load;
  case Queue::Store:
    return Counter::Store;
  case Queue::Sample:
    return Counter::Sample;
  case Queue::Bvh:
    return Counter::Bvh;
  case Queue::Lds:
  case Queue::Gds:
  case Queue::FlatLds:
    return Counter::Ds;
  case Queue::Message:
  case Queue::Scalar:
    return gpu_.hasSplitCounters ? Counter::Km : Counter::Ds;
  case Queue::AsyncLoad:
  case Queue::AsyncStore:
    return Counter::Async;
  case Queue::Tensor:
    return Counter::Tensor;
  case Queue::VectorTranslation:
  case Queue::ScalarTranslation:
    return Counter::Translation;
  case Queue::VectorSources:
  case Queue::LdsSources:
    return Counter::VmVsrc;
  case Queue::PlainAlu:
  case Queue::DoubleAlu:
  case Queue::TranscendentalAlu:
  case Queue::MatrixAlu:
    return Counter::VaVdst;
  default:
    return Counter::Export;
  }
}

QueueEntries Counters::vectorEntries(const Instruction& instruction) const {
  constexpr int ReturnsOldValue = 1;
  const Memory& memory = instruction.info().memory;
  Queue queue = *memory.queue;
  if (memory.space == Space::Image && memory.isAtomic &&
      (program_.immediate(instruction, Role::Cpol).value_or(0) & ReturnsOldValue) == 0)
    queue = Queue::Store;
  const Holds holds = queue == Queue::Store ? Holds::Nothing : Holds::Result;
  if (queue == Queue::Store ? !gpu_.hasStoreCounter : !gpu_.hasSplitCounters)
    queue = Queue::Vector;
  if (memory.space == Space::Flat) {
    const bool inOrder = gpu_.isAtLeast(Generation::Gfx10);
    return {{flatReachesLds_ && !inOrder ? Queue::FlatVector : queue, holds},
            {inOrder ? Queue::Lds : Queue::FlatLds, flatReachesLds_ ? holds : Holds::Nothing}};
  }
  if (gpu_.generation == Generation::Gfx6 && memory.readsData)
    return {{queue, holds}, {Queue::StoreData, Holds::StoreData}};
  return QueueEntry{queue, holds};
}

QueueEntries Counters::entriesOf(const Instruction& instruction) const {
  const std::optional<Queue> queue = instruction.info().memory.queue;
  if (!queue)
    return {};
  if (queue == Queue::Gds || program_.immediate(instruction, Role::Gds).value_or(0) != 0)
    return {{Queue::Gds, Holds::Result}, {Queue::GdsData, Holds::SourcesAndExec}};
  switch (*queue) {
  case Queue::Vector:
  case Queue::Store:
  case Queue::Sample:
  case Queue::Bvh:
    return vectorEntries(instruction);
  case Queue::ColorExport:
    return QueueEntry{exportQueueOf(program_.immediate(program_.operandsOf(instruction)[0]).value_or(0)),
                      Holds::SourcesAndExec};
  case Queue::AsyncLoad:
  case Queue::AsyncStore:
  case Queue::Tensor:
    return QueueEntry{*queue};
  default:
    return QueueEntry{*queue, Holds::Result};
  }
}

std::optional<Wait> Counters::waitOf(const Instruction& instruction) const {
  using enum WaitInfo::Form;
  const auto [form, waitsFor] = instruction.info().wait;
  if (form == None || form == Dependencies || form == Other || (form == Barrier && !gpu_.waitsAtBarriers))
    return std::nullopt;
  const std::span<const Operand> operands = program_.operandsOf(instruction);
  // A count that comes from a register or from the linker may be anything, so we take it to be enough.
  const bool fromRegister = instruction.info().is(Trait::Sopk) && !operands[0].registers().empty();
  const unsigned operand =
      operands.empty() || fromRegister ? 0 : program_.immediate(operands.back()).value_or(0);
  Wait wait;
  const auto set = [&](Counter counter, unsigned count) {
    if ((count & largest(counter)) < largest(counter))
      wait.tighten(counter, count & largest(counter));
  };
  if (form == Waitcnt) {
    const WaitcntFields fields = decodeWaitcnt(gpu_, operand);
    set(Counter::Load, fields.vmcnt);
    set(Counter::Export, fields.expcnt);
    set(Counter::Ds, fields.lgkmcnt);
  } else if (form == Single) {
    set(waitsFor, operand);
  } else if (form == WithDs) {
    set(waitsFor, operand >> 8);
    set(Counter::Ds, operand);
  }
  // GFX12 runs the old s_waitcnt as s_wait_idle, whatever its operand.
  if (form == Everything || form == Barrier || (form == Waitcnt && gpu_.hasSplitCounters))
    for (const Counter counter : AllCounters)
      set(counter, 0);
  return wait;
}

std::optional<Wait> Counters::dependenciesOf(const Instruction& instruction) const {
  if (instruction.info().wait.form != WaitInfo::Form::Dependencies)
    return std::nullopt;
  const unsigned operand = program_.immediate(program_.operandsOf(instruction).back()).value_or(0);
  Wait wait;
  for (const auto& [counter, field] :
       {std::pair(Counter::VaVdst, Dependency::VaVdst), {Counter::VmVsrc, Dependency::VmVsrc}})
    if (waitsFor(operand, field))
      wait.tighten(counter, decodeDependency(operand, field));
  return wait.covers(Counter::VaVdst) || wait.covers(Counter::VmVsrc) ? std::optional(wait) : std::nullopt;
}

unsigned Counters::leftBy(const Wait& wait, Queue queue) const {
  // An operation that has completed has read its registers too.
  if ((queue == Queue::StoreData && wait[Counter::Load] == 0) ||
      (queue == Queue::GdsData && wait[Counter::Ds] == 0))
    return 0;
  const unsigned count = wait[counterOf(queue)];
  return isOrdered(queue) || count == 0 ? count : Wait::Any;
}

bool Counters::landsInOrder(const Instruction& earlier, Queue queue, const Instruction& later) const {
  const QueueEntries entries = entriesOf(later);
  const auto landsElsewhere = [&](QueueEntry t) { return t.holds == Holds::Result && t.queue != queue; };
  if (!isOrdered(queue) || !entries.find(queue) || std::ranges::any_of(entries, landsElsewhere))
    return false;
  if (!later.info().memory.isVector || !gpu_.isAtLeast(Generation::Gfx10))
    return true;
  // From GFX10 samples overtake loads, and from GFX12 only the counter keeps the order.
  return !gpu_.hasSplitCounters && earlier.info().memory.queue == later.info().memory.queue;
}

} // namespace wavelens::timing
