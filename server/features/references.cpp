#include "features/references.h"

#include "features/anchors.h"
#include "features/names.h"
#include "features/register_operands.h"
#include "reference/mnemonics.h"

namespace wavelens {
namespace {

std::vector<Occurrence> mentionsIn(std::span<const syntax::IndexRef> files, const Name& name) {
  std::vector<Occurrence> all = occurrencesIn(files, name);
  const std::vector<Occurrence> derived = derivedOccurrences(files, name);
  all.insert(all.end(), derived.begin(), derived.end());
  return all;
}

/// A macro call or a `.long` spells no operands, so it is marked if an instruction that it became has the
/// register.
void addHiddenOperands(const Subject& subject, Range within, const RegisterOperand& wanted,
                       std::map<Range, bool>& marks) {
  const Program& program = subject.latest()->program();
  std::map<Offset, bool> statements;
  for (const Instruction& instruction : program.instructions)
    program.forEachAccess(instruction, subject.gpu()->waveSize, [&](const Access& access) {
      if (access.operand < 0 || access.usage.tied || !wanted.overlaps(access.registers))
        return;
      if (const Location statement = anchorOf(program, instruction.site); statement.file == CheckedFile)
        statements[statement.range.begin] |= access.usage.written;
    });
  const SourceFile& file = subject.file();
  for (const auto& [begin, isWritten] : statements) {
    const std::optional<Range> now = subject.fromLatest({begin, begin + 1});
    if (!now || !within.touches(now->begin))
      continue;
    const Range line = file.lineRange(file.lineOf(now->begin));
    const std::span<const syntax::Token> names = subject.index().namesIn({line.begin, now->end});
    if (names.empty() || names.back().kind != syntax::TokenKind::Operation)
      continue;
    if (const std::string_view word = subject.index().text(names.back());
        word != ".include" && !table::lookUp(word).mnemonic)
      marks[names.back().range] |= isWritten;
  }
}

std::vector<Highlight> highlightRegister(const Subject& subject, const syntax::Line& line, Offset offset) {
  const std::vector<RegisterOperand> here = AssembledLines(subject, line.range).registersOn(line);
  const RegisterOperand* wanted = operandAt(here, offset);
  if (!wanted || wanted->values.empty())
    return {};
  const syntax::Structure& structure = subject.index().structure();
  const syntax::Region* macro = structure.macroAt(offset);
  const syntax::Region* region = macro ? macro : structure.functionAt(offset);
  const Range within = region ? region->range : Range{0, static_cast<Offset>(subject.file().text().size())};
  const AssembledLines lines(subject, within);
  std::map<Range, bool> marks;
  subject.index().forEachLine(within, [&](const syntax::Line& other) {
    for (const RegisterOperand& operand : lines.registersOn(other))
      if (std::any_of(operand.values.begin(), operand.values.end(),
                      [&](RegRange value) { return wanted->overlaps(value); }))
        marks[operand.range] = lines.isWritten(other, operand);
  });
  if (subject.latest() && !macro)
    addHiddenOperands(subject, within, *wanted, marks);
  std::vector<Highlight> highlights;
  highlights.reserve(marks.size());
  for (const auto& [range, isWritten] : marks)
    highlights.push_back({range, isWritten});
  return highlights;
}

} // namespace

std::vector<Highlight> findHighlights(const Subject& subject, Offset offset) {
  const syntax::Line line = subject.index().lineAt(offset);
  const syntax::Token* token = line.tokenAt(offset);
  if (!token)
    return {};
  const std::optional<Name> name = nameOf(subject, line, *token);
  if (!name)
    return highlightRegister(subject, line, offset);
  std::vector<Highlight> highlights;
  for (const Occurrence& occurrence : mentionsIn(std::span(subject.unit()).first(1), *name))
    highlights.push_back({occurrence.token.range, occurrence.token.defines()});
  std::sort(highlights.begin(), highlights.end());
  return highlights;
}

std::vector<Place> findReferences(const Subject& subject, Offset offset, bool withDefinitions) {
  std::vector<Place> places;
  if (const std::optional<Name> name = nameAt(subject, offset)) {
    for (const Occurrence& occurrence : mentionsIn(filesSharing(subject, *name), *name))
      if (withDefinitions || !occurrence.token.defines())
        places.push_back(occurrence.place());
    return places;
  }
  for (const Highlight& highlight : findHighlights(subject, offset))
    places.push_back({subject.index().source(), highlight.range});
  return places;
}

} // namespace wavelens
