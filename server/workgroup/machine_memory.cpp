// Memory instructions: the bytes that they touch, what they load, and how long they are in flight.
#include "workgroup/machine.h"

#include "analysis/stack.h"
#include "isa/caches.h"
#include "workgroup/races.h"

namespace wavelens::workgroup {
namespace {

using enum Operation;
using Kind = Term::Kind;

constexpr std::array<std::int64_t, 1> NoOffset{};
constexpr std::uint32_t FarOffset = 1U << 30;

RegRange dataOf(const Program& program, const Instruction& instruction) {
  for (const Role role : {Role::Data0, Role::Vdata, Role::Vdst, Role::Sdst})
    if (instruction.info().has(role))
      return program.registers(instruction, role);
  return {};
}

unsigned sizeOf(const Program& program, const Instruction& instruction) {
  const Memory& memory = instruction.info().memory;
  const unsigned words = dataOf(program, instruction).count - (memory.hasStatusWord ? 1 : 0);
  return memory.bytes != 0 ? memory.bytes
                           : std::max(words / (memory.pairStride != 0 && !memory.readsData ? 2 : 1), 1U) * 4;
}

} // namespace

void Machine::await(Wave& wave, InstructionId id) const {
  if (wave.inFlight.empty())
    return;
  const timing::Counters& counters = wave.stack.back().slice->counters;
  std::optional<timing::Wait> wait = counters.waitOf(program_.instructions[id]);
  if (const auto mended = mended_.find(id); mended != mended_.end())
    (wait = wait.value_or(mended->second))->tighten(mended->second);
  if (wait)
    std::erase_if(wave.inFlight, [&](const InFlight& entry) {
      return entry.younger >= counters.leftBy(*wait, entry.queue);
    });
}

void Machine::issue(Wave& wave, const Instruction& instruction, std::optional<MemoryAccess> access) {
  const timing::Counters& counters = wave.stack.back().slice->counters;
  const timing::QueueEntries entries = counters.entriesOf(instruction);
  if (access && access->footprint && !wave.mayBeOrdered) {
    access->facts = wave.facts;
    for (const InFlight& older : wave.inFlight)
      if (std::optional<Race> race = ownRaceOf(older, *access))
        mend(ownRaces.emplace_back(*race));
  }
  if (access && !wave.mayBeOrdered && !mended_.empty())
    await(wave, access->instruction);
  for (const timing::QueueEntry entry : entries)
    if (isOrdered(entry.queue))
      std::erase_if(wave.inFlight, [&](InFlight& older) {
        return older.queue == entry.queue && ++older.younger >= counters.largest(older.counter);
      });
  if (!access || !access->footprint || wave.mayBeOrdered)
    return;
  const AccessRef made = accesses.emplace_back(std::make_shared<MemoryAccess>(std::move(*access)));
  // The waves of one compute unit share a cache, which keeps their global accesses in order.
  if (made->isLds || (made->writes && spansComputeUnits(kernel_))) {
    const Queue queue = made->isLds && instruction.info().memory.space == Space::Flat
                            ? std::prev(entries.end())->queue
                            : entries.begin()->queue;
    wave.inFlight.push_back({.access = made, .queue = queue, .counter = counters.counterOf(queue)});
  }
  if (wave.signal != NoInstruction)
    wave.unordered.push_back({made});
}

void Machine::touch(MemoryAccess& access, const Term& address, LaneMask lanes,
                    std::span<const std::int64_t> offsets, unsigned size) {
  isDecided_ &= lanes == 0 || (address.isNumber() && !address.isPerWave && (lanes & ~address.known()) == 0);
  dependsOnInput_ |= address.isFromInput;
  access.base = address.symbol;
  if (address.is(Kind::Sum))
    access.footprint = footprints_.of(address, lanes, offsets, size, access.isLds);
}

LdsAccess& Machine::notesOn(InstructionId id) {
  LdsAccess*& notes = notes_[id];
  if (!notes)
    notes = &findings_.ldsAccesses[id];
  return *notes;
}

void Machine::touchLds(const Wave& wave, MemoryAccess& access, const Term& address,
                       std::span<const std::int64_t> offsets, unsigned size) {
  static const Footprint Unknown;
  touch(access, address, wave.exec, offsets, size);
  Patterns& patterns = notesOn(access.instruction).patterns;
  // After skipped trips, what a loop counts is unknown by our own doing.
  if (wave.widenings > 0 && !patterns.all.empty())
    return;
  const Footprint& touched = access.footprint ? *access.footprint : Unknown;
  patterns.size = size;
  for (const std::int64_t offset : offsets)
    patterns.add(touched.shape, touched.origin + offset, address, wave.number);
}

void Machine::noteGlobal(const Wave& wave, InstructionId id, const Term& address) {
  const Instruction& instruction = program_.instructions[id];
  Patterns& patterns = findings_.globalAccesses[id];
  if (wave.widenings > 0 && !patterns.all.empty())
    return;
  LaneMask lanes = wave.exec;
  // Code turns a lane of a buffer access off with an offset that no buffer reaches.
  const Term own = read(wave, instruction, Role::Vaddr);
  forEachLane(instruction.info().memory.space == Space::Buffer && own.isNumber() ? lanes & own.known() : 0,
              [&](unsigned lane) { lanes &= ~(LaneMask{own.at(lane) >= FarOffset} << lane); });
  patterns.size = sizeOf(program_, instruction);
  if (lanes != 0)
    patterns.add(footprints_.shapeOf(address, lanes), address.at(std::countr_zero(lanes)), address,
                 wave.number);
}

// The low word of an address stands for all of it.
Term Machine::addressOf(const Wave& wave, const Instruction& instruction) {
  const Memory& memory = instruction.info().memory;
  const LaneMask active = memory.isVector ? wave.exec : 1;
  Term address = Term::constant(0);
  for (const Role role : {Role::Sbase, Role::Srsrc, Role::Saddr, Role::Soffset, Role::Vaddr, Role::Offset}) {
    if (!instruction.info().has(role))
      continue;
    const Term part = read(wave, instruction, role).within(active);
    address = alu.apply(
        Add, address,
        role == Role::Offset ? alu.apply(Multiply, part, Term::constant(memory.offsetUnit), active) : part,
        active);
  }
  // A buffer's index counts in its stride, and its last word can make it swizzled or add the lane to it.
  constexpr std::uint32_t AddsLane = 1 << 23, ScalesOffset = 1 << 11;
  const Term format = read(wave, instruction, Role::Srsrc, 3);
  const bool isScaled = kernel_.gpu->generation == Generation::Gfx125 &&
                        (program_.immediate(instruction, Role::Cpol).value_or(0) & ScalesOffset) != 0;
  const bool isPlain =
      !memory.isIndexed && !isScaled && format.isConstant() && (format.number & AddsLane) == 0;
  return isPlain ? address
                 : alu.functionOf(5, std::array{address, read(wave, instruction, Role::Vaddr, 1)}, active);
}

// Each lane has its own bytes at one private address, and a flat address is one if the stack's address was
// taken.
bool Machine::mayBePrivate(const Memory& memory) const {
  return memory.space == Space::Scratch ||
         (memory.space == Space::Flat && stackOf(kernel_).backendStackSize != 0U);
}

// Memory is taken not to change while it is read, so a load from one address gives every wave the same
// symbol.
Term Machine::loaded(const Term& address, const Instruction& instruction, unsigned word, bool isLds,
                     LaneMask active) {
  const Memory& memory = instruction.info().memory;
  if (memory.isAtomic || (!isLds && mayBePrivate(memory)))
    return Term::lost(true);
  const unsigned size = memory.bytes != 0 ? memory.bytes : 4;
  std::uint32_t number = 0;
  bool isKnown = address.isUniform() && !isLds && memory.dataHalf == Half::Whole;
  for (unsigned i = 0; i < size && isKnown; ++i) {
    const auto byte = knownBytes_.find({address.symbol, address.number + word * 4 + i});
    isKnown = byte != knownBytes_.end();
    number |= isKnown ? std::uint32_t{byte->second} << 8 * i : 0;
  }
  // Whether a narrow load extends its sign does not matter while that is 0.
  if (isKnown && (size >= 4 || number >> (8 * size - 1) == 0))
    return Term::constant(number);
  const Term place = alu.apply(Add, address, Term::constant(word * 4), active);
  const std::uint64_t form =
      size < 4 || memory.pairStride != 0 ? static_cast<unsigned>(instruction.opcode) : 0;
  Term value = alu.functionOf(mix(isLds ? phase + 1 : 0, form), std::array{place}, active);
  value.isFromInput = true;
  return value;
}

void Machine::describeTensor(const Wave& wave, const Instruction& instruction, MemoryAccess& access) {
  const std::span<const Operand> operands = program_.operandsOf(instruction);
  const auto word = [&](unsigned group, unsigned index) {
    return read(wave, instruction, operands[group], index);
  };
  const auto bits = [&](unsigned group, unsigned index, unsigned offset, unsigned width) {
    const Term part = field(word(group, index), offset, width, false, 1);
    isDecided_ &= part.isConstant();
    dependsOnInput_ |= part.isFromInput;
    return part.number;
  };
  // Gathering, iterating and signalling a barrier in LDS are not followed. Of further dimensions, the first
  // plane is certain.
  isDecided_ &= bits(0, 0, 31, 1) == 0 && bits(1, 0, 18, 2) == 0;
  const bool isOn = bits(0, 0, 0, 2) != 0;
  std::int64_t size = std::int64_t{bits(1, 3, 16, 16)} << bits(1, 0, 16, 2);
  size *= std::max(bits(1, 4, 0, 16), 1U);
  const bool isPadded = access.writes && bits(1, 0, 20, 1) != 0;
  const std::int64_t piece = isPadded ? 8 << bits(1, 0, 22, 3) : size,
                     gap = isPadded ? 4 * (bits(1, 0, 25, 7) + 1) : 0;
  // A last piece that is not whole is left out.
  std::vector<std::int64_t> offsets;
  for (std::int64_t done = 0; isDecided_ && isOn && done < std::min(size, LargestLds); done += piece)
    if (done == 0 || done + piece <= size)
      offsets.push_back(done / piece * (piece + gap));
  if (!offsets.empty())
    touch(access, word(0, 1), 1, offsets, std::min(piece, size));
}

void Machine::describeLds(const Wave& wave, const Instruction& instruction, const Term& global,
                          MemoryAccess& access) {
  const OpcodeInfo& info = instruction.info();
  const Memory& memory = info.memory;
  const unsigned size = sizeOf(program_, instruction);
  const auto number = [&](Role role) { return program_.immediate(instruction, role).value_or(0); };
  const std::array offset{number(Role::Offset)};
  const auto fromM0 = [&](unsigned stride) {
    const Term base = alu.apply(
        And, read(wave, Reg::M0),
        Term::constant(kernel_.gpu->cdna >= Cdna::Cdna3 || kernel_.gpu->generation == Generation::Gfx125
                           ? 0x3FFFF
                           : 0xFFFF),
        1);
    return alu.apply(
        Add, base, Term::constant(0).with(wave.exec, wave.exec, [&](unsigned lane) { return lane * stride; }),
        wave.exec);
  };
  if (memory.queue == Queue::Tensor)
    return describeTensor(wave, instruction, access);
  if (wave.exec == 0)
    return;
  if (memory.space == Space::Flat)
    return touchLds(wave, access, global, NoOffset, size);
  if (memory.queue == Queue::AsyncLoad || memory.queue == Queue::AsyncStore) {
    const Role role = memory.space == Space::Lds ? Role::Addr : memory.readsData ? Role::Vdata : Role::Vdst;
    return touchLds(wave, access, read(wave, instruction, role), offset, size);
  }
  if (!info.has(Role::Addr))
    return touchLds(wave, access, fromM0(size > 4 ? 16 : 4), offset,
                    memory.loadsToLds ? std::max(size, 4U) : size);
  const Term address = read(wave, instruction, Role::Addr);
  if (memory.pairStride == 0)
    return touchLds(wave, access, address, offset, size);
  const std::int64_t stride = memory.pairStride * size;
  touchLds(wave, access, address, std::array{number(Role::Offset0) * stride, number(Role::Offset1) * stride},
           size);
}

void Machine::noteLds(const Wave& wave, const MemoryAccess& access) {
  LdsAccess& noted = notesOn(access.instruction);
  const bool isNew = !std::exchange(noted.isReached, true);
  // After skipped trips, what a loop counts is unknown by our own doing.
  if (isNew || wave.widenings == 0) {
    noted.isDecided = (isNew || noted.isDecided) && isDecided_ && !wave.mayBeOrdered;
    noted.dependsOnInput |= !isDecided_ && dependsOnInput_;
  }
  if (!access.footprint || access.base != 0)
    return;
  const Bytes extent = access.footprint->extent;
  if (const auto* place =
          std::ranges::lower_bound(noted.firstBytes, wave.number, {}, &LdsAccess::FirstBytes::wave);
      place == noted.firstBytes.end() || place->wave != wave.number)
    noted.firstBytes.insert(noted.firstBytes.begin() + (place - noted.firstBytes.begin()),
                            {extent, static_cast<std::uint32_t>(access.footprint->size), wave.number});
  if (extent.end > noted.furthest && !wave.hasLooped && !wave.facts.areDoubtful())
    std::tie(noted.furthest, noted.furthestWave) = std::pair(extent.end, wave.number);
}

bool Machine::spill(Wave& wave, const Slice::Step& step, Writes& writes) {
  const Instruction& instruction = program_.instructions[step.instruction];
  const OpcodeInfo& info = instruction.info();
  const auto uses = std::ranges::equal_range(valuesOf(wave.stack.back().slice->body.function).accesses,
                                             step.instruction, {}, &ScratchAccess::instruction);
  if (uses.empty())
    return false;
  const ScratchUse& use = uses.front().use;
  const RegRange data = dataOf(program_, instruction);
  if (!use.position && info.mayStore)
    wave.frame.clear();
  for (unsigned word = 0; word < data.count && wave.exec != 0; ++word) {
    const auto blend = [&](const Term& term, const Term& old) {
      return wave.exec == wave.launched || wave.exec == AllLanes >> (64 - kernel_.waveSize)
                 ? term
                 : term.over(old, wave.exec);
    };
    Term none;
    Term& slot = use.position
                     ? wave.frame[{wave.stack.size(), frameWord(static_cast<unsigned>(use.position->base),
                                                                use.position->offset / 4 + word)}]
                     : none;
    const bool isWhole = use.position && use.size == data.count * 4U && use.position->offset % 4 == 0 &&
                         info.mayLoad != info.mayStore;
    if (info.mayStore)
      slot = isWhole ? blend(read(wave, data[word]), slot) : Term::lost(true);
    if (info.hasResult() && step.computes)
      writes.emplace_back(data[word], blend(isWhole ? slot : Term::lost(true), read(wave, data[word])));
  }
  return true;
}

void Machine::access(Wave& wave, const Slice::Step& step, Writes& writes) {
  const Instruction& instruction = program_.instructions[step.instruction];
  const OpcodeInfo& info = instruction.info();
  const Memory& memory = info.memory;
  if (memory.mayBeScratch() && spill(wave, step, writes))
    return issue(wave, instruction, std::nullopt);
  const bool isLds =
      isLdsAccess(program_, instruction) ||
      (memory.space == Space::Flat && read(wave, instruction, Role::Vaddr, 1).symbol == LdsApertureSymbol);
  const bool isWatched = isLds || (wanted_.globalAddresses && step.isWatched && isGlobalAccess(info) &&
                                   !mayBePrivate(memory) && !wave.facts.areDoubtful());
  const bool hasAddress = info.has(Role::Sbase) || (info.has(Role::Offset) && memory.space != Space::None &&
                                                    memory.space != Space::Image);
  const LaneMask active = info.has(Role::Sbase) ? 1 : wave.exec;
  const bool isCosted = wanted_.globalPatterns && hasAddress && memory.isVector && !mayBePrivate(memory) &&
                        (isLds ? memory.loadsToLds && !memory.readsData : isGlobalAccess(info));
  // The others that reach LDS take their places there from elsewhere.
  const bool usesAddress = !isLds || memory.space == Space::Flat || (memory.loadsToLds && wanted_.storedData);
  Term address;
  if (hasAddress && active != 0 && (step.computes || isCosted || (isWatched && usesAddress)))
    address = memory.space == Space::Lds ? alu.apply(Add, read(wave, instruction, Role::Addr).within(active),
                                                     read(wave, instruction, Role::Offset), active)
                                         : addressOf(wave, instruction);
  if (isCosted)
    noteGlobal(wave, step.instruction, address);

  std::optional<MemoryAccess> made;
  if (isWatched) {
    const bool isTransfer = memory.loadsToLds || memory.queue == Queue::Tensor;
    made = {step.instruction, wave.number, ++wave.sequence, isLds, memory.readsData != isTransfer,
            memory.isAtomic,  isTransfer};
    made->isAtomic |= !isLds && isForOtherWaves(program_.immediate(instruction, Role::Cpol).value_or(0));
    std::tie(isDecided_, dependsOnInput_) = std::pair(true, false);
    // A buffer drops what passes its size, so only one without a limit is sure to touch its bytes.
    const Term records =
        memory.space == Space::Buffer ? read(wave, instruction, Role::Srsrc, 2) : Term::constant(~0U);
    if (isLds)
      describeLds(wave, instruction, address, *made);
    else if (records.isConstant() && records.number >= FarOffset)
      touch(*made, address, wave.exec, NoOffset, sizeOf(program_, instruction));
    if (made->footprint && made->footprint->spans.empty())
      made->footprint = nullptr;
    if (isLds)
      noteLds(wave, *made);
    for (unsigned part = 0; part < 2 && wanted_.storedData && made->writes; ++part) {
      const RegRange data =
          part == 0 ? dataOf(program_, instruction) : program_.registers(instruction, Role::Data1);
      if (isTransfer && part == 0)
        made->data[0] = {
            memory.queue == Queue::Tensor
                ? alu.functionOf(
                      6, std::array{read(wave, instruction, program_.operandsOf(instruction)[0], 2)}, 1)
                : address};
      for (unsigned word = 0; word < data.count && !isTransfer; ++word)
        made->data[part].push_back(read(wave, data[word]));
    }
  }
  if (step.computes && info.hasResult() && (!hasAddress || memory.space == Space::None) &&
      !info.has(Role::Sbase)) {
    compute(wave, instruction, writes);
  } else if (step.computes && info.hasResult() && active != 0) {
    const RegRange result = program_.operandsOf(instruction)[0].registers();
    for (unsigned word = 0; word < result.count; ++word) {
      const Term value = loaded(address, instruction, word, isLds, active);
      writes.emplace_back(result[word], afterWrite(wave, result[word], value, active));
    }
  }
  issue(wave, instruction, std::move(made));
}

} // namespace wavelens::workgroup
