#include "timing/wave_states.h"

#include "analysis/call_graph.h"
#include "flow/solver.h"
#include "isa/caches.h"
#include "timing/hazard_kinds.h"

#include <ranges>

namespace wavelens::timing {
namespace {

using enum WaveState::Bit;

constexpr std::uint32_t AfterOtherCode = WaveState::AnyCounter | Loading;

bool writesGlobalMemory(const OpcodeInfo& info) {
  const Space space = info.memory.space;
  return info.memory.readsData && space != Space::None && space != Space::Lds && space != Space::Scratch;
}

bool maySetMode(const FunctionBody& body, const Instruction& instruction) {
  return body.gpu.isAtLeast(Generation::Gfx12) && instruction.info().is(Operation::SetHardwareRegister);
}

/// A value that is not known leaves the hardware's waits on.
void setModes(const FunctionBody& body, InstructionId id, WaveState& state) {
  constexpr unsigned SchedulingMode = 26, ExpertBits = 3, ReplayBit = 1 << 25;
  const HardwareField field(body, body[id]);
  const bool isScheduling = field.reg == SchedulingMode;
  if (!isScheduling && (field.reg != HardwareField::Mode || body.gpu.generation != Generation::Gfx125))
    return;
  const std::uint64_t written =
      (((std::uint64_t{1} << field.size) - 1) << field.offset) & (isScheduling ? ExpertBits : ReplayBit);
  if (written == 0)
    return;
  const Operand source = body.program.operandsOf(body[id]).front();
  std::uint64_t value = body.program.immediate(source).value_or(0);
  if (!source.registers().empty())
    for (const Value held : valuesAt(body.function, id, source.registers(), false))
      value = held.is(Value::Kind::Constant) ? held.offset : 0;
  const std::uint32_t off = isScheduling ? NormalScheduling : SingleGroupReplay;
  state.bits = ((value << field.offset) & written) != 0 ? state.bits & ~off : state.bits | off;
}

void followMemory(const FunctionBody& body, const Counters& counters, const Instruction& instruction,
                  WaveState& state) {
  const OpcodeInfo& info = instruction.info();
  if (const std::optional<Wait> wait = counters.waitOf(instruction))
    for (const Counter counter : AllCounters)
      if ((*wait)[counter] == 0)
        state.bits &= ~(WaveState::bitOf(counter) | (counter == Counter::Load ? std::uint32_t{Loading} : 0));
  if (info.is(Operation::Barrier) || info.is(Operation::AwaitBarrier))
    state.bits |= HasStored;
  if (!info.memory.queue)
    return;
  for (const QueueEntry entry : counters.entriesOf(instruction))
    state.bits |= WaveState::bitOf(counters.counterOf(entry.queue));
  if (info.memory.isVector && (info.hasResult() || info.memory.loadsToLds))
    state.bits |= Loading;
  if (cacheControlOf(info).writesBack)
    state.bits &= ~Dirty;
  if (writesGlobalMemory(info) && !info.memory.isAtomic)
    state.bits |= coherenceOf(body.gpu, info, policyOf(body.program, instruction)) == Coherence::Device
                      ? HasStored
                      : HasStored | Dirty;
}

std::vector<WaveState> follow(const FunctionBody& body, const Counters& counters, std::uint32_t modes) {
  std::vector<WaveState> states(body.function.end - body.function.first);
  flow::solve<WaveState>(body.graph, [&](BlockIndex index, WaveState& state) {
    const Block& block = body.graph.blocks[index];
    if (index == 0)
      state.bits |= modes | (body.function.isEntryPoint() ? 0 : AfterOtherCode);
    if (block.hasUnknownPredecessor)
      state.bits |= WaveState::DefaultModes | AfterOtherCode;
    for (InstructionId id = block.first; id < block.end; ++id) {
      if (id - body.function.first < states.size())
        states[id - body.function.first].join(state);
      if (body[id].opcode == Opcode::Opaque)
        state.bits |= AfterOtherCode;
      else if (maySetMode(body, body[id]))
        setModes(body, id, state);
      else
        followMemory(body, counters, body[id], state);
    }
    if (block.ending == Block::Ending::Call)
      state.bits = (state.bits | AfterOtherCode | HasStored) & ~Dirty;
  });
  return states;
}

/// A function has the modes that all its callers in the file have. Without any, one that keeps the calling
/// convention has the replay mode that the compiler's kernels set.
std::vector<std::uint32_t> findEntryModes(const Analysis& analysis) {
  std::vector<std::uint32_t> modes(analysis.functions.size());
  std::vector<bool> isCalled(analysis.functions.size());
  for (const std::vector<FunctionId>& component : std::views::reverse(componentsOf(analysis, false))) {
    for (const FunctionId id : std::views::reverse(component)) {
      const FunctionBody body(analysis.functions[id]);
      if (!isCalled[id])
        modes[id] =
            body.gpu.generation == Generation::Gfx125 && !body.function.isEntryPoint() && body.waitsOnEntry()
                ? std::uint32_t{NormalScheduling}
                : WaveState::DefaultModes;
      if (callsOf(body.function).empty())
        continue;
      const std::vector<WaveState> states = follow(body, Counters(body.program, body.gpu), modes[id]);
      for (const Call& call : callsOf(body.function)) {
        if (call.callee == NoFunction || call.instruction - body.function.first >= states.size())
          continue;
        modes[call.callee] |= states[call.instruction - body.function.first].bits & WaveState::DefaultModes;
        isCalled[call.callee] = true;
      }
    }
  }
  return modes;
}

} // namespace

std::vector<WaveState> waveStatesOf(const FunctionBody& body, const Counters& counters) {
  const Function& function = body.function;
  if (!body.gpu.isAtLeast(Generation::Gfx10) && body.gpu.cdna < Cdna::Cdna2)
    return {};
  const Analysis& analysis = *function.analysis;
  const std::uint32_t modes =
      function.isEntryPoint() || !body.gpu.isAtLeast(Generation::Gfx12)
          ? WaveState::DefaultModes
          : analysis.results.get("entry modes", [&] { return findEntryModes(analysis); })[function.id];
  bool matters = modes != WaveState::DefaultModes;
  for (InstructionId id = function.first; id < function.end && !matters; ++id) {
    const OpcodeInfo& info = body[id].info();
    matters = info.memory.queue ? cacheControlOf(info).writesBack ||
                                      (body.gpu.cdna != Cdna::Cdna2 && !info.is(Trait::FpAtomic) &&
                                       mayRaiseFlag(body, body[id]))
                                : maySetMode(body, body[id]);
  }
  return matters ? follow(body, counters, modes) : std::vector<WaveState>{};
}

unsigned policyOf(const Program& program, const Instruction& instruction) {
  return program.immediate(instruction, Role::Cpol).value_or(0);
}

bool mayRaiseFlag(const FunctionBody& body, const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  // On gfx90a an atomic store is a plain one.
  return writesGlobalMemory(info) &&
         (info.memory.isAtomic || body.gpu.cdna == Cdna::Cdna2 ||
          coherenceOf(body.gpu, info, policyOf(body.program, instruction)) == Coherence::Device);
}

bool deallocates(const FunctionBody& body, const Instruction& instruction) {
  constexpr unsigned DeallocVgprs = 3;
  const OpcodeInfo& info = instruction.info();
  return info.memory.queue == Queue::Message && info.is(Trait::Sopp) &&
         body.gpu.isAtLeast(Generation::Gfx11) && body.lastImmediate(instruction) == DeallocVgprs;
}

} // namespace wavelens::timing
