// A kernel starts with nothing in its registers but what its descriptor asks for. Compilers read such
// registers on purpose where the result does not matter, so a read is a fault only by what it affects.
#include "checks/checks.h"

#include "analysis/block_index.h"
#include "analysis/undefined_values.h"
#include "analysis/values.h"
#include "flow/structure.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Effect = UndefinedRead::Effect;

bool isWorthReporting(const Function& function, const UndefinedRead& read) {
  // Scratch that is not enabled has no wave offset, and that has its own warning.
  const auto offsetUses = std::ranges::equal_range(valuesOf(function).waveOffsetUses, read.instruction, {},
                                                   &InputUse::instruction);
  // The code generator adds reads of its own.
  const bool isAuthors =
      !function.compiled || std::ranges::count(function.compiled->statedReads, read.reg) > 0;
  return read.effect != Effect::PartOfResult && isAuthors &&
         std::ranges::count(offsetUses, read.reg, &InputUse::reg) == 0;
}

std::string adviceOn(const Function& function, const UndefinedRead& read) {
  constexpr unsigned Near = 4;
  if (read.isOnFirstTrip)
    return "set it before the loop";
  const EntryRegister* last = nullptr;
  for (const EntryRegister& entry : entryStateOf(function).registers)
    if ((isSgpr(read.reg) && isSgpr(entry.registers.first)) ||
        (isVgpr(read.reg) && isVgpr(entry.registers.first)))
      last = &entry;
  if (!last || read.reg > last->registers.last() + Near)
    return "write it first";
  return concat("the last preloaded one is ", nameOf(last->registers), " (", last->name,
                "), so enable what you meant in the descriptor");
}

std::string describeEffect(const Checker& checker, const UndefinedRead& read) {
  const std::string affected = checker.mention(read.affected);
  switch (read.effect) {
  case Effect::Memory:
    return concat("what ", affected, " stores depends on it");
  case Effect::Address:
    return concat("the address of ", affected, " depends on it");
  case Effect::Branch:
    return concat(affected, " branches on it");
  case Effect::Exec:
    return concat(affected, " sets EXEC by it");
  case Effect::Uncertain:
    return concat(affected, " may depend on it");
  default:
    return "no store, address, branch or EXEC is seen to depend on it";
  }
}

/// A pipelined loop fills LDS on its first trip with what it has not loaded yet, and may never use those
/// bytes.
void excuseWarmUp(const Function& function, std::vector<UndefinedRead>& reads) {
  const FlowGraph& graph = graphOf(function);
  std::optional<flow::Loops> loops;
  for (UndefinedRead& read : reads) {
    if (!read.isOnFirstTrip || read.effect != Effect::Memory ||
        function.program().instructions[read.affected].info().memory.space != Space::Lds)
      continue;
    if (!loops)
      loops.emplace(graph);
    if (loops->loopOf(blocksHolding(function, read.affected).front()) != NoBlock)
      read.effect = Effect::Uncertain;
  }
}

void report(const Checker& checker, const UndefinedRead& read, RegRange registers) {
  const Function& function = checker.function;
  const std::string_view fault =
      read.isOnFirstTrip ? " is read on the loop's first trip, before anything has written it; "
                         : " is read, but nothing has written it and the hardware does not preload it; ";
  Diagnostic& found = checker.warn(
      checker.siteOf(read.instruction),
      concat(nameOf(registers), fault, describeEffect(checker, read), "; ", adviceOn(function, read)));
  found.severity = read.isHarmful() ? Severity::Warning : Severity::Information;
  if (read.effect >= Effect::Uncertain && read.affected != read.instruction)
    checker.relate(found, checker.siteOf(read.affected), "the undefined value comes to here");
  if (function.declared.descriptor && !function.compiled && !read.isOnFirstTrip)
    checker.relate(found, function.declared.descriptor->site, "the descriptor says what is preloaded");
}

} // namespace

void checkUndefinedReads(const Checker& checker) {
  std::vector<UndefinedRead> reads = findUndefinedReads(checker.function);
  std::erase_if(reads, [&](const UndefinedRead& read) { return !isWorthReporting(checker.function, read); });
  excuseWarmUp(checker.function, reads);
  // A register is reported once, at its first harmful read if it has one, and an instruction once.
  std::ranges::stable_partition(reads, &UndefinedRead::isHarmful);
  RegSet reported;
  InstructionId last = NoInstruction;
  for (auto read = reads.begin(); read != reads.end(); ++read) {
    if (reported.has(read->reg))
      continue;
    RegRange registers{read->reg, 1};
    for (auto next = read + 1;
         next != reads.end() && next->instruction == read->instruction && next->reg == registers.last() + 1 &&
         isScalar(next->reg) == isScalar(read->reg) && registers.count < 32;
         ++next)
      ++registers.count;
    reported.add(registers);
    if (std::exchange(last, read->instruction) != read->instruction)
      report(checker, *read, registers);
  }
}

} // namespace wavelens
