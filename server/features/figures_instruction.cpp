// The hovers on an instruction and on its registers.
#include "features/figures_cycles.h"
#include "features/figures_hover.h"

#include "analysis/frames.h"
#include "analysis/function_names.h"
#include "analysis/liveness.h"
#include "analysis/reaching_writes.h"
#include "analysis/values.h"
#include "features/figures_memory.h"
#include "features/figures_workgroup.h"
#include "features/hover_source.h"
#include "features/value_text.h"
#include "text/markdown.h"
#include "text/strings.h"

#include <algorithm>
#include <set>

namespace wavelens {
namespace {

constexpr std::size_t MostWritesShown = 4;
constexpr unsigned MostWordsShown = 8;
/// Liveness is worked out for the hover, which must not keep an editor waiting.
constexpr InstructionId LargestForLiveness = 5'000;
constexpr InstructionId LargestForCycles = 100'000;

/// The value analysis leaves VGPRs that nothing has written unknown; here they are the function's inputs.
std::vector<Value> shownValues(const Function& function, InstructionId id, RegRange registers, bool after) {
  std::vector<Value> values = valuesAt(function, id, registers, after);
  for (unsigned i = 0; !after && i < values.size(); ++i) {
    const bool mayBeInput =
        !isScalar(registers[i]) && !values[i].isKnown() && entryStateOf(function).holding(registers[i]);
    if (mayBeInput && graphOf(function).isComplete && callsOf(function).empty() &&
        writesReaching(function, id, registers[i]).writes.empty())
      values[i] = Value::entry(registers[i]);
  }
  return values;
}

std::string contents(const Analysis& analysis, const Function& function, InstructionId id, RegRange registers,
                     bool after) {
  const std::vector<Value> values = shownValues(function, id, {registers.first, registers.count}, after);
  if (values.empty())
    return {};
  const std::string_view verb = after ? "Becomes" : "Holds";
  const std::string whole = values.size() == 1 ? describeValue(analysis, function, values[0])
                                               : describeWhole(analysis, function, values);
  if (!whole.empty())
    return concat(verb, ": **", markdown::text(whole), "**\n\n");
  std::string words;
  for (unsigned i = 0; i < std::min<unsigned>(registers.count, MostWordsShown); ++i)
    if (const std::string word = describeValue(analysis, function, values[i]); !word.empty())
      words += concat("- `", nameOf(registers[i]), "`: ", markdown::text(word), '\n');
  return words.empty() ? "" : concat(verb, ":\n\n", words, '\n');
}

std::string lastWrites(const Program& program, const Function& function, InstructionId id,
                       RegRange registers) {
  std::set<InstructionId> writes;
  bool fromEntry = false;
  for (const Reg reg : std::set{registers.first, registers.last()}) {
    const ReachingWrites reaching = writesReaching(function, id, reg);
    writes.insert(reaching.writes.begin(), reaching.writes.end());
    fromEntry |= reaching.fromEntry;
  }
  if (writes.empty())
    return fromEntry ? "No instruction of the function has written it yet.\n\n" : "";
  std::vector<std::string> places;
  for (const InstructionId write : writes) {
    const Instruction& instruction = program.instructions[write];
    const std::string place = concat(markdown::text(program.describe(instruction.site)), " (",
                                     markdown::code(instruction.info().mnemonic), ')');
    if (std::ranges::count(places, place) == 0)
      places.push_back(places.size() < MostWritesShown ? place : "elsewhere");
    if (places.size() > MostWritesShown)
      break;
  }
  return concat("Last written at ", join(places, " or "), fromEntry ? ", and on some path not at all" : "",
                ".\n\n");
}

std::string scratchBytes(const Program& program, const Function& function, InstructionId id) {
  const auto accesses =
      std::ranges::equal_range(valuesOf(function).accesses, id, {}, &ScratchAccess::instruction);
  if (accesses.empty())
    return {};
  const std::optional<FrameBytes> bytes = frameBytesOf(function, accesses.front());
  if (!bytes)
    return concat("Scratch: ", counted(accesses.front().use.size, "byte"),
                  " at an offset that is not fixed.\n\n");
  const std::string range = concat("Scratch: **bytes ", bytes->begin, " to ", bytes->end - 1, "** of ");
  if (bytes->outgoingTo != NoInstruction)
    return concat(range, "the arguments of the call at ",
                  markdown::text(program.describe(program.instructions[bytes->outgoingTo].site)), ".\n\n");
  return concat(
      range, markdown::code(shortNameOf(function)), "'s frame of ", stackOf(function).frameSize.value_or(0),
      accesses.front().use.position->padding > 0 ? ", when realigning skips the most" : "", ".\n\n");
}

std::string inputLoad(const Function& function, InstructionId id) {
  const auto loads = std::ranges::equal_range(valuesOf(function).inputLoads, id, {}, &InputLoad::instruction);
  if (loads.empty())
    return {};
  const InputLoad& load = loads.front();
  const std::string names = describeInputLoad(function, load);
  return concat("Loads ", names.empty() ? "" : concat("**", markdown::text(names), "**: "), "bytes ",
                load.offset, " to ", load.offset + load.size - 1,
                load.pointer == Input::KernargPointer ? " of the kernel arguments.\n\n"
                                                      : " of the dispatch packet.\n\n");
}

std::string callees(const Analysis& analysis, const Function& function, InstructionId id) {
  std::string text;
  for (const Call& call : std::ranges::equal_range(callsOf(function), id, {}, &Call::instruction)) {
    text += concat(call.kind == CallKind::Call   ? "Calls "
                   : call.kind == CallKind::Tail ? "Tail-calls "
                                                 : "Chains to ",
                   call.name.empty() ? "a function that is known only at run time"
                                     : markdown::code(shortNameOf(analysis, call.name)));
    if (call.callee != NoFunction && stackOf(analysis.functions[call.callee]).backendStackSize)
      text +=
          concat(", whose stack is ", markdown::code(describeDeepestPath(analysis.functions[call.callee])));
    text += call.outgoingBytes > 0
                ? concat(", with ", counted(call.outgoingBytes, "byte"), " of arguments on the stack.\n\n")
                : ".\n\n";
  }
  return text;
}

std::string liveRegisters(const Function& function, InstructionId id) {
  if (function.end - function.first > LargestForLiveness || graphOf(function).blocks.empty())
    return {};
  const LiveCounts live = livenessOf(function).before[id - function.first];
  return concat("Live here: ", counted(live.vgprs, "VGPR"), ", ",
                live.agprs > 0 ? counted(live.agprs, "AGPR") + ", " : "", counted(live.sgprs, "SGPR"),
                ".\n\n");
}

} // namespace

std::string registerFigures(const Snapshot& snapshot, InstructionId instruction, RegRange registers) {
  const Function* function = snapshot.analysis.functionOf(instruction);
  if (!function || registers.empty())
    return {};
  bool isRead = false;
  bool isWritten = false;
  snapshot.program().forEachAccess(
      snapshot.program().instructions[instruction], function->waveSize, [&](const Access& access) {
        isRead |= access.usage.read && access.registers.overlaps(registers);
        isWritten |= access.usage.written && access.registers.overlaps(registers);
      });
  const std::string before =
      isRead || !isWritten ? contents(snapshot.analysis, *function, instruction, registers, false) : "";
  const std::string after =
      isWritten ? contents(snapshot.analysis, *function, instruction, registers, true) : "";
  return before + (isRead || !isWritten ? laneFigures(*function, instruction, registers, false) : "") +
         after + (isWritten ? laneFigures(*function, instruction, registers, true) : "") +
         (isRead || !isWritten ? lastWrites(snapshot.program(), *function, instruction, registers) : "");
}

std::string instructionFigures(const Snapshot& snapshot, InstructionId instruction) {
  const Analysis& analysis = snapshot.analysis;
  const Function* function = analysis.functionOf(instruction);
  if (!function)
    return {};
  return concat(hover::spillMove(*function, instruction),
                scratchBytes(snapshot.program(), *function, instruction), inputLoad(*function, instruction),
                callees(analysis, *function, instruction), memoryCostFigures(*function, instruction),
                workgroupFigures(*function, instruction), liveRegisters(*function, instruction),
                function->end - function->first > LargestForCycles ? ""
                                                                   : cycleFigures(*function, instruction));
}

} // namespace wavelens
