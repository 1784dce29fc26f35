#include "timing/counters.h"

#include "text/strings.h"
#include "timing/llvm_facts.h"

namespace wavelens::timing {
namespace {

using Holds = Ticket::Holds;

enum class Unit : std::uint8_t {
  None,
  Vector,
  Lds,
  AlwaysGds,
  Scalar,
  Message,
  Export,
  LdsDirect,
  Async,
  Tensor
};
enum class WaitForm : std::uint8_t { None, Waitcnt, Single, WithDs, Everything, Barrier };

/// What the counters need to know of an opcode, on any GPU.
struct CounterUse {
  Unit unit = Unit::None;
  /// For Unit::Vector, its queue where counters are split.
  Queue queue = Queue::Vector;
  bool isFlat = false;
  bool isImageAtomic = false;
  bool readsData = false;
  Half dataHalf = Half::Whole;
  WaitForm wait = WaitForm::None;
  Counter waitsFor = Counter::Load;
};

bool isVectorMemory(const OpcodeInfo& info) {
  if (info.is(Trait::Flat))
    return !contains(info.mnemonic, "prefetch");
  return info.is(Trait::Mubuf) || info.is(Trait::Mtbuf) || info.is(Trait::Mimg) || info.is(Trait::Vimage) ||
         info.is(Trait::Vsample);
}

Unit unitOf(const OpcodeInfo& info) {
  const std::string& name = info.mnemonic;
  if (name.starts_with("tensor_"))
    return Unit::Tensor;
  if (contains(name, "_async_"))
    return Unit::Async;
  if (isVectorMemory(info))
    return Unit::Vector;
  if (info.is(Trait::LdsDirect))
    return Unit::LdsDirect;
  if (info.is(Trait::Export))
    return Unit::Export;
  if (startsWithAny(name, {"ds_gws_", "ds_ordered_count", "ds_add_gs_reg", "ds_sub_gs_reg"}))
    return Unit::AlwaysGds;
  if (info.is(Trait::Ds))
    return name == "ds_nop" ? Unit::None : Unit::Lds;
  if (name.starts_with("s_sendmsg"))
    return Unit::Message;
  const bool isScalarMemory = info.is(Trait::Smem) && !contains(name, "prefetch");
  return isScalarMemory || startsWithAny(name, {"s_get_barrier_state", "s_barrier_signal_isfirst"})
             ? Unit::Scalar
             : Unit::None;
}

Queue vectorQueueOf(const OpcodeInfo& info) {
  const std::string& name = info.mnemonic;
  const bool returnsData = !info.usage.empty() && info.usage[0].written;
  if (contains(name, "bvh"))
    return Queue::Bvh;
  if (startsWithAny(name, {"image_sample", "image_gather", "image_get_lod", "image_msaa_load"}) ||
      info.is(Trait::Vsample))
    return Queue::Sample;
  const bool stores = contains(name, "_store") || contains(name, "_atomic") || name.starts_with("global_wb");
  return stores && !returnsData ? Queue::Store : Queue::Vector;
}

Half halfOf(const OpcodeInfo& info) {
  const std::string& name = info.mnemonic;
  if (contains(name, "_d16_hi"))
    return Half::High;
  const bool isNarrowStore = (contains(name, "_store_") || name.starts_with("ds_write_")) &&
                             (name.ends_with("_b8") || name.ends_with("_b16") || name.ends_with("_byte") ||
                              name.ends_with("_short"));
  return isNarrowStore || (contains(name, "_d16") && !contains(name, "_xy")) ? Half::Low : Half::Whole;
}

void describeWait(const OpcodeInfo& info, CounterUse& use) {
  struct Form {
    std::string_view mnemonic;
    WaitForm form;
    Counter counter = Counter::Load;
  };
  static constexpr auto Forms = std::to_array<Form>({
      {"s_waitcnt", WaitForm::Waitcnt},
      {"s_waitcnt_vmcnt", WaitForm::Single, Counter::Load},
      {"s_waitcnt_vscnt", WaitForm::Single, Counter::Store},
      {"s_waitcnt_expcnt", WaitForm::Single, Counter::Export},
      {"s_waitcnt_lgkmcnt", WaitForm::Single, Counter::Ds},
      {"s_wait_loadcnt", WaitForm::Single, Counter::Load},
      {"s_wait_storecnt", WaitForm::Single, Counter::Store},
      {"s_wait_samplecnt", WaitForm::Single, Counter::Sample},
      {"s_wait_bvhcnt", WaitForm::Single, Counter::Bvh},
      {"s_wait_expcnt", WaitForm::Single, Counter::Export},
      {"s_wait_dscnt", WaitForm::Single, Counter::Ds},
      {"s_wait_kmcnt", WaitForm::Single, Counter::Km},
      {"s_wait_asynccnt", WaitForm::Single, Counter::Async},
      {"s_wait_tensorcnt", WaitForm::Single, Counter::Tensor},
      {"s_wait_loadcnt_dscnt", WaitForm::WithDs, Counter::Load},
      {"s_wait_storecnt_dscnt", WaitForm::WithDs, Counter::Store},
      {"s_wait_idle", WaitForm::Everything},
      {"s_barrier", WaitForm::Barrier},
  });
  const auto* found = std::ranges::find(Forms, info.mnemonic, &Form::mnemonic);
  if (found != Forms.end()) {
    use.wait = found->form;
    use.waitsFor = found->counter;
  } else if (info.is(Trait::Vinterp)) {
    use.wait = WaitForm::Single;
    use.waitsFor = Counter::Export;
  }
}

CounterUse describeCounterUse(Opcode opcode) {
  const OpcodeInfo& info = infoOf(opcode);
  CounterUse use{unitOf(info), vectorQueueOf(info)};
  use.isFlat = info.mnemonic.starts_with("flat_");
  use.isImageAtomic = info.mnemonic.starts_with("image_atomic");
  use.readsData = contains(info.mnemonic, "_store") || contains(info.mnemonic, "_atomic");
  if (use.unit == Unit::Vector || use.unit == Unit::Lds)
    use.dataHalf = halfOf(info);
  describeWait(info, use);
  return use;
}

const CounterUse& useOf(Opcode opcode) {
  static constinit PerOpcode<CounterUse, describeCounterUse> table;
  return table[opcode];
}

Queue exportQueueOf(std::int64_t target) {
  constexpr int FirstPosition = 12, LastPosition = 16, FirstParameter = 32;
  if (target >= FirstParameter)
    return Queue::ParameterExport;
  return FirstPosition <= target && target <= LastPosition ? Queue::PositionExport : Queue::ColorExport;
}

bool readsLdsAperture(const Program& program, const Instruction& instruction) {
  constexpr unsigned SharedBase = 235;
  if (instruction.operandCount != 2 || instruction.size < 4)
    return false;
  const RegRange source = program.operandsOf(instruction)[1].registers();
  return source.contains(Reg::Other) && (program.encodingOf(instruction)[0] & 0xFF) == SharedBase;
}

/// Flat is the only way to global memory before GFX9, and hand-written kernels still use it for that, with
/// waits on vmcnt alone. A flat address can point into LDS only if a caller or the aperture supplied it.
bool flatMayReachLds(const Code& code) {
  const auto all = std::span(code.program.instructions)
                       .subspan(code.function.first, code.function.end - code.function.first);
  if (code.gpu.major < 9 ||
      std::ranges::none_of(all, [](const Instruction& i) { return useOf(i.opcode).isFlat; }))
    return false;
  const auto returns = [](const Node& node) { return node.ending == Node::Ending::Return; };
  const bool isCallable =
      !code.function.isEntryPoint() && std::ranges::any_of(code.function.graph.nodes, returns);
  return !code.gpu.has("tgsplit") && (isCallable || std::ranges::any_of(all, [&](const Instruction& i) {
                                        return readsLdsAperture(code.program, i);
                                      }));
}

} // namespace

Half dataHalfOf(Opcode opcode) { return useOf(opcode).dataHalf; }

Counters::Counters(const Program& program, const Gpu& gpu) : program_(program), gpu_(gpu) {
  constexpr unsigned SixBits = 63;
  const WaitcntFields fields = decodeWaitcnt(gpu, ~0U);
  const SplitCounterLimits split = splitCounterLimits(gpu);
  const std::array<unsigned, AllCounters.size()> limits{fields.vmcnt, SixBits,       split.sample,
                                                        split.bvh,    fields.expcnt, fields.lgkmcnt,
                                                        split.km,     SixBits,       SixBits};
  std::ranges::copy(limits, largest_.begin());
}

Counters::Counters(const Code& code) : Counters(code.program, code.gpu) {
  flatReachesLds_ = flatMayReachLds(code);
}

std::string_view Counters::nameOf(Counter counter) const {
  constexpr std::array Names{"loadcnt", "storecnt", "samplecnt", "bvhcnt",   "expcnt",
                             "dscnt",   "kmcnt",    "asynccnt",  "tensorcnt"};
  if (!isSplit() && counter != Counter::Export)
    return counter == Counter::Load ? "vmcnt" : counter == Counter::Store ? "vscnt" : "lgkmcnt";
  return Names[static_cast<std::size_t>(counter)];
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
    return isSplit() ? Counter::Km : Counter::Ds;
  case Queue::AsyncLoad:
  case Queue::AsyncStore:
    return Counter::Async;
  case Queue::Tensor:
    return Counter::Tensor;
  default:
    return Counter::Export;
  }
}

Tickets Counters::vectorTickets(const Instruction& instruction) const {
  constexpr int ReturnsOldValue = 1;
  const CounterUse& use = useOf(instruction.opcode);
  Queue queue = use.queue;
  if (use.isImageAtomic && (program_.immediate(instruction, Role::Cpol).value_or(0) & ReturnsOldValue) == 0)
    queue = Queue::Store;
  const Holds holds = queue == Queue::Store ? Holds::Nothing : Holds::Result;
  if (queue == Queue::Store ? gpu_.major < 10 : !isSplit())
    queue = Queue::Vector;
  if (use.isFlat) {
    const bool inOrder = gpu_.major >= 10;
    return {{flatReachesLds_ && !inOrder ? Queue::FlatVector : queue, holds},
            {inOrder ? Queue::Lds : Queue::FlatLds, flatReachesLds_ ? holds : Holds::Nothing}};
  }
  if (gpu_.major == 6 && use.readsData)
    return {{queue, holds}, {Queue::StoreData, Holds::StoreData}};
  return Ticket{queue, holds};
}

Tickets Counters::ticketsOf(const Instruction& instruction) const {
  const Tickets gds{{Queue::Gds, Holds::Result}, {Queue::GdsData, Holds::SourcesAndExec}};
  switch (useOf(instruction.opcode).unit) {
  case Unit::None:
    return {};
  case Unit::Vector:
    return vectorTickets(instruction);
  case Unit::Lds:
    return program_.immediate(instruction, Role::Gds).value_or(0) != 0 ? gds
                                                                       : Ticket{Queue::Lds, Holds::Result};
  case Unit::AlwaysGds:
    return gds;
  case Unit::Scalar:
    return Ticket{Queue::Scalar, Holds::Result};
  case Unit::Message:
    return Ticket{Queue::Message, Holds::Result};
  case Unit::Export:
    return Ticket{exportQueueOf(program_.immediate(program_.operandsOf(instruction)[0]).value_or(0)),
                  Holds::SourcesAndExec};
  case Unit::LdsDirect:
    return Ticket{Queue::LdsDirect, Holds::Result};
  case Unit::Async:
    return Ticket{useOf(instruction.opcode).readsData ? Queue::AsyncStore : Queue::AsyncLoad};
  case Unit::Tensor:
    return Ticket{Queue::Tensor};
  }
  return {};
}

std::optional<Wait> Counters::waitOf(const Instruction& instruction) const {
  const CounterUse& use = useOf(instruction.opcode);
  if (use.wait == WaitForm::None ||
      (use.wait == WaitForm::Barrier && !gpu_.has("auto-waitcnt-before-barrier")))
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
  if (use.wait == WaitForm::Waitcnt) {
    const WaitcntFields fields = decodeWaitcnt(gpu_, operand);
    set(Counter::Load, fields.vmcnt);
    set(Counter::Export, fields.expcnt);
    set(Counter::Ds, fields.lgkmcnt);
  } else if (use.wait == WaitForm::Single) {
    set(use.waitsFor, operand);
  } else if (use.wait == WaitForm::WithDs) {
    set(use.waitsFor, operand >> 8);
    set(Counter::Ds, operand);
  }
  // GFX12 runs the old s_waitcnt as s_wait_idle, whatever its operand.
  if (use.wait == WaitForm::Everything || use.wait == WaitForm::Barrier ||
      (use.wait == WaitForm::Waitcnt && isSplit()))
    for (const Counter counter : AllCounters)
      set(counter, 0);
  return wait;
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
  const Tickets tickets = ticketsOf(later);
  const auto landsElsewhere = [&](Ticket t) { return t.holds == Holds::Result && t.queue != queue; };
  if (!isOrdered(queue) || !tickets.find(queue) || std::ranges::any_of(tickets, landsElsewhere))
    return false;
  if (useOf(later.opcode).unit != Unit::Vector || gpu_.major < 10)
    return true;
  // From GFX10 samples overtake loads, and from GFX12 only the counter keeps the order.
  return !isSplit() && useOf(earlier.opcode).queue == useOf(later.opcode).queue;
}

} // namespace wavelens::timing
