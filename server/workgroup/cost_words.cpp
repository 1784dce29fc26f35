#include "workgroup/cost_words.h"

#include "text/strings.h"
#include "workgroup/term.h"

namespace wavelens::workgroup {

std::string describeWaste(const Function& kernel, InstructionId id) {
  const Instruction& instruction = kernel.program().instructions[id];
  const Memory& memory = instruction.info().memory;
  std::vector<std::string> parts;
  if (const std::optional<BankUse> use = memory.queue ? bankUseOf(kernel, id) : std::nullopt) {
    if (use->ways > 1)
      parts.push_back(concat(use->ways, "-way conflict", use->rule.isAssumed() ? " (assumed)" : ""));
    if (use->missedAlignment)
      parts.emplace_back("misaligned");
  }
  if (const std::optional<LineUse> use = memory.isVector ? lineUseOf(kernel, id) : std::nullopt;
      use && use->isScattered())
    parts.push_back(concat(use->lines, " cache lines, where ", use->fewest, " would do"));
  return join(parts, ", ");
}

std::string describe(const Program& program, const Remedy& remedy) {
  const std::string layout =
      remedy.padding > 0 ? concat("pad each row of ", remedy.row, " bytes by ", remedy.padding)
                         : concat("in each row of ", remedy.row, " bytes, XOR the byte offset with (row",
                                  remedy.rowsPerPhase > 1 ? concat(" / ", remedy.rowsPerPhase) : "", " % ",
                                  remedy.phases, ") * ", remedy.piece);
  const auto mention = [&](InstructionId id) {
    return concat(program.instructions[id].info().mnemonic, " (",
                  program.describe(program.instructions[id].site), ')');
  };
  return concat(layout,
                remedy.split == NoInstruction
                    ? ""
                    : concat(", and split ", mention(remedy.split), " into narrower accesses"),
                remedy.worsened == NoInstruction ? ""
                                                 : concat(", though that gives ", mention(remedy.worsened),
                                                          " a conflict of ", remedy.worsenedWays, " ways"));
}

std::string describeEvidence(const BankRule& rule, const Gpu& gpu) {
  switch (rule.evidence) {
  case BankRule::Evidence::Measured:
    return concat("measured on ", gpu.name);
  case BankRule::Evidence::Stated:
    return concat("documented for ", gpu.name);
  case BankRule::Evidence::Disputed:
    return concat("assumed, since the sources on ", gpu.name, " disagree");
  case BankRule::Evidence::Assumed:
    break;
  }
  return concat("assumed, since nobody has measured this access on ", gpu.name);
}

std::string drawBanks(const BankUse& use, unsigned size) {
  constexpr unsigned ColumnsInBand = 16, MostTurns = 8, CellWidth = 3;
  // A column is as many banks as one lane takes.
  const unsigned banks = use.missedAlignment ? 1 : std::max(std::bit_ceil(size) / BankBytes, 1U);
  const Pattern& pattern = *use.worst;
  // For each column, the lowest lane that wants each of its different words.
  std::vector<std::vector<std::pair<std::int64_t, unsigned>>> columns(use.rule.banks / banks);
  forEachLane(pattern.shape->lanes & use.worstGroup, [&](unsigned lane) {
    const std::int64_t begin = std::int64_t{pattern.firstOrigin} + pattern.shape->offsets[lane];
    for (std::int64_t word = begin >> 2; word <= (begin + size - 1) >> 2; word += banks) {
      auto& column = columns[(word & (use.rule.banks - 1)) / banks];
      if (std::ranges::none_of(column, [&](const auto& entry) { return entry.first == word; }))
        column.emplace_back(word, lane);
    }
  });
  const auto cell = [](const std::string& text) { return std::string(CellWidth - text.size(), ' ') + text; };
  std::string text;
  for (std::size_t first = 0; first < columns.size(); first += ColumnsInBand) {
    const auto band =
        std::span(columns).subspan(first, std::min<std::size_t>(ColumnsInBand, columns.size() - first));
    const std::size_t turns =
        std::ranges::max(band, {}, [](const auto& column) { return column.size(); }).size();
    if (turns == 0)
      continue;
    text += "bank";
    for (std::size_t i = 0; i < band.size(); ++i)
      text += cell(concat((first + i) * banks));
    for (std::size_t turn = 0; turn < std::min<std::size_t>(turns, MostTurns); ++turn) {
      text += turn == 0 ? "\nlane" : "\n    ";
      for (const auto& column : band)
        text += cell(turn < column.size() ? concat(column[turn].second) : ".");
    }
    text += turns > MostTurns ? concat("\n     and ", turns - MostTurns, " more\n") : "\n";
  }
  return text;
}

} // namespace wavelens::workgroup
