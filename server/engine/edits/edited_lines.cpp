#include "engine/edits/edited_lines.h"

#include "backend/assembly/statement_edges.h"
#include "engine/edits/statements.h"
#include "text/strings.h"

#include <algorithm>

namespace wavelens::edits {
namespace {

constexpr Offset LongestEdit = 64 << 10;

void widen(TextChange& change, std::string_view before, Range over) {
  change.removed.begin = change.inserted.begin =
      lineStartAt(before, std::min(over.begin, change.removed.begin));
  const auto end = static_cast<Offset>(
      std::min(before.find_first_of("\r\n", std::max(over.end, change.removed.end)), before.size()));
  change.inserted.end += end - change.removed.end;
  change.removed.end = end;
}

TextChange changedLines(const Program& previous, const SourceFile& now) {
  const std::string_view before = previous.files[CheckedFile]->text();
  TextChange change = TextChange::between(before, now.text());
  widen(change, before, change.removed);
  for (const Context& context : previous.contexts)
    if (context.kind == Context::Kind::Repetition && context.entry.context == TopLevel &&
        context.entry.range.begin <= change.removed.end && context.entry.range.end > change.removed.begin)
      widen(change, before, context.entry.range);
  return change;
}

/// A block comment or a string may run past the lines, and some comments state options.
bool reachesFurther(std::string_view lines) {
  return std::ranges::any_of(std::array{"/*", "*/", "\"", "wavelens", "RUN"},
                             [&](std::string_view part) { return contains(lines, part); });
}

} // namespace

bool isUnknownDirective(const Program& program, Offset offset) {
  return std::ranges::any_of(program.diagnostics, [&](const Diagnostic& d) {
    return d.range.begin == offset && d.related.empty() && d.message.starts_with("unknown directive");
  });
}

EditedLines::EditedLines(const Program& program, TextChange changed)
    : previous(program), macros(program), change(changed), tops_(program.contexts.size()),
      symbolIds_(program.symbols.size()) {
  for (ContextId id = 1; id < tops_.size(); ++id)
    tops_[id] = offsetOf(program.contexts[id].entry);
  firstContext = std::lower_bound(tops_.begin() + 1, tops_.end(), change.removed.begin) - tops_.begin();
  endContext = std::upper_bound(tops_.begin() + 1, tops_.end(), change.removed.end) - tops_.begin();
  for (SymbolId id = 0; id < program.symbols.size(); ++id)
    symbolIds_.try_emplace(program.symbols[id].name, id);
}

std::optional<EditedLines> EditedLines::find(const Program& previous, const SourceFile& now) {
  const TextChange change = changedLines(previous, now);
  if (change.removed.size() + change.inserted.size() > LongestEdit ||
      reachesFurther(previous.files[CheckedFile]->slice(change.removed)) ||
      reachesFurther(now.slice(change.inserted)))
    return std::nullopt;
  EditedLines lines(previous, change);
  const std::optional<Offset> begin = lines.findPlace();
  return begin && lines.wasPlainFrom(*begin) ? std::optional(std::move(lines)) : std::nullopt;
}

const Symbol* EditedLines::symbolNamed(std::string_view name) const {
  const auto found = symbolIds_.find(name);
  return found == symbolIds_.end() ? nullptr : &previous.symbols[found->second];
}

const Assignment* EditedLines::assignmentBefore(const Symbol& symbol) const {
  const auto later =
      std::ranges::partition_point(symbol.assignments, [&](const Assignment& a) { return isBefore(a.site); });
  return later == symbol.assignments.begin() ? nullptr : &*std::prev(later);
}

// Lines that made no instruction are in code if only plain lines part them from one, or from a label in code.
std::optional<Offset> EditedLines::findPlace() {
  std::optional<std::pair<Offset, InstructionId>> nearest;
  const auto consider = [&](Site site, std::uint32_t inSection, InstructionId next,
                            std::uint32_t nextAddress) {
    const std::pair place(offsetOf(site), next);
    if (isAfter(site) || (nearest && place < *nearest))
      return;
    nearest = place;
    section = inSection;
    first = end = next;
    address = nextAddress;
  };
  for (std::uint32_t index = 0; index < previous.sections.size(); ++index) {
    // Within a section, instructions are in the order of the text.
    const auto all = previous.instructions.begin();
    const auto start = all + previous.sections[index].first, stop = all + previous.sections[index].end;
    const auto from =
        std::partition_point(start, stop, [&](const Instruction& i) { return isBefore(i.site); });
    const auto to = std::partition_point(from, stop, [&](const Instruction& i) { return !isAfter(i.site); });
    if (from != to) {
      section = index;
      first = from - all;
      end = to - all;
      address = from->address;
      return change.removed.begin;
    }
    if (from != start)
      consider(from[-1].site, index, from - all, from[-1].address + from[-1].size);
  }
  for (const Symbol& label : previous.symbols)
    if (label.isCode())
      consider(label.site, label.section, label.instruction, label.address);
  return nearest ? std::optional(std::min(nearest->first, change.removed.begin)) : std::nullopt;
}

bool EditedLines::wasPlainFrom(Offset begin) const {
  const SourceFile& file = *previous.files[CheckedFile];
  const auto isHarmless = [&](std::string_view name) {
    return macros.contains(name) || isUnknownDirective(previous, name.data() - file.text().data());
  };
  const auto isPlainCall = [&](const Context& context) {
    const auto macro = macros.byName.find(Statement::at(previous.textAt(context.entry)).name);
    return context.kind == Context::Kind::Repetition || (macro != macros.byName.end() && macro->second);
  };
  const std::string_view between = file.slice({begin, change.removed.begin});
  const auto entered = std::lower_bound(tops_.begin() + 1, tops_.end(), begin) - tops_.begin();
  return between.size() <= LongestEdit && !contains(between, "/*") && isPlain(between, isHarmless) &&
         isPlain(file.slice(change.removed), isHarmless) &&
         std::all_of(previous.contexts.begin() + entered, previous.contexts.begin() + endContext,
                     isPlainCall);
}

} // namespace wavelens::edits
