// Loads that give values we know, and accesses to scratch.
#include "analysis/transfer.h"

namespace wavelens {
namespace {

using Kind = Value::Kind;
using Base = FramePosition::Base;

constexpr std::uint32_t WordSize = 4;
constexpr std::int64_t ComputeDescriptorInGit = 16;
/// In the descriptor's last word: each lane gets its own part of the buffer, which only scratch does.
constexpr std::uint32_t AddThreadId = 1U << 23;
/// Scratch descriptors leave the size unlimited. A constant below this is something else.
constexpr std::uint32_t FewestRecords = 1U << 24;

bool isWord(Value value, unsigned word) { return value.is(Kind::Srsrc) && value.id == word; }

/// Mesa's code writes the last two words as constants.
bool servesAsWord(Value value, unsigned word) {
  if (!value.is(Kind::Constant))
    return isWord(value, word) && !value.has(Value::Damaged);
  return (word == Value::Records && value.offset >= FewestRecords) ||
         (word == Value::Format && (value.offset & AddThreadId) != 0);
}

/// At most one of the two may be relative to the stack pointer.
std::optional<FramePosition> sum(std::optional<FramePosition> a, std::optional<FramePosition> b) {
  if (!a || !b || (a->base != Base::Start && b->base != Base::Start))
    return std::nullopt;
  return FramePosition{std::max(a->base, b->base), a->offset + b->offset, a->padding + b->padding};
}

RegRange dataOf(const Program& program, const Instruction& instruction) {
  return program.registers(instruction, instruction.info().has(Role::Vdata) ? Role::Vdata : Role::Vdst);
}

/// A frame's words that we follow are those where the compiler saves scalars, which nothing else points to.
bool isWorthKeepingInMemory(const LaneValue& entry) {
  return entry.lane != LaneValue::AllLanes || entry.value.is(Kind::Entry);
}

} // namespace

std::optional<std::int64_t> Transfer::loadOffset(InstructionId id, const State& state) const {
  const Instruction& instruction = program_.instructions[id];
  const Value fromRegister = read(id, Role::Soffset, state);
  const Value immediate = read(id, Role::Offset, state);
  if (!fromRegister.is(Kind::Constant) || !immediate.is(Kind::Constant))
    return std::nullopt;
  return fromRegister.offset + std::int64_t{immediate.signedOffset()} * instruction.info().memory.offsetUnit;
}

bool Transfer::looksLikeGitLoad(InstructionId id, const State& state) const {
  const Instruction& instruction = program_.instructions[id];
  const RegRange base = program_.registers(instruction, Role::Sbase);
  const unsigned words = program_.registers(instruction, Role::Sdst).count;
  if (conventions_.gitPointers.empty() || base.count != 2 || (words != 4 && words != 2))
    return false;
  const std::optional<std::int64_t> offset = loadOffset(id, state);
  const Value high = state.get(base[1]);
  return (offset == 0 || offset == ComputeDescriptorInGit) &&
         (high.is(Kind::CodeHigh) || high.is(Kind::Constant));
}

void Transfer::applyScalarLoad(InstructionId id, State& state) const {
  const Instruction& instruction = program_.instructions[id];
  const RegRange destination = program_.registers(instruction, Role::Sdst);
  const Value pointer = read(id, Role::Sbase, state);
  const std::optional<std::int64_t> offset = loadOffset(id, state);
  // With the PC's own low half there is nothing else that the load could be meant for.
  const bool isSrsrc = (isGitPointer(pointer) || (pointer.has(Value::RawPc) && destination.count == 4)) &&
                       looksLikeGitLoad(id, state);
  forgetWrites(instruction, state);
  if (!offset || instruction.info().memory.bytes != 0)
    return;
  for (unsigned word = 0; word < destination.count; ++word) {
    Value value;
    if (isSrsrc)
      value = Value::of(Kind::Srsrc, word, 0, word == Value::BaseLow ? Value::NoWaveOffset : 0);
    else if (pointer.is(Kind::GotSlot) && offset == 0 && word < 2)
      value = word == 0 ? addressOf(pointer.id, 0) : Value::of(Kind::CodeHigh);
    else if (pointer.is(Kind::Entry) && conventions_.isEntryPoint)
      value = Value::of(Kind::Loaded, pointer.id, pointer.offset + *offset + word * WordSize);
    write(destination[word], value, state);
  }
}

std::uint8_t Transfer::damagedWords(RegRange descriptor, const State& state) {
  std::uint8_t damaged = 0;
  for (unsigned word = 0; word < 4; ++word)
    damaged |= servesAsWord(state.get(descriptor[word]), word) ? 0 : 1 << word;
  return damaged;
}

std::optional<FramePosition> Transfer::positionOf(Value value, unsigned scale) const {
  const bool isScaled = value.comesFrom(StackPointer) || value.is(Kind::Aligned);
  if (isScaled && (value.has(Value::PerLane) ? 1 : conventions_.stackScale) != scale)
    return std::nullopt;
  const std::int64_t offset = value.signedOffset() / static_cast<std::int64_t>(scale);
  if (value.is(Kind::Constant) || value.is(Kind::FrameBase) ||
      (value.is(Kind::Entry) && !isScaled && scale > 1 && isWaveOffset(value)))
    return FramePosition{Base::Start, offset};
  if (value.is(Kind::Entry) && isScaled)
    return FramePosition{Base::StackPointer, offset};
  if (!value.is(Kind::Aligned))
    return std::nullopt;
  // The stack pointer is a multiple of four bytes, so that much of what was added is always rounded away.
  const std::int64_t padding = static_cast<std::int32_t>(value.id) /
                               static_cast<std::int64_t>(conventions_.stackScale) / WordSize * WordSize;
  return FramePosition{Base::Realigned, offset + padding,
                       static_cast<std::uint32_t>(std::max<std::int64_t>(padding, 0))};
}

std::optional<ScratchUse> Transfer::bufferUse(InstructionId id, const State& state) const {
  const Instruction& instruction = program_.instructions[id];
  ScratchUse use{program_.registers(instruction, Role::Srsrc)};
  if (use.descriptor.count != 4 || conventions_.stackScale == 1)
    return std::nullopt;
  const Value base = state.get(use.descriptor[0]);
  const Value soffset = read(id, Role::Soffset, state);
  use.viaStackPointer = soffset.comesFrom(StackPointer) || soffset.is(Kind::Aligned);
  use.damagedWords = damagedWords(use.descriptor, state);
  bool hasWords = conventions_.abi == Abi::Mesa && (use.damagedWords >> Value::Records) == 0;
  for (unsigned word = 0; word < 4; ++word)
    hasWords |= isWord(state.get(use.descriptor[word]), word);
  // An unlimited size with a format for other memory makes a new descriptor, whatever its base.
  hasWords &= !state.get(use.descriptor[Value::Records]).is(Kind::Constant) ||
              !state.get(use.descriptor[Value::Format]).is(Kind::Constant) ||
              (use.damagedWords >> Value::Records) != 0b10;
  // Outside entry points, only the calling convention says that s[0:3] is the SRSRC.
  if (!hasWords || (!conventions_.ownsScratch && use.damagedWords != 0 && !use.viaStackPointer))
    return std::nullopt;
  use.lacksWaveOffset =
      isWord(base, Value::BaseLow) && base.has(Value::NoWaveOffset) && !isWaveOffset(soffset);

  // Mesa may also hand the base over in user SGPRs, or behind a pointer in them.
  const bool isDriversBase = conventions_.abi == Abi::Mesa && conventions_.isEntryPoint &&
                             use.damagedWords == 0b11 && !base.is(Kind::Srsrc);
  if ((!isWord(base, Value::BaseLow) && !isDriversBase) || base.has(Value::Shifted) ||
      instruction.info().memory.isIndexed)
    return use;
  const unsigned scale = conventions_.stackScale;
  use.position = sum(
      sum(positionOf(soffset, scale), positionOf(read(id, Role::Vaddr, state), 1)),
      FramePosition{Base::Start, isDriversBase ? 0 : base.signedOffset() / static_cast<std::int64_t>(scale)});
  return use;
}

std::optional<ScratchUse> Transfer::scratchUse(InstructionId id, const State& state) const {
  const Instruction& instruction = program_.instructions[id];
  const Memory& memory = instruction.info().memory;
  std::optional<ScratchUse> use;
  if (memory.space == Space::Buffer) {
    use = bufferUse(id, state);
  } else if (memory.space == Space::Scratch) {
    const Value base = state.get(Reg::FlatScratchLo);
    const Value scalar = read(id, Role::Saddr, state);
    use = ScratchUse{.lacksWaveOffset = base.isScratchBase() && base.has(Value::NoWaveOffset),
                     .position = sum(positionOf(scalar, 1), positionOf(read(id, Role::Vaddr, state), 1))};
  }
  if (!use)
    return use;
  use->position = sum(use->position, positionOf(read(id, Role::Offset, state), 1));
  const unsigned words = dataOf(program_, instruction).count - (memory.hasStatusWord ? 1 : 0);
  use->size = memory.bytes != 0 ? memory.bytes : std::max(words, 1U) * WordSize;
  return use;
}

void Transfer::applyScratchAccess(InstructionId id, State& state) const {
  const Instruction& instruction = program_.instructions[id];
  const std::optional<ScratchUse> use = scratchUse(id, state);
  forgetWrites(instruction, state);
  if (!use || !use->position || use->position->offset < 0)
    return;
  const auto wordAt = [&](std::int64_t bytes) {
    return frameWord(static_cast<unsigned>(use->position->base), (use->position->offset + bytes) / WordSize);
  };
  const OpcodeInfo& info = instruction.info();
  if (info.mayStore)
    state.forget(wordAt(0), wordAt(use->size - 1));
  if (info.mayLoad == info.mayStore || use->size % WordSize != 0 || use->position->offset % WordSize != 0)
    return;
  const RegRange data = dataOf(program_, instruction);
  for (unsigned word = 0; word < std::min<unsigned>(data.count, use->size / WordSize); ++word) {
    const Container memory = wordAt(word * WordSize);
    const Container reg = containerOf(data[word]);
    for (const LaneValue& entry : state.contents(info.mayStore ? reg : memory))
      if (isWorthKeepingInMemory(entry))
        state.setLane(info.mayStore ? memory : reg, entry.lane, entry.value);
  }
}

} // namespace wavelens
