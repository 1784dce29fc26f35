// What hovers say about counters: which an instruction increments, and what a wait does to those in flight.
#include "text/markdown.h"
#include "text/strings.h"
#include "timing/in_flight.h"
#include "timing/timing.h"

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

/// Walks back from a wait over the operations of one queue that no earlier wait has completed.
class QueueWalk {
public:
  QueueWalk(const Code& code, const Counters& counters, Queue queue)
      : code_(code), counters_(counters), queue_(queue) {}

  std::map<InstructionId, Age> from(InstructionId wait) {
    const FlowGraph& graph = code_.function.graph;
    for (NodeId node = 0; node < graph.nodes.size(); ++node)
      if (graph.nodes[node].first <= wait && wait < graph.nodes[node].end)
        open_.push_back({node, wait, counters_.largest(counters_.counterOf(queue_)), 0});
    while (!open_.empty() && visited_ < MostInstructionsVisited) {
      Position position = open_.back();
      open_.pop_back();
      if (!walk(position))
        continue;
      for (const NodeId predecessor : graph.predecessors[position.node]) {
        const Position earlier{predecessor, graph.nodes[predecessor].end, position.room, position.younger};
        if (graph.nodes[predecessor].ending != Node::Ending::Call && seen_.insert(earlier).second)
          open_.push_back(earlier);
      }
    }
    return found_;
  }

private:
  struct Position {
    NodeId node = 0;
    InstructionId from = 0;
    /// How many more operations can be in flight.
    unsigned room = 0;
    unsigned younger = 0;

    auto operator<=>(const Position&) const = default;
  };

  bool walk(Position& position) {
    for (InstructionId id = position.from; id-- > code_.function.graph.nodes[position.node].first;) {
      if (counters_.ticketsOf(code_[id]).find(queue_)) {
        Age& age = found_[id];
        age = {std::min(age.least, position.younger), std::max(age.most, position.younger)};
        if (isOrdered(queue_)) {
          ++position.younger;
          --position.room;
        }
      }
      if (const std::optional<Wait> wait = counters_.waitOf(code_[id]))
        position.room = std::min(position.room, counters_.leftBy(*wait, queue_));
      if (position.room == 0 || code_[id].opcode == Opcode::Opaque || ++visited_ >= MostInstructionsVisited)
        return false;
    }
    return true;
  }

  const Code& code_;
  const Counters& counters_;
  Queue queue_;
  std::vector<Position> open_;
  std::set<Position> seen_;
  std::map<InstructionId, Age> found_;
  std::size_t visited_ = 0;
};

std::string describeOperation(const Code& code, const Counters& counters, InstructionId id, Queue queue) {
  std::vector<std::string> held;
  const Tickets tickets = counters.ticketsOf(code[id]);
  forEachHeld(code, id, *tickets.find(queue), [&](RegRange registers, bool) {
    if (registers != Exec)
      held.push_back(nameOf({registers.first, registers.count}));
  });
  const std::string text = concat(code[id].info().mnemonic, held.empty() ? "" : " ", join(held, ", "));
  return concat(markdown::code(text), ", ", markdown::text(code.program.describe(code[id].site)));
}

/// Operations by their place, each with its queue and a remark.
using Operations = std::map<InstructionId, std::pair<Queue, std::string_view>>;

std::string listOf(const Code& code, const Counters& counters, const Operations& operations) {
  std::string text;
  std::size_t listed = 0;
  for (const auto& [id, entry] : operations) {
    if (listed++ == MostListed)
      return concat(text, "- and ", operations.size() - MostListed, " more\n");
    text += concat("- ", describeOperation(code, counters, id, entry.first), entry.second, '\n');
  }
  return text;
}

std::string describeCounter(const Code& code, const Counters& counters, InstructionId id, const Wait& wait,
                            Counter counter, const std::set<Queue>& queues) {
  Operations completed, staying;
  for (const Queue queue : queues) {
    if (counters.counterOf(queue) != counter)
      continue;
    const unsigned left = counters.leftBy(wait, queue);
    for (const auto& [operation, age] : QueueWalk(code, counters, queue).from(id)) {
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
    const bool isCallee = !code.function.isEntryPoint() && staying.empty();
    text += isCallee ? "nothing that this function issued\n\n" : "nothing for certain\n\n";
  } else {
    text += concat(counted(completed.size(), "operation"), ":\n\n", listOf(code, counters, completed), '\n');
  }
  return staying.empty() ? text
                         : concat(text, stay, " in flight:\n\n", listOf(code, counters, staying), '\n');
}

} // namespace

std::string waitFigures(const Analysis& analysis, InstructionId id) {
  const Function* function = analysis.functionOf(id);
  const Program& program = *analysis.program;
  if (!function || !Counters(program, *analysis.gpu).waitOf(program.instructions[id]))
    return {};
  const auto holdsWait = [&](const Node& node) { return node.first <= id && id < node.end; };
  if (std::ranges::none_of(function->graph.nodes, holdsWait))
    return {};
  const Code code(analysis, *function);
  const Counters counters(code);
  const Wait wait = *counters.waitOf(code[id]);
  std::set<Queue> queues;
  for (InstructionId other = function->first; other < function->end; ++other)
    for (const Ticket ticket : counters.ticketsOf(code[other]))
      queues.insert(ticket.queue);
  std::string text;
  for (const bool isWaitedFor : {true, false})
    for (const Counter counter : AllCounters)
      if (wait.covers(counter) == isWaitedFor)
        text += describeCounter(code, counters, id, wait, counter, queues);
  return std::string(trimmed(text));
}

std::vector<std::string> countersOf(const Program& program, const Instruction& instruction, const Gpu& gpu) {
  const Counters counters(program, gpu);
  std::vector<std::string> names;
  for (const Ticket ticket : counters.ticketsOf(instruction))
    names.emplace_back(counters.nameOf(counters.counterOf(ticket.queue)));
  return names;
}

} // namespace wavelens
