#include "analysis/frames.h"

#include "analysis/resource_symbols.h"

#include <algorithm>
#include <bit>

namespace wavelens {
namespace {

using Base = FramePosition::Base;
using Source = StackFigures::Source;

/// A function that has a caller's frame below its own knows only places relative to s32.
bool isInFrame(const Function& function, FramePosition position) {
  return position.offset >= 0 &&
         (position.base != Base::Start || valuesOf(function).conventions.ownsScratch) &&
         (position.base == Base::Start || !function.isEntryPoint());
}

std::optional<FramePosition> stackPointerAt(const Function& function, const CallOrReturn& call) {
  if (call.ending != Block::Ending::Call || !call.stackPosition || !isInFrame(function, *call.stackPosition))
    return std::nullopt;
  return call.stackPosition;
}

struct Proof {
  std::uint64_t size = 0;
  std::uint64_t padding = 0;
  InstructionId instruction = NoInstruction;

  void cover(std::uint64_t end, InstructionId by) {
    if (end > size)
      std::tie(size, instruction) = std::pair(end, by);
  }
};

Proof proveFrame(const Function& function) {
  const ValueFacts& facts = valuesOf(function);
  Proof proof;
  // An entry point may also use s32 for other things, so there only the value at a call counts.
  if (facts.highestStackPointer && facts.highestStackPointer->base != Base::Start &&
      isInFrame(function, *facts.highestStackPointer))
    proof.cover(facts.highestStackPointer->offset, facts.highestStackPointerAt);
  for (const CallOrReturn& call : facts.callsAndReturns)
    if (const std::optional<FramePosition> top = stackPointerAt(function, call))
      proof.cover(top->offset,
                  top == facts.highestStackPointer ? facts.highestStackPointerAt : call.instruction);
  for (const ScratchAccess& access : facts.accesses) {
    const std::optional<FrameBytes> bytes = frameBytesOf(function, access);
    if (bytes && bytes->outgoingTo == NoInstruction) {
      proof.cover(bytes->end, access.instruction);
      proof.padding = std::max<std::uint64_t>(proof.padding, access.use.position->padding);
    }
  }
  return proof;
}

/// Where the analysis lost sight of the code.
Site firstUnreadSite(const Function& function) {
  const std::vector<Instruction>& instructions = function.program().instructions;
  for (const Block& block : graphOf(function).blocks)
    for (InstructionId id = block.first; id < block.end; ++id)
      if (instructions[id].opcode == Opcode::Opaque)
        return instructions[id].site;
  return function.site;
}

} // namespace

std::optional<FrameBytes> frameBytesOf(const Function& function, const ScratchAccess& access) {
  const std::optional<FramePosition> position = access.use.position;
  if (!position || !isInFrame(function, *position))
    return std::nullopt;
  const auto begin = static_cast<std::uint64_t>(position->offset);
  const std::optional<FramePosition> fixedTop = valuesOf(function).firstStackPointer;
  if (valuesOf(function).dynamicAllocation != NoInstruction && fixedTop &&
      position->offset >= fixedTop->offset)
    return std::nullopt;
  // Arguments are stored just before their call, and results are read just after it.
  const std::vector<CallOrReturn>& all = valuesOf(function).callsAndReturns;
  const auto next = std::ranges::lower_bound(all, access.instruction, {}, &CallOrReturn::instruction);
  for (const auto call : {next, next == all.begin() ? all.end() : std::prev(next)}) {
    const std::optional<FramePosition> top =
        call == all.end() ? std::nullopt : stackPointerAt(function, *call);
    if (top && top->base == position->base && position->offset >= top->offset)
      return FrameBytes{begin - top->offset, begin - top->offset + access.use.size, call->instruction};
  }
  return FrameBytes{begin, begin + access.use.size};
}

StackFigures measureFrame(const Function& function) {
  StackFigures stack;
  const ValueFacts& facts = valuesOf(function);
  if (function.compiled) {
    if (function.compiled->dynamicAlloca)
      stack.unbounded.push_back(
          {Unbounded::Reason::DynamicAlloca, {*function.compiled->dynamicAlloca}, function.id});
    stack.source = Source::CodeGenerator;
    stack.frameSize = function.compiled->frameSize;
    for (const FramePart& part : function.compiled->frameParts)
      stack.padding += part.kind == FramePart::Kind::Padding ? part.size : 0;
    return stack;
  }
  if (facts.dynamicAllocation != NoInstruction)
    stack.unbounded.push_back({Unbounded::Reason::DynamicAlloca,
                               function.program().instructions[facts.dynamicAllocation].site, function.id});
  const Proof proof = proveFrame(function);
  const Symbol* symbol = resourceSymbol(function, "private_seg_size");
  if (symbol && symbol->firstTerm >= 0) {
    stack.source = Source::ResourceSymbol;
    stack.frameSize = *symbol->firstTerm;
  } else if (function.declared.frameSize) {
    stack.source = Source::Metadata;
    stack.frameSize = function.declared.frameSize.value;
  }
  const bool growsLater =
      facts.firstStackPointer && facts.firstStackPointer->offset >= 0 && facts.stackPointerRises;
  stack.fixedFrameSize = std::max<std::uint64_t>(
      stack.frameSize.value_or(0),
      growsLater ? std::min<std::uint64_t>(facts.firstStackPointer->offset, proof.size) : proof.size);
  if (!stack.frameSize || proof.size > *stack.frameSize) {
    stack.source = Source::Instructions;
    stack.frameSize = proof.size;
    stack.provedBy = proof.instruction;
  }
  const auto doubt = [&](Unbounded::Reason reason, Site site) {
    stack.unbounded.push_back({reason, site, function.id});
    stack.frameIsLowerBound = stack.source == Source::Instructions;
  };
  if (!graphOf(function).isComplete)
    doubt(Unbounded::Reason::UnreadCode, firstUnreadSite(function));
  const auto unfixed =
      std::ranges::find_if(facts.accesses, [](const ScratchAccess& access) { return !access.use.position; });
  if (stack.source == Source::Instructions && unfixed != facts.accesses.end())
    doubt(Unbounded::Reason::UnknownOffset, function.program().instructions[unfixed->instruction].site);
  // Rounding s33 up skips at most the alignment, and the compiler reserves all of that.
  stack.padding = proof.padding == 0 ? 0 : std::min(std::bit_ceil(proof.padding + 1), *stack.frameSize);
  return stack;
}

} // namespace wavelens
