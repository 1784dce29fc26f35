#include "features/figures_cycles.h"

#include "cycles/words.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using cycles::rounded;

constexpr std::size_t MostLoops = 8;

std::string longestStalls(const Function& function, cycles::LoopIndex loop) {
  const std::vector<cycles::InstructionStall> stalls = cycles::longestStallsOf(function, loop);
  const Program& program = function.program();
  std::vector<std::vector<std::string>> rows{{"Longest stalls", "Cycles", "Waits for"}};
  for (const cycles::InstructionStall& stall : stalls)
    rows.push_back({markdown::text(cycles::placeOf(program, program.instructions[stall.instruction].site)),
                    concat(rounded(stall.cycles)),
                    markdown::text(cycles::describe(program, stall.cause, stall.waitsFor))});
  return stalls.empty() ? "" : markdown::table(rows) + '\n';
}

std::string loopFigures(const Function& function, cycles::LoopIndex index) {
  const cycles::Loop& loop = cycles::loopsOf(function)[index];
  std::string text = concat("**Loop**: ", cycles::summaryOf(loop), ".\n\n");
  for (const auto& [heading, figures] : cycles::detailsOf(function, loop))
    text += concat("- ", heading, ": ", markdown::text(figures), '\n');
  return concat(text, '\n', longestStalls(function, index));
}

} // namespace

std::string loopFiguresOfLabel(const Analysis& analysis, std::string_view label) {
  const Symbol* symbol = analysis.program->findSymbol(label);
  const Function* function = symbol && symbol->isCode() ? analysis.functionOf(symbol->instruction) : nullptr;
  if (!function)
    return {};
  const std::vector<cycles::Loop>& loops = cycles::loopsOf(*function);
  // Of loops that start together, the inner one has the later label.
  for (cycles::LoopIndex loop = loops.size(); loop-- > 0;)
    if (loops[loop].first == symbol->instruction && !loops[loop].isCopy)
      return loopFigures(*function, loop);
  return {};
}

std::string cycleFigures(const Function& function, InstructionId id) {
  std::string text;
  if (const cycles::InstructionStall* stall = cycles::profileOf(function).stallAt(id);
      stall && rounded(stall->cycles) > 0)
    text =
        concat("Stalls for an estimated **", counted(rounded(stall->cycles), "cycle"), "**, waiting for ",
               markdown::text(cycles::describe(function.program(), stall->cause, stall->waitsFor)), ".\n\n");
  const std::vector<cycles::Loop>& loops = cycles::loopsOf(function);
  const auto closed = std::ranges::find(loops, id, &cycles::Loop::last);
  return closed == loops.end() ? text : text + loopFigures(function, closed - loops.begin());
}

std::string loopTable(const Function& function) {
  std::vector<const cycles::Loop*> loops;
  for (const cycles::Loop& loop : cycles::loopsOf(function))
    if (loop.time && !loop.isCopy)
      loops.push_back(&loop);
  std::ranges::stable_sort(loops, std::greater(),
                           [](const cycles::Loop* loop) { return loop->time->cycles; });
  std::vector<std::vector<std::string>> rows{{"Loop", "Estimated cycles a trip", "Bound by"}};
  for (const cycles::Loop* loop : std::span(loops).first(std::min(loops.size(), MostLoops)))
    rows.push_back({markdown::text(function.program().describe(loop->site)),
                    concat(rounded(loop->time->cycles), loop->caveats.leavesOutTime() ? " or more" : ""),
                    std::string(cycles::describe(loop->time->bound))});
  if (loops.size() > MostLoops)
    rows.push_back({concat(loops.size() - MostLoops, " more"), "", ""});
  return loops.empty() ? "" : markdown::table(rows) + '\n';
}

} // namespace wavelens
