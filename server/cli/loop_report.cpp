#include "cli/loop_report.h"

#include "analysis/function_names.h"
#include "cycles/words.h"
#include "text/strings.h"

namespace wavelens::cli {
namespace {

std::string describeLoop(const Function& function, cycles::LoopIndex index) {
  constexpr std::size_t HeadingWidth = 9;
  constexpr unsigned DeepestIndent = 8;
  const Program& program = function.program();
  const cycles::Loop& loop = cycles::loopsOf(function)[index];
  const std::string indent(2 + 2 * std::min(loop.depth, DeepestIndent), ' ');
  std::string text =
      concat(indent, harmless(cycles::placeOf(program, loop.site)), ": ", cycles::summaryOf(loop), '\n');
  const auto add = [&](std::string_view heading, const std::string& figures) {
    text += concat(indent, "  ", lowerCase(heading), std::string(HeadingWidth - heading.size(), ' '),
                   harmless(figures), '\n');
  };
  for (const auto& [heading, figures] : cycles::detailsOf(function, loop))
    add(heading, figures);
  for (const cycles::InstructionStall& stall : cycles::longestStallsOf(function, index))
    add("stall", concat(counted(cycles::rounded(stall.cycles), "cycle"), " on ",
                        cycles::placeOf(program, program.instructions[stall.instruction].site), ", for ",
                        cycles::describe(program, stall.cause, stall.waitsFor)));
  return text;
}

} // namespace

std::string loopReport(const Checked& checked, const Painter& paint) {
  std::string text;
  for (const Function& function : checked.functions()) {
    const std::vector<cycles::Loop>& loops = cycles::loopsOf(function);
    if (!loops.empty())
      text += concat("\n  ", paint(Style::Bold, concat("loops of ", harmless(shortNameOf(function)))), '\n');
    for (const cycles::LoopIndex loop : cycles::listingOrderOf(loops))
      text += describeLoop(function, loop);
  }
  return text.empty() ? "\n  no loops\n" : text;
}

} // namespace wavelens::cli
