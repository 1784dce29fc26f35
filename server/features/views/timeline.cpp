#include "features/views/timeline.h"

#include "cycles/words.h"
#include "features/anchors.h"
#include "text/strings.h"

namespace wavelens {

std::string describeEvent(const Function& function, const cycles::Event& event) {
  using enum cycles::Event::Type;
  const Program& program = function.program();
  const auto placeOf = [&](InstructionId id) {
    return cycles::placeOf(program, program.instructions[id].site);
  };
  const std::string length = counted(event.end - event.start, "cycle");
  const std::string subject =
      concat(program.instructions[event.instruction].info().mnemonic, " on ", placeOf(event.instruction));
  switch (event.type) {
  case Work:
    return concat(subject, " keeps ", cycles::describe(event.unit), " busy for ", length);
  case Flight:
    return concat(
        subject, " takes ", counted(event.done - event.start, "cycle"),
        event.other == NoInstruction ? ""
        : event.done < event.end
            ? concat(", and is done ", event.end - event.done, " before the wait on ", placeOf(event.other))
            : concat(", and the wait on ", placeOf(event.other), " ends with it"));
  case Stall:
    return concat(subject, " stalls for ", length, ", waiting for ",
                  cycles::describe(program, event.cause, event.other));
  case InnerLoop:
    break;
  }
  return concat("further trips of the loop on ", placeOf(event.instruction), " take ", length);
}

std::vector<LineStall> stallsByLine(const Snapshot& snapshot) {
  const Program& program = snapshot.program();
  std::map<std::uint32_t, LineStall> byLine;
  for (const Function& function : snapshot.analysis.functions) {
    const std::vector<cycles::Loop>& loops = cycles::loopsOf(function);
    if (loops.empty())
      continue;
    for (const cycles::InstructionStall& stall : cycles::profileOf(function).stalls) {
      const auto [file, statement] = anchorOf(program, program.instructions[stall.instruction].site);
      if (stall.loop == cycles::NoLoop || file != CheckedFile || statement == function.site.range)
        continue;
      const std::uint32_t line = snapshot.file->lineOf(statement.begin);
      LineStall& sum = byLine.try_emplace(line, LineStall{line}).first->second;
      const double trip = loops[stall.loop].time.value_or(cycles::TripTime{}).cycles;
      sum.cycles += stall.cycles;
      sum.share = std::min(sum.share + stall.cycles / std::max(trip, 1.0), 1.0);
    }
  }
  std::vector<LineStall> lines;
  lines.reserve(byLine.size());
  for (const auto& [line, stall] : byLine)
    lines.push_back(stall);
  return lines;
}

} // namespace wavelens
