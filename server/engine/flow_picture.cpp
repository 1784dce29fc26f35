#include "engine/flow_picture.h"

#include "analysis/code_map.h"
#include "analysis/values.h"
#include "cycles/words.h"
#include "flow/structure.h"
#include "support/time_limit.h"
#include "text/demangle.h"
#include "text/strings.h"

namespace wavelens {
namespace {

class Painter {
public:
  Painter(const Snapshot& snapshot, const Function& function)
      : snapshot_(snapshot), function_(function), program_(function.program()), graph_(graphOf(function)),
        code_(codeMapOf(snapshot.analysis)) {}

  FlowPicture paint() {
    addBlocks();
    for (BlockIndex index = 0; index < graph_.blocks.size(); ++index)
      addEdges(index);
    // Adding the edges of a block that is ruled out may add more such blocks.
    for (std::size_t index = graph_.blocks.size(); index < picture_.nodes.size(); ++index)
      addRuledOutEdges(index, {});
    addTitles();
    addFindings();
    return std::move(picture_);
  }

private:
  void addBlocks() {
    const cycles::Profile& profile = cycles::profileOf(function_);
    const Liveness& liveness = livenessOf(function_);
    const flow::Loops loops(graph_);
    std::map<BlockIndex, cycles::LoopIndex> byHead{{NoBlock, cycles::NoLoop}};
    for (const cycles::Loop& loop : cycles::loopsOf(function_))
      byHead.emplace(loop.head, byHead.size() - 1);
    for (BlockIndex index = 0; index < graph_.blocks.size(); ++index) {
      const Block& block = graph_.blocks[index];
      FlowPicture::Node node{block.first, block.end};
      node.loop = byHead.try_emplace(loops.loopOf(index), cycles::NoLoop).first->second;
      if (index < profile.blocks.size())
        node.time = profile.blocks[index];
      const auto raise = [&](InstructionId id) {
        const bool isOwn = function_.first <= id && id < function_.end;
        const LiveCounts live = isOwn ? liveness.before[id - function_.first] : LiveCounts{};
        node.live = {std::max(node.live.vgprs, live.vgprs), std::max(node.live.agprs, live.agprs),
                     std::max(node.live.sgprs, live.sgprs)};
      };
      for (InstructionId id = block.first; id < block.end; ++id)
        raise(id);
      // What the last instruction writes is live only after it.
      for (const BlockIndex next : graph_.successors[index])
        raise(graph_.blocks[next].first);
      picture_.nodes.push_back(std::move(node));
      starts_.emplace(block.first, index);
    }
  }

  void addEdges(BlockIndex index) {
    const Block& block = graph_.blocks[index];
    const bool isConditional =
        program_.instructions[block.end - 1].info().control == Control::ConditionalBranch;
    for (const BlockIndex next : graph_.successors[index])
      picture_.edges.push_back({index, next, isConditional && next == block.taken && next != block.next});
    if (isConditional)
      addRuledOutEdges(index, {block.taken != NoBlock, block.next != NoBlock});
  }

  struct Drawn {
    bool taken = false;
    bool next = false;
  };

  void addRuledOutEdges(std::uint32_t from, Drawn drawn) {
    const InstructionId last = picture_.nodes[from].end - 1;
    const Control control = program_.instructions[last].info().control;
    const auto add = [&](InstructionId target, bool isTaken) {
      if (target >= function_.first && target < function_.end)
        picture_.edges.push_back({from, nodeAt(target, picture_.nodes[from].loop), isTaken, true});
    };
    if (!drawn.taken && (control == Control::Branch || control == Control::ConditionalBranch))
      add(code_.targetOf(last), control == Control::ConditionalBranch);
    if (!drawn.next && control != Control::Branch && control != Control::End &&
        control != Control::IndirectJump)
      add(last + 1, false);
  }

  std::uint32_t nodeAt(InstructionId id, cycles::LoopIndex loop) {
    if (const auto after = starts_.upper_bound(id);
        after != starts_.begin() && id < picture_.nodes[std::prev(after)->second].end)
      return std::prev(after)->second;
    InstructionId end = id + 1;
    while (end < function_.end && !code_.startsBlock(end) && !starts_.contains(end))
      ++end;
    picture_.nodes.push_back({.first = id, .end = end, .isRuledOut = true, .loop = loop});
    return starts_[id] = picture_.nodes.size() - 1;
  }

  void addTitles() {
    std::map<InstructionId, std::string_view> labels;
    for (const Symbol& symbol : program_.symbols)
      if (symbol.isCode() && starts_.contains(symbol.instruction) && !symbol.name.empty())
        labels.emplace(symbol.instruction, symbol.name);
    labels[function_.first] = function_.name;
    for (FlowPicture::Node& node : picture_.nodes)
      node.title = labels.contains(node.first)
                       ? shortName(labels[node.first])
                       : cycles::placeOf(program_, program_.instructions[node.first].site);
  }

  /// A macro call may be several blocks. A finding goes to the one that has the line of the body too.
  void addFindings() {
    std::multimap<Offset, const Diagnostic*> open;
    for (const Diagnostic& diagnostic : snapshot_.diagnostics)
      if (diagnostic.function.value_or(function_.id) == function_.id)
        open.emplace(diagnostic.range.begin, &diagnostic);
    for (const bool isExact : {true, false})
      for (FlowPicture::Node& node : picture_.nodes) {
        checkpoint();
        for (InstructionId id = node.first; id < node.end && !open.empty(); ++id) {
          const Site site = program_.instructions[id].site;
          const Range statement = program_.anchor(site);
          // In IR, most code has the function's name for its place.
          if (statement == function_.site.range)
            continue;
          for (auto entry = open.lower_bound(statement.begin);
               entry != open.end() && entry->first < statement.end;) {
            const bool isHere =
                !isExact || std::ranges::any_of(entry->second->related, [&](const Related& step) {
                  return step.isExpansion && step.location == program_.spelling(site);
                });
            if (isHere)
              node.findings.push_back(entry->second);
            entry = isHere ? open.erase(entry) : std::next(entry);
          }
        }
      }
  }

  const Snapshot& snapshot_;
  const Function& function_;
  const Program& program_;
  const FlowGraph& graph_;
  const CodeMap& code_;
  FlowPicture picture_;
  /// The first node that starts at each instruction.
  std::map<InstructionId, std::uint32_t> starts_;
};

} // namespace

FlowPicture flowPictureOf(const Snapshot& snapshot, const Function& function) {
  return Painter(snapshot, function).paint();
}

std::vector<std::string> describeFigures(const FlowPicture::Node& node) {
  const std::string size = counted(node.end - node.first, "instruction");
  if (node.isRuledOut)
    return {size, "never runs"};
  std::vector<std::string> lines{size};
  if (node.time) {
    const std::int64_t stalled = cycles::rounded(node.time->stallCycles);
    lines.push_back(concat('~', counted(cycles::rounded(node.time->cycles), "cycle"),
                           stalled > 0 ? concat(", ", stalled, " stalled") : ""));
  }
  lines.push_back("live " + describe(node.live));
  return lines;
}

} // namespace wavelens
