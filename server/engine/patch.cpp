#include "engine/patch.h"

#include "backend/assembly/assemble.h"
#include "backend/assembly/statement_edges.h"
#include "support/trace.h"
#include "target/gpu.h"
#include "text/strings.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace wavelens {
namespace {

constexpr Offset LongestEdit = 64 << 10;

/// The change, widened to whole lines without their last line end.
TextChange changedLines(std::string_view before, std::string_view after) {
  TextChange change = TextChange::between(before, after);
  const std::size_t lineBreak = before.substr(0, change.removed.begin).find_last_of("\r\n");
  change.removed.begin = change.inserted.begin = lineBreak == std::string_view::npos ? 0 : lineBreak + 1;
  const auto rest = static_cast<Offset>(
      std::min(before.find_first_of("\r\n", change.removed.end), before.size()) - change.removed.end);
  change.removed.end += rest;
  change.inserted.end += rest;
  return change;
}

class Patcher {
public:
  Patcher(const Program& previous, const Job& job)
      : previous_(previous), job_(job),
        change_(changedLines(previous.files[CheckedFile]->text(), job.file->text())),
        removed_(previous.files[CheckedFile]->slice(change_.removed)),
        inserted_(job.file->slice(change_.inserted)),
        macros_(previous.macroNames.begin(), previous.macroNames.end()) {}

  std::optional<Program> run() {
    const bool wasStopped = std::ranges::any_of(previous_.diagnostics, [](const Diagnostic& d) {
      return d.code != "llvm" && d.code != "target-unknown";
    });
    if (wasStopped || previous_.isListing || previous_.preprocessing ||
        previous_.contexts[TopLevel].file != CheckedFile ||
        removed_.size() + inserted_.size() > LongestEdit || !isPlain(removed_) || !isPlain(inserted_) ||
        !findInstructions())
      return std::nullopt;
    const std::optional<std::string> symbols = symbolsInForce();
    if (!symbols)
      return std::nullopt;
    Job excerpt = job_;
    excerpt.options.defsyms.clear();
    excerpt.file = std::make_shared<SourceFile>(job_.file->path(), concat(*symbols, inserted_, '\n'));
    prelude_ = symbols->size();
    fresh_ = assembleExcerpt(excerpt);
    const auto isUnsure = [&](const Diagnostic& d) { return d.code != "llvm" || d.range.begin < prelude_; };
    const auto isUnfollowed = [&](const Reference& r) {
      return r.symbol == NoSymbol || !ids_.contains(fresh_.symbols[r.symbol].name);
    };
    const auto namesStranger = [&](const OperandNote& n) {
      return n.symbol != NoSymbol && !ids_.contains(fresh_.symbols[n.symbol].name);
    };
    if (std::ranges::any_of(fresh_.diagnostics, isUnsure) ||
        std::ranges::any_of(fresh_.operandNotes, namesStranger) ||
        std::ranges::any_of(fresh_.references, isUnfollowed) || usesVgprBanks() || mayEndRegisterNumber())
      return std::nullopt;
    return spliced();
  }

private:
  /// Only instructions, comments and blank lines.
  bool isPlain(std::string_view lines) const {
    if (contains(lines, "/*") || contains(lines, "*/") || contains(lines, "\"") ||
        contains(lines, "wavelens") || contains(lines, "RUN"))
      return false;
    for (; !lines.empty(); lines = afterStatement(lines)) {
      const std::string_view statement = statementAt(skipBlanks(lines));
      const std::string_view name = identifierAt(statement);
      const std::string_view rest = skipBlanks(statement.substr(name.size()));
      if (!statement.empty() && (name.empty() || name.starts_with('.') || rest.starts_with(':') ||
                                 rest.starts_with('=') || macros_.contains(name)))
        return false;
    }
    return true;
  }

  /// The old lines must have been assembled once, at the top level: not skipped, repeated or kept for a
  /// macro.
  bool findInstructions() {
    const std::vector<Instruction>& all = previous_.instructions;
    const auto isInEdit = [&](const Instruction& i) {
      return i.site.context == TopLevel && change_.removed.touches(i.site.range.begin);
    };
    first_ = std::ranges::find_if(all, isInEdit) - all.begin();
    end_ = std::find_if_not(all.begin() + first_, all.end(), isInEdit) - all.begin();
    return first_ < end_ || findNeighbour();
  }

  /// A blank line or a comment is in code if it directly follows an instruction.
  bool findNeighbour() {
    const std::vector<Instruction>& all = previous_.instructions;
    InstructionId last = NoInstruction;
    for (InstructionId id = 0; id < all.size(); ++id)
      if (all[id].site.context == TopLevel && all[id].site.range.end <= change_.removed.begin &&
          (last == NoInstruction || all[id].site > all[last].site))
        last = id;
    if (last == NoInstruction || previous_.isData(all[last]))
      return false;
    const std::string_view between =
        previous_.files[CheckedFile]->slice({all[last].site.range.end, change_.removed.end});
    first_ = end_ = last + 1;
    return between.size() <= LongestEdit && isPlain(between);
  }

  /// `.set` lines for the symbols that the new lines name; nothing if one has no plain value there.
  std::optional<std::string> symbolsInForce() {
    std::unordered_set<std::string_view> names;
    for (std::string_view rest = inserted_; !rest.empty();
         rest.remove_prefix(std::max<std::size_t>(identifierAt(rest).size(), 1)))
      names.insert(identifierAt(rest));
    std::string lines;
    for (const auto& [name, value] : job_.options.defsyms)
      if (names.contains(name))
        lines += concat(".set ", name, ", ", value, '\n');
    for (SymbolId id = 0; id < previous_.symbols.size(); ++id) {
      const Symbol& symbol = previous_.symbols[id];
      if (symbol.name.empty() || !names.contains(symbol.name))
        continue;
      ids_.emplace(symbol.name, id);
      if (symbol.assignments.empty())
        continue;
      const Assignment& assignment = *previous_.assignmentAt(symbol, change_.removed.begin);
      if (!assignment.value || previous_.anchor(assignment.site).begin > change_.removed.begin)
        return std::nullopt;
      lines += concat(".set ", symbol.name, ", ", *assignment.value, '\n');
    }
    return lines;
  }

  /// Which VGPRs an instruction names then depends on those before it.
  bool usesVgprBanks() const { return Gpu::of(job_.target).hasVgprBanks; }

  /// The old lines may have been the last to use a symbol as a register's number, which matters where it also
  /// stands as a constant.
  bool mayEndRegisterNumber() const {
    std::unordered_set<std::string_view> lost;
    for (std::size_t at = removed_.find('['); at != std::string_view::npos; at = removed_.find('[', at + 1))
      lost.insert(identifierAt(removed_.substr(at + 1)));
    for (const Symbol& symbol : fresh_.symbols)
      if (symbol.registerFile != 0)
        lost.erase(symbol.name);
    const auto namesOne = [&](const Program& program) {
      return std::ranges::any_of(program.operandNotes, [&](const OperandNote& note) {
        return note.symbol != NoSymbol && lost.contains(program.symbols[note.symbol].name);
      });
    };
    return !lost.empty() && (namesOne(previous_) || namesOne(fresh_));
  }

  void shift(Range& range) const {
    for (Offset* offset : {&range.begin, &range.end})
      if (*offset > change_.removed.end ||
          (*offset == change_.removed.end && offset == &range.end && range.begin < change_.removed.begin))
        *offset += change_.inserted.end - change_.removed.end;
  }
  void shift(Location& location) const {
    if (location.file == CheckedFile)
      shift(location.range);
  }
  void shift(Site& site) const {
    if (previous_.contexts[site.context].file == CheckedFile)
      shift(site.range);
  }
  Range placed(Range inExcerpt) const {
    return {inExcerpt.begin - prelude_ + change_.inserted.begin,
            std::min(inExcerpt.end - prelude_ + change_.inserted.begin, change_.inserted.end)};
  }

  template <typename Move>
  static void moveDiagnostic(Diagnostic& diagnostic, Move move) {
    Location place{CheckedFile, diagnostic.range};
    move(place);
    diagnostic.range = place.range;
    for (Related& related : diagnostic.related)
      move(related.location);
    for (Fix& fix : diagnostic.fixes)
      for (Edit& edit : fix.edits)
        move(edit.location);
  }

  void moveText(Program& program) const {
    program.files[CheckedFile] = job_.file;
    program.forEachSite([&](Site& site) { shift(site); });
    std::erase_if(program.diagnostics,
                  [&](const Diagnostic& d) { return change_.removed.touches(d.range.begin); });
    for (Diagnostic& diagnostic : program.diagnostics)
      moveDiagnostic(diagnostic, [&](Location& location) { shift(location); });
    for (Diagnostic diagnostic : fresh_.diagnostics) {
      moveDiagnostic(diagnostic, [&](Location& location) { location.range = placed(location.range); });
      program.diagnostics.push_back(std::move(diagnostic));
    }
  }

  /// The new instructions, with their operands and words added to the program's.
  std::vector<Instruction> adopt(Program& program, std::uint32_t address) const {
    std::vector<Instruction> adopted = fresh_.instructions;
    for (Instruction& instruction : adopted) {
      instruction.site.range = placed(instruction.site.range);
      instruction.address += address;
      instruction.firstOperand += program.operands.size();
      instruction.firstWord += program.words.size();
    }
    program.words.insert(program.words.end(), fresh_.words.begin(), fresh_.words.end());
    for (OperandNote note : fresh_.operandNotes) {
      note.operand += program.operands.size();
      if (note.symbol != NoSymbol)
        note.symbol = ids_.at(fresh_.symbols[note.symbol].name);
      program.operandNotes.push_back(note);
    }
    for (const Symbol& symbol : fresh_.symbols)
      if (symbol.registerFile != 0 && ids_.contains(symbol.name))
        program.symbols[ids_.at(symbol.name)].registerFile = symbol.registerFile;
    for (Operand operand : fresh_.operands) {
      if (operand.kind() == Operand::Kind::Wide) {
        program.wideImmediates.push_back(fresh_.wideImmediates[operand.index()]);
        operand = Operand::of(operand.kind(), program.wideImmediates.size() - 1);
      } else if (operand.kind() == Operand::Kind::Symbolic) {
        Reference& reference = program.references.emplace_back(fresh_.references[operand.index()]);
        reference.symbol = ids_.at(fresh_.symbols[reference.symbol].name);
        operand = Operand::of(operand.kind(), program.references.size() - 1);
      }
      program.operands.push_back(operand);
    }
    return adopted;
  }

  std::optional<Program> spliced() const {
    const auto sizeOf = [](std::span<const Instruction> code) {
      std::uint32_t size = 0;
      for (const Instruction& instruction : code)
        size += instruction.size;
      return size;
    };
    const Instruction& landmark = previous_.instructions[first_ < end_ ? first_ : first_ - 1];
    const std::uint32_t address = landmark.address + (first_ < end_ ? 0 : landmark.size);
    const auto section = static_cast<std::uint32_t>(
        &previous_.sectionOf(&landmark - previous_.instructions.data()) - previous_.sections.data());
    const std::uint32_t growth = sizeOf(fresh_.instructions) -
                                 sizeOf(std::span(previous_.instructions).subspan(first_, end_ - first_));
    if (growth != 0 && previous_.hasLabelDistances)
      return std::nullopt;

    Program program = previous_;
    moveText(program);
    for (InstructionId id = end_; id < program.sections[section].end; ++id)
      program.instructions[id].address += growth;
    const std::vector<Instruction> adopted = adopt(program, address);
    const auto place = program.instructions.erase(program.instructions.begin() + first_,
                                                  program.instructions.begin() + end_);
    program.instructions.insert(place, adopted.begin(), adopted.end());
    const InstructionId added = adopted.size() - (end_ - first_);
    for (std::uint32_t later = section; later < program.sections.size(); ++later) {
      program.sections[later].first += later > section ? added : 0;
      program.sections[later].end += added;
    }
    for (Symbol& label : program.symbols) {
      const bool isAfter = label.section == section &&
                           (label.instruction > first_ || (label.instruction == end_ && first_ == end_));
      if (label.isCode() && (isAfter || label.section > section))
        label.instruction += added;
      label.address += isAfter ? growth : 0;
    }
    return program;
  }

  const Program& previous_;
  const Job& job_;
  TextChange change_;
  std::string_view removed_;
  std::string_view inserted_;
  std::unordered_set<std::string_view> macros_;
  /// The old instructions of the changed lines.
  InstructionId first_ = 0;
  InstructionId end_ = 0;
  /// The symbols that the new lines name.
  std::unordered_map<std::string_view, SymbolId> ids_;
  Offset prelude_ = 0;
  Program fresh_;
};

} // namespace

std::optional<Program> patched(const Program& previous, const Job& job) {
  const trace::Span span("splice edit");
  return Patcher(previous, job).run();
}

} // namespace wavelens
