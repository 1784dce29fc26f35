// `report --graph`: each function's flow graph in Graphviz's DOT, with a box around each loop.
#include "cli/output.h"
#include "cli/terminal.h"
#include "cycles/words.h"
#include "engine/flow_picture.h"
#include "text/demangle.h"
#include "text/strings.h"

namespace wavelens::cli {
namespace {

/// Graphviz acts on backslashes and on HTML's entities in a label.
std::string quoted(const std::vector<std::string>& lines) {
  std::string text = "\"";
  for (const std::string& line : lines) {
    for (const char c : harmless(line))
      text += c == '&' ? "&amp;" : c == '"' || c == '\\' ? concat('\\', c) : concat(c);
    text += "\\l";
  }
  return text + '"';
}

std::string nodeOf(const FlowPicture::Node& node, std::size_t index) {
  std::vector<std::string> lines = describeFigures(node);
  lines.insert(lines.begin(), node.title);
  std::map<std::pair<Severity, std::string_view>, unsigned> findings;
  for (const Diagnostic* finding : node.findings)
    ++findings[{finding->severity, finding->code}];
  for (const auto& [kind, count] : findings)
    lines.push_back(concat(nameOf(kind.first), ": ", kind.second, count > 1 ? concat(" (", count, ')') : ""));
  const bool hasFault = !findings.empty() && findings.begin()->first.first <= Severity::Warning;
  return concat("  b", index, " [label=", quoted(lines),
                node.isRuledOut ? ", style=dashed, color=gray, fontcolor=gray"
                : hasFault      ? ", color=red, penwidth=2"
                                : "",
                "];\n");
}

std::string graphOf(const Checked& checked, const Function& function) {
  const FlowPicture picture = flowPictureOf(checked.snapshot, function);
  const std::vector<cycles::Loop>& loops = cycles::loopsOf(function);
  std::map<cycles::LoopIndex, std::string> blocks;
  std::map<cycles::LoopIndex, std::vector<cycles::LoopIndex>> inner;
  for (std::size_t index = 0; index < picture.nodes.size(); ++index)
    blocks[picture.nodes[index].loop] += nodeOf(picture.nodes[index], index);
  for (cycles::LoopIndex loop = 0; loop < loops.size(); ++loop)
    inner[loops[loop].outer].push_back(loop);

  std::string text =
      concat("digraph {\n  label=",
             quoted({concat(shortName(function.name), " in ", checked.path), "cycles are estimates"}),
             ";\n  labelloc=t;\n  node [shape=box, fontname=monospace];\n", blocks[cycles::NoLoop]);
  // The loops whose boxes are open, the code outside them first.
  for (std::vector open{cycles::NoLoop}; !open.empty();) {
    std::vector<cycles::LoopIndex>& left = inner[open.back()];
    if (left.empty()) {
      open.pop_back();
      text += open.empty() ? "" : "  }\n";
      continue;
    }
    const cycles::LoopIndex loop = open.emplace_back(left.back());
    left.pop_back();
    text += concat("  subgraph cluster", loop,
                   " {\n  label=", quoted({"loop: " + cycles::summaryOf(loops[loop])}), ";\n", blocks[loop]);
  }
  for (const FlowPicture::Edge& edge : picture.edges)
    text += concat("  b", edge.from, " -> b", edge.to, " [", edge.isTaken ? "label=taken " : "",
                   edge.isRuledOut ? "style=dashed color=gray fontcolor=gray" : "", "];\n");
  return text + "}\n";
}

class GraphOutput final : public Output {
public:
  std::string piece(const Checked& checked) const override {
    std::string text;
    for (const Function& function : checked.functions())
      if (function.first < function.end)
        text += graphOf(checked, function);
    return text;
  }
};

} // namespace

std::unique_ptr<Output> graphOutput() { return std::make_unique<GraphOutput>(); }

} // namespace wavelens::cli
