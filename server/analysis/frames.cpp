// A function's own frame.
#include "analysis/stack.h"

#include "analysis/values.h"

#include <algorithm>
#include <bit>

namespace wavelens {
namespace {

using Base = FramePosition::Base;
using Source = StackFigures::Source;

/// A function that has a caller's frame below its own knows only places relative to s32.
bool isInFrame(const Function& function, FramePosition position) {
  return position.offset >= 0 && (position.base != Base::Start || function.values->conventions.ownsScratch) &&
         (position.base == Base::Start || !function.isEntryPoint());
}

std::optional<FramePosition> stackPointerAt(const Function& function, const Departure& departure) {
  if (departure.ending != Node::Ending::Call || !departure.stackPosition ||
      !isInFrame(function, *departure.stackPosition))
    return std::nullopt;
  return departure.stackPosition;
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

Proof proveFrame(Function& function) {
  const ValueFacts& facts = *function.values;
  Proof proof;
  // An entry point may also use s32 for other things, so there only the value at a call counts.
  if (facts.highestStackPointer && facts.highestStackPointer->base != Base::Start &&
      isInFrame(function, *facts.highestStackPointer))
    proof.cover(facts.highestStackPointer->offset, facts.highestStackPointerAt);
  for (const Departure& departure : facts.departures)
    if (const std::optional<FramePosition> top = stackPointerAt(function, departure))
      proof.cover(top->offset,
                  top == facts.highestStackPointer ? facts.highestStackPointerAt : departure.instruction);
  for (const ScratchAccess& access : facts.accesses) {
    const std::optional<FrameBytes> bytes = frameBytesOf(function, access);
    if (!bytes)
      continue;
    if (bytes->outgoingTo == NoInstruction) {
      proof.cover(bytes->end, access.instruction);
      proof.padding = std::max<std::uint64_t>(proof.padding, access.use.position->padding);
    }
    for (Call& call : std::ranges::equal_range(function.calls, bytes->outgoingTo, {}, &Call::instruction))
      call.outgoingBytes = bytes->outgoingTo == NoInstruction ? 0 : std::max(call.outgoingBytes, bytes->end);
  }
  return proof;
}

} // namespace

std::optional<FrameBytes> frameBytesOf(const Function& function, const ScratchAccess& access) {
  const std::optional<FramePosition> position = access.use.position;
  if (!position || !isInFrame(function, *position))
    return std::nullopt;
  const auto begin = static_cast<std::uint64_t>(position->offset);
  const std::optional<FramePosition> fixedTop = function.values->firstStackPointer;
  if (function.values->dynamicAllocation != NoInstruction && fixedTop && position->offset >= fixedTop->offset)
    return std::nullopt;
  // Arguments are stored just before their call, and results are read just after it.
  const std::vector<Departure>& all = function.values->departures;
  const auto next = std::ranges::lower_bound(all, access.instruction, {}, &Departure::instruction);
  for (const auto departure : {next, next == all.begin() ? all.end() : std::prev(next)}) {
    const std::optional<FramePosition> top =
        departure == all.end() ? std::nullopt : stackPointerAt(function, *departure);
    if (top && top->base == position->base && position->offset >= top->offset)
      return FrameBytes{begin - top->offset, begin - top->offset + access.use.size, departure->instruction};
  }
  return FrameBytes{begin, begin + access.use.size};
}

void measureFrame(Function& function, const ResourceSymbols& symbols) {
  StackFigures& stack = function.stack;
  const Proof proof = proveFrame(function);
  if (function.compiled) {
    stack.source = Source::CodeGenerator;
    stack.frameSize = function.compiled->frameSize;
    for (const FramePart& part : function.compiled->frameParts)
      stack.padding += part.kind == FramePart::Kind::Padding ? part.size : 0;
    return;
  }
  const Symbol* symbol = symbols.find(function.name, "private_seg_size");
  if (symbol && symbol->firstTerm >= 0) {
    stack.source = Source::ResourceSymbol;
    stack.frameSize = *symbol->firstTerm;
  } else if (function.declared.frameSize) {
    stack.source = Source::Metadata;
    stack.frameSize = function.declared.frameSize.value;
  }
  const ValueFacts& facts = *function.values;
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
  // Rounding s33 up skips at most the alignment, and the compiler reserves all of that.
  stack.padding = proof.padding == 0 ? 0 : std::min(std::bit_ceil(proof.padding + 1), *stack.frameSize);
}

void compareWithLlvm(const Analysis& analysis, Function& function, const ResourceSymbols& symbols) {
  StackFigures& stack = function.stack;
  const std::optional<std::uint64_t> theirs = symbols.total(function.name, "private_seg_size");
  if (!theirs || !stack.backendStackSize || theirs == stack.backendStackSize)
    return;
  stack.llvmStackSize = theirs;
  const auto has = [&](Unbounded::Reason reason) {
    return std::ranges::count(stack.unbounded, reason, &Unbounded::reason) > 0;
  };
  const bool chains = std::ranges::count(function.calls, CallKind::Chain, &Call::kind) > 0;
  const unsigned version = analysis.program->codeObjectVersion;
  if (theirs > stack.backendStackSize && chains)
    stack.llvmReason = "it adds chain callees, which reuse the caller's frame";
  else if (theirs > stack.backendStackSize && !stack.unbounded.empty() && version != 0 && version < 5)
    stack.llvmReason = "before code object v5 it adds assumed sizes for unknown callees and dynamic allocas";
  else if (has(Unbounded::Reason::Recursion))
    stack.llvmReason = "it cuts a cycle of calls at another place";
  else if (theirs < stack.backendStackSize)
    stack.llvmReason = has(Unbounded::Reason::IndirectCall) || has(Unbounded::Reason::ExternalCall)
                           ? "it leaves out known callees or outgoing arguments once a callee is unknown"
                           : "the instructions reach beyond the frames that it states";
  else
    stack.llvmReason = "it counts callees that the code does not reach";
}

} // namespace wavelens
