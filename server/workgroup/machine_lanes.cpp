// The instructions that move values between lanes.
#include "workgroup/machine.h"

#include "workgroup/lane_moves.h"

namespace wavelens::workgroup {
namespace {

using enum Operation;

/// In each of the `lanes`, what `source` holds in lane `sourceOf(lane)`. That is not known for a lane outside
/// `readable`.
template <typename SourceOf>
Term gathered(const Term& source, LaneMask lanes, LaneMask readable, SourceOf sourceOf) {
  std::array<std::uint8_t, 64> from{};
  LaneMask known = 0;
  forEachLane(lanes, [&](unsigned lane) {
    const std::optional<unsigned> other = sourceOf(lane);
    from[lane] = other.value_or(0);
    known |= LaneMask{other && ((readable & source.known()) >> *other & 1) != 0} << lane;
  });
  if (source.isUniform() && known == lanes)
    return source;
  if (known == 0 || source.is(Term::Kind::Choice))
    return Term::lost(source.isFromInput);
  return source.with(known, lanes, [&](unsigned lane) { return source.at(from[lane]); });
}

} // namespace

Term Machine::throughDpp(const Wave& wave, const Instruction& instruction, const Term& source,
                         LaneMask& written) {
  const auto number = [&](Role role) { return program_.immediate(instruction, role).value_or(0); };
  if (instruction.info().has(Role::Dpp8))
    return gathered(source, wave.exec, wave.exec,
                    [&](unsigned lane) { return dpp8Source(number(Role::Dpp8), lane); });
  const auto sourceOf = [&](unsigned lane) { return dppSource(number(Role::DppCtrl), lane); };
  const LaneMask readable = number(Role::FetchInactive) != 0 ? AllLanes : wave.exec;
  LaneMask withoutSource = 0;
  forEachLane(wave.exec, [&](unsigned lane) {
    withoutSource |= LaneMask{!sourceOf(lane) || (readable >> *sourceOf(lane) & 1) == 0} << lane;
    if ((number(Role::RowMask) >> lane / 16 & number(Role::BankMask) >> lane / 4 % 4 & 1) == 0)
      written &= ~(LaneMask{1} << lane);
  });
  const Term moved = gathered(source, wave.exec & ~withoutSource, readable, sourceOf);
  if (number(Role::BoundCtrl) == 0)
    written &= ~withoutSource;
  return withoutSource == 0 || number(Role::BoundCtrl) == 0 ? moved
                                                            : moved.over(Term::constant(0), ~withoutSource);
}

bool Machine::moveLanes(Wave& wave, const Instruction& instruction, Writes& writes) {
  const OpcodeInfo& info = instruction.info();
  const Operation operation = info.semantics.operation;
  if (operation < ReadLane || operation > PackedMove)
    return false;
  const std::span<const Operand> operands = program_.operandsOf(instruction);
  const RegRange result = operands[0].registers();
  const LaneMask exec = wave.exec;
  const unsigned lastLane = kernel_.waveSize - 1;
  const auto source = [&](Role role) { return read(wave, instruction, role); };
  const auto setActive = [&](Reg reg, const Term& term) {
    writes.emplace_back(reg, afterWrite(wave, reg, term, exec));
  };
  const std::int64_t offset = program_.immediate(instruction, Role::Offset).value_or(0);
  const auto laneAt = [&](const Term& address, unsigned lane) {
    return address.isNumber() && (address.known() >> lane & 1) != 0
               ? std::optional<unsigned>((address.at(lane) + offset) / 4 & lastLane)
               : std::nullopt;
  };
  if (result.empty() || (exec == 0 && operation > WriteLane))
    return true;
  switch (operation) {
  case ReadFirstLane:
    writes.emplace_back(result.first, source(Role::Src0).lane(exec == 0 ? 0 : std::countr_zero(exec)));
    return true;
  case ReadLane: {
    const Term lane = source(Role::Src1), vector = source(Role::Src0);
    writes.emplace_back(result.first, lane.isConstant() || vector.isUniform()
                                          ? vector.lane(lane.number & lastLane)
                                          : Term::lost(true));
    return true;
  }
  case WriteLane: {
    const Term lane = source(Role::Src1);
    writes.emplace_back(result.first,
                        lane.isConstant()
                            ? read(wave, result.first).withLane(lane.number & lastLane, source(Role::Src0))
                            : Term::lost(true));
    return true;
  }
  case Swap:
    setActive(operands[1].registers().first, read(wave, result.first));
    setActive(result.first, read(wave, operands[1].registers().first));
    return true;
  case PackedMove:
    for (const auto& [word, role, modifiers] :
         {std::tuple(0, Role::Src0, Role::Src0Modifiers), {1, Role::Src1, Role::Src1Modifiers}})
      setActive(result[word], read(wave, instruction, role,
                                   program_.immediate(instruction, modifiers).value_or(0) >> 2 & 1));
    return true;
  case Swizzle:
    setActive(result.first, gathered(source(Role::Addr), exec, exec,
                                     [&](unsigned lane) { return swizzleSource(offset, lane); }));
    return true;
  case PullFromLane: {
    // From GFX10 a lane reaches only its own half of the wave.
    const unsigned own = kernel_.gpu->hasWave32 ? 32 : 0;
    const Term address = source(Role::Addr);
    Term pulled = gathered(source(Role::Data0), exec, exec, [&](unsigned lane) {
      return laneAt(address, lane) ? std::optional((*laneAt(address, lane) & ~own) | (lane & own))
                                   : std::nullopt;
    });
    pulled.isFromInput |= address.isFromInput;
    setActive(result.first, pulled);
    return true;
  }
  case PushToLane: {
    const Term address = source(Role::Addr);
    std::array<std::optional<unsigned>, 64> senders;
    if (address.isNumber() && (exec & ~address.known()) == 0 &&
        !(kernel_.gpu->hasWave32 && kernel_.waveSize == 64))
      forEachLane(exec, [&](unsigned lane) { senders[*laneAt(address, lane)] = lane; });
    setActive(result.first,
              gathered(source(Role::Data0), exec, exec, [&](unsigned lane) { return senders[lane]; }));
    return true;
  }
  default:
    break;
  }
  const Permutation permutation = info.semantics.permutation;
  if (permutation == Permutation::SwapRowsOfTwo || permutation == Permutation::SwapHalvesOfTwo) {
    // The odd rows or the upper half of the first register change places with the rest of the second.
    const unsigned distance = permutation == Permutation::SwapRowsOfTwo ? 16 : 32;
    const LaneMask odd = distance == 16 ? 0xFFFF0000FFFF0000 : 0xFFFFFFFF00000000;
    const std::array registers{result.first, operands[1].registers().first};
    for (unsigned i = 0; i < 2; ++i) {
      const LaneMask taking = (i == 0 ? odd : ~odd) & exec;
      const Term taken = gathered(read(wave, registers[1 - i]), taking, exec,
                                  [&](unsigned lane) { return lane ^ distance; });
      writes.emplace_back(registers[i], taken.over(read(wave, registers[i]), taking));
    }
    return true;
  }
  const Term low = source(Role::Src1), high = source(Role::Src2);
  if (permutation == Permutation::Other || !low.isConstant() || !high.isConstant())
    return false;
  setActive(result.first, gathered(source(Role::Src0), exec, exec, [&](unsigned lane) {
              return permutedSource(permutation, low.number | std::uint64_t{high.number} << 32, lane) &
                     lastLane;
            }));
  return true;
}

} // namespace wavelens::workgroup
