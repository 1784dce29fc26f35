#include "features/wait_hover.h"

#include "flow/search.h"
#include "text/markdown.h"
#include "text/strings.h"
#include "timing/in_flight.h"

#include <map>
#include <set>

namespace wavelens {
namespace {

using namespace timing;

/// A hover must answer at once, even in a function that never waits.
constexpr std::size_t MostInstructionsVisited = 200'000;
constexpr std::size_t MostListed = 12;

/// The fewest and the most later operations of its queue, over the paths on which an operation is in flight.
struct Age {
  unsigned least = Wait::Any;
  unsigned most = 0;
};

/// The operations of one queue that no wait before this one has completed.
std::map<InstructionId, Age> inFlightAt(const WaitRules& rules, InstructionId wait, Queue queue) {
  const FunctionBody& body = rules.body;
  std::map<InstructionId, Age> found;
  std::size_t visited = 0;
  // How many more operations can be in flight, and how many have been passed.
  const std::pair start(rules.counters.largest(rules.counters.counterOf(queue)), 0U);
  flow::walkBack(body.graph, wait, start, [&](InstructionId id, auto& counts, const Block& block) {
    auto& [room, younger] = counts;
    const QueueEntries entries = rules.entriesAt(id);
    if (const QueueEntry* entry = entries.find(queue)) {
      if (entry->holds != QueueEntry::Holds::Nothing || !dependsOnMode(rules.counters.counterOf(queue)))
        found[id] = {std::min(found[id].least, younger), std::max(found[id].most, younger)};
      if (isOrdered(queue))
        counts = {room - 1, younger + 1};
    }
    if (const std::optional<Progress> earlier = rules.progressAt(id))
      room = std::min(room, rules.leftBy(*earlier, queue));
    const bool isCall = id + 1 == block.end && block.ending == Block::Ending::Call;
    return room > 0 && !isCall && body[id].opcode != Opcode::Opaque && ++visited < MostInstructionsVisited;
  });
  return found;
}

/// "line 4", or "line 4, called from line 20" in a macro.
std::string describePlace(const Program& program, Site site) {
  Site call = site;
  for (ContextId id = site.context; id != TopLevel; id = program.contexts[id].entry.context)
    if (program.contexts[id].kind == Context::Kind::Macro)
      call = program.contexts[id].entry;
  return markdown::text(
      concat(program.describe(site), call == site ? "" : ", called from " + program.describe(call)));
}

std::string describeOperation(const WaitRules& rules, InstructionId id, Queue queue) {
  const FunctionBody& body = rules.body;
  std::vector<std::string> held;
  const QueueEntries entries = rules.entriesAt(id);
  forEachHeld(body, id, *entries.find(queue), [&](RegRange registers, bool isSource) {
    if (registers != Exec && !(isSource && isAlu(queue)))
      held.push_back(nameOf({registers.first, registers.count}));
  });
  const std::string text = concat(body[id].info().mnemonic, held.empty() ? "" : " ", join(held, ", "));
  return concat(markdown::code(text), ", ", describePlace(body.program, body[id].site));
}

/// Operations by their place, each with its queue and a remark.
using Operations = std::map<InstructionId, std::pair<Queue, std::string_view>>;

std::string listOf(const WaitRules& rules, const Operations& operations) {
  std::string text;
  std::size_t listed = 0;
  for (const auto& [id, entry] : operations) {
    if (listed++ == MostListed)
      return concat(text, "- and ", operations.size() - MostListed, " more\n");
    text += concat("- ", describeOperation(rules, id, entry.first), entry.second, '\n');
  }
  return text;
}

std::string describeCounter(const WaitRules& rules, InstructionId id, const Wait& wait, Counter counter,
                            const std::set<Queue>& queues) {
  const Counters& counters = rules.counters;
  Operations completed, staying;
  for (const Queue queue : queues) {
    if (counters.counterOf(queue) != counter)
      continue;
    const unsigned left = counters.leftBy(wait, queue);
    for (const auto& [operation, age] : inFlightAt(rules, id, queue)) {
      const std::string_view remark = age.most >= left && age.least < left
                                          ? " (on some paths, or from its latest trip)"
                                      : !isOrdered(queue) && left != 0 && wait.covers(counter)
                                          ? " (returns in any order, so only 0 completes it)"
                                          : "";
      (age.least >= left ? completed : staying)[operation] = {queue, remark};
    }
  }
  const std::string stay = staying.size() == 1 ? "1 stays" : concat(staying.size(), " stay");
  if (!wait.covers(counter))
    return staying.empty()
               ? ""
               : concat("**", counters.nameOf(counter), "** is not waited for: ", stay, " in flight\n\n");
  std::string text = concat("**", counters.nameOf(counter), '(', wait[counter], ")** completes ");
  if (completed.empty()) {
    const bool isCallee = !rules.body.function.isEntryPoint() && staying.empty();
    text += isCallee ? "nothing that this function issued\n\n" : "nothing for certain\n\n";
  } else {
    text += concat(counted(completed.size(), "operation"), ":\n\n", listOf(rules, completed), '\n');
  }
  return staying.empty() ? text : concat(text, stay, " in flight:\n\n", listOf(rules, staying), '\n');
}

} // namespace

std::string waitFigures(const Analysis& analysis, InstructionId id) {
  const Function* function = analysis.functionOf(id);
  if (!function || !WaitRules::of(*function).statedWaitAt(id))
    return {};
  const auto holdsWait = [&](const Block& block) { return block.holds(id); };
  if (std::ranges::none_of(graphOf(*function).blocks, holdsWait))
    return {};
  const WaitRules& rules = WaitRules::of(*function);
  const Wait wait = *rules.statedWaitAt(id);
  std::set<Queue> queues;
  for (InstructionId other = function->first; other < function->end; ++other)
    for (const QueueEntry entry : rules.entriesAt(other))
      queues.insert(entry.queue);
  // A wait for memory is no place to list what the VALU has under way, nor the other way round.
  const WaitInfo& info = rules.body[id].info().wait;
  const bool isForMemory = info.form != WaitInfo::Form::Dependencies && !dependsOnMode(info.counter);
  std::string text;
  for (const bool isWaitedFor : {true, false})
    for (const Counter counter : AllCounters)
      if (wait.covers(counter) == isWaitedFor &&
          (dependsOnMode(counter) ? isWaitedFor && !isForMemory : isForMemory))
        text += describeCounter(rules, id, wait, counter, queues);
  return std::string(trimmed(text));
}

std::string figuresOfWaits(const Analysis& analysis, std::span<const InstructionId> ids) {
  constexpr std::size_t MostWaits = 4;
  if (ids.size() == 1)
    return waitFigures(analysis, ids.front());
  const Program& program = *analysis.program;
  std::vector<InstructionId> waits;
  std::ranges::copy_if(ids, std::back_inserter(waits), [&](InstructionId id) {
    const Function* function = analysis.functionOf(id);
    return function && WaitRules::of(*function).statedWaitAt(id);
  });
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(waits.size(), MostWaits); ++i)
    if (const std::string figures = waitFigures(analysis, waits[i]); !figures.empty())
      parts.push_back(concat(waits.size() == 1 ? "The wait" : concat("Wait ", i + 1, " of ", waits.size()),
                             ", at ", describePlace(program, program.instructions[waits[i]].site), ":\n\n",
                             figures));
  if (waits.size() > MostWaits)
    parts.push_back(
        concat("And ", waits.size() - MostWaits, " more. The hover on a macro call shows that call's."));
  return join(parts, "\n\n");
}

std::vector<std::string> countersOf(const Program& program, const Instruction& instruction, const Gpu& gpu) {
  const Counters counters(program, gpu);
  std::vector<std::string> names;
  for (const QueueEntry entry : counters.entriesOf(instruction))
    names.emplace_back(counters.nameOf(counters.counterOf(entry.queue)));
  return names;
}

} // namespace wavelens
