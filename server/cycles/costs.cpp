#include "cycles/costs.h"

#include "cycles/cycles.h"
#include "support/time_limit.h"
#include "workgroup/memory_costs.h"

namespace wavelens::cycles {
namespace {

IssueTimes timesOf(const Function& function) { return IssueTimes(*function.gpu, IssueTimes::Aim::Likely); }

Kind kindOf(const OpcodeInfo& info) {
  if (info.matrix.unit != Matrix::Unit::None)
    return Kind::Matrix;
  if (info.memory.isVector || info.is(Trait::Export) || info.memory.queue == Queue::Tensor)
    return Kind::Memory;
  if (info.is(Trait::Ds) || info.is(Trait::LdsDirect))
    return Kind::Lds;
  if (info.is(Trait::Smem))
    return Kind::ScalarMemory;
  if (info.is(Trait::Valu))
    return info.is(Trait::Transcendental) ? Kind::Transcendental : Kind::Valu;
  if (info.is(Operation::Barrier) || info.is(Operation::SignalBarrier) || info.is(Operation::AwaitBarrier))
    return Kind::Barrier;
  if (info.control != Control::Next)
    return Kind::Branch;
  return info.isWait() || info.is(Operation::Nop) || isAluDelay(info) || cyclesAsleep(info, 1) != 0
             ? Kind::Wait
             : Kind::Salu;
}

class Pricer {
public:
  Pricer(const Costs& costs, const timing::FunctionBody& body) : costs_(costs), body_(body) {}

  Cost price(InstructionId id) const {
    const Instruction& instruction = body_[id];
    const OpcodeInfo& info = instruction.info();
    Cost cost{.kind = kindOf(info), .issueClass = issueClassOf(info)};
    cost.isUnread = instruction.opcode == Opcode::Opaque;
    cost.issue = costs_.times.slot();
    if (cost.isUnread || !costs_.times.isModelled())
      return cost;
    cost.entries = costs_.counters.entriesOf(instruction);
    cost.wait = costs_.counters.waitOf(instruction);
    switch (cost.kind) {
    case Kind::Matrix:
      cost.busy = costs_.times.matrixCyclesOf(info, body_.program.registers(instruction, Role::Src0),
                                              body_.program.registers(instruction, Role::Src1));
      break;
    case Kind::Valu:
    case Kind::Transcendental:
    case Kind::Salu: {
      const IssueTimes::Alu alu = costs_.times.aluOf(info, body_.function.waveSize);
      cost.issue = alu.issue;
      cost.busy = alu.aside;
      cost.latency = alu.latency;
      break;
    }
    case Kind::Lds:
      priceLds(id, cost);
      break;
    case Kind::Memory:
      priceMemory(id, cost);
      break;
    case Kind::ScalarMemory:
      cost.latency = costs_.latencies.scalar;
      break;
    case Kind::Wait:
      priceWait(instruction, cost);
      break;
    case Kind::Barrier:
      if (!info.is(Operation::SignalBarrier))
        cost.idle = std::max<unsigned>(costs_.latencies.barrier, cost.issue) - cost.issue;
      break;
    case Kind::Branch:
      break;
    }
    return cost;
  }

private:
  /// In each lane: what the access sends, and the most that it moves in either direction.
  std::pair<unsigned, unsigned> bytesOf(const Instruction& instruction) const {
    const OpcodeInfo& info = instruction.info();
    const auto in = [&](Role role) { return 4U * body_.program.registers(instruction, role).count; };
    const unsigned sent = info.memory.readsData ? in(Role::Vdata) + in(Role::Data0) + in(Role::Data1) : 0;
    const unsigned received =
        info.hasResult() ? 4U * body_.program.operandsOf(instruction)[0].registers().count : 0;
    return {sent, std::max({sent, received, unsigned{info.memory.bytes}})};
  }

  void priceLds(InstructionId id, Cost& cost) const {
    const OpcodeInfo& info = body_[id].info();
    const auto [sent, moved] = bytesOf(body_[id]);
    const std::optional<workgroup::BankUse> use = workgroup::bankUseOf(body_.function, id);
    const unsigned parts = info.memory.pairStride != 0 ? 2 : 1;
    const unsigned passes =
        use ? use->passes
            : parts * bankRuleOf(body_.gpu, body_.function.waveSize, info, std::max(moved / parts, 4U))
                          .groups.size();
    cost.hasUnknownBanks = !use && info.memory.space == Space::Lds;
    cost.issue = costs_.times.ldsIssueOf(sent);
    cost.busy = passes * costs_.shared.simds;
    cost.latency = costs_.latencies.lds;
  }

  void priceMemory(InstructionId id, Cost& cost) const {
    const OpcodeInfo& info = body_[id].info();
    const unsigned bytes = bytesOf(body_[id]).second, lanes = body_.function.waveSize;
    // An instruction that only controls the cache moves nothing.
    if (bytes == 0)
      return;
    const std::optional<workgroup::LineUse> use = workgroup::lineUseOf(body_.function, id);
    const unsigned moved =
        use ? use->lines * use->lineBytes : lanes * (info.memory.bytes != 0 ? info.memory.bytes : bytes);
    cost.busy = costs_.times.cacheCyclesOf(bytes, lanes, moved) * costs_.shared.simds;
    cost.latency = costs_.latencies.memory;
    if (info.hasResult() || info.memory.loadsToLds)
      cost.bytes = std::min(moved, costs_.shared.bytesInFlight);
  }

  void priceWait(const Instruction& instruction, Cost& cost) const {
    const OpcodeInfo& info = instruction.info();
    cost.operand = body_.lastImmediate(instruction);
    cost.isAluDelay = isAluDelay(info);
    cost.drainsValu = info.wait.form == WaitInfo::Form::Dependencies &&
                      (cost.operand & ~encodeDependency(Dependency::VaVdst)) == 0;
    cost.idle = cyclesAsleep(info, cost.operand);
    if (info.is(Operation::Nop))
      cost.idle = (cost.operand % body_.gpu.longestNop + 1) * cost.issue;
    // s_delay_alu goes along with the instruction before it.
    if (cost.isAluDelay || info.is(Operation::Nop))
      cost.issue = 0;
  }

  const Costs& costs_;
  const timing::FunctionBody& body_;
};

} // namespace

bool isModelled(const Function& function) { return function.gpu && timesOf(function).isModelled(); }

Latencies latenciesOf(const Function& function) {
  Latencies latencies = timesOf(function).latencies();
  const LaunchOptions launch = function.analysis->launches.of(function.name);
  for (const auto& [name, value] : LatencyNames)
    if (const auto stated = launch.latencies.find(std::string(name)); stated != launch.latencies.end())
      latencies.*value = stated->second;
  return latencies;
}

Unit Cost::unit() const {
  switch (kind) {
  case Kind::Matrix:
    return Unit::Matrix;
  case Kind::Valu:
  case Kind::Transcendental:
    return Unit::Valu;
  case Kind::Lds:
    return Unit::Lds;
  case Kind::Memory:
    return Unit::Memory;
  case Kind::Barrier:
    return Unit::Barrier;
  default:
    return Unit::Salu;
  }
}

Costs::Costs(const Function& function)
    : function(function), times(timesOf(function)), shared(times.sharedUnits()),
      latencies(latenciesOf(function)), counters(timing::FunctionBody(function)) {
  const timing::FunctionBody body(function);
  const Pricer pricer(*this, body);
  all.reserve(function.end - function.first);
  for (InstructionId id = function.first; id < function.end; ++id) {
    checkpoint();
    all.push_back(pricer.price(id));
  }
}

const Costs& costsOf(const Function& function) {
  return function.results.get("instruction costs", [&] { return Costs(function); });
}

} // namespace wavelens::cycles
