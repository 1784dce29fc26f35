#include "engine/edits/excerpt.h"

#include "backend/assembly/assemble.h"
#include "backend/assembly/statement_edges.h"
#include "engine/edits/statements.h"
#include "target/gpu.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

namespace wavelens::edits {
namespace {

class Excerpt {
public:
  Excerpt(const EditedLines& lines, const Job& job)
      : lines_(lines), previous_(lines.previous), job_(job),
        inserted_(job.file->slice(lines.change.inserted)), names_(identifiersIn(inserted_)) {}

  std::optional<Program> run() {
    // Half-typed, the name of a macro such as `.load` is an unknown directive.
    std::optional<Offset> stranger;
    const auto isHarmless = [&](std::string_view name) {
      return lines_.macros.contains(name) || !std::exchange(stranger, name.data() - job_.file->text().data());
    };
    if (!isPlain(inserted_, isHarmless) || dependsOnMore(inserted_))
      return std::nullopt;
    writePrelude();
    copy({CheckedFile, lines_.change.inserted}, inserted_);
    Job excerpt = job_;
    excerpt.file = std::make_shared<SourceFile>(job_.file->path(), text_);
    Program fresh = assembleExcerpt(excerpt);
    if (fresh.sections.size() > 1 || !fresh.declarations.empty() || fresh.dataHash != 0 ||
        fresh.files.size() > 1 || fresh.hasLabelDistances || fresh.isListing ||
        !std::ranges::all_of(fresh.diagnostics, [&](const Diagnostic& d) { return isSure(d); }))
      return std::nullopt;
    dropPrelude(fresh);
    if (!mapToFiles(fresh) || (stranger && !isUnknownDirective(fresh, *stranger)))
      return std::nullopt;
    return fresh;
  }

private:
  /// A stretch of the excerpt that is copied from a file.
  struct Piece {
    Offset begin = 0;
    Location source;
  };

  /// The prelude cannot restore a label, or a symbol whose value is no number.
  bool isLeftOut(std::string_view name) const {
    const Symbol* symbol = lines_.symbolNamed(name);
    const Assignment* assignment = symbol ? lines_.assignmentBefore(*symbol) : nullptr;
    return symbol && (isLabel(*symbol) || (assignment && !assignment->value));
  }

  bool dependsOnMore(std::string_view text) const {
    const auto testsOneLeftOut = [&](const Statement& s) {
      return s.name.starts_with('.') && isOneOf(lowerCase(s.name), {".ifdef", ".ifndef"}) &&
             (contains(s.operands, "\\") || isLeftOut(s.operands));
    };
    return readsRegisterCount(text) || std::ranges::any_of(statementsOf(text), testsOneLeftOut);
  }

  bool isSure(const Diagnostic& d) const {
    const auto leftOut = [&](std::string_view name) { return isLeftOut(name); };
    if (d.code != "llvm" || contains(d.message, "directional label"))
      return false;
    return startsWithAny(d.message, {"invalid instruction", "unknown directive"}) ||
           (std::ranges::none_of(names_, leftOut) && std::ranges::none_of(identifiersIn(d.message), leftOut));
  }

  void copy(Location source, std::string_view text) {
    pieces_.push_back({static_cast<Offset>(text_.size()), source});
    text_ += concat(text, '\n');
  }

  void writeSymbol(const Symbol& symbol) {
    const Assignment* assignment = lines_.assignmentBefore(symbol);
    if (assignment && assignment->value && assignment->site != Site{} &&
        identifierAt(symbol.name) == symbol.name)
      text_ += concat(".set ", symbol.name, ", ", *assignment->value, '\n');
  }

  void writeMacros() {
    std::set<FileId> includedLater;
    for (const Context& context : previous_.contexts)
      if (context.kind == Context::Kind::Include && !lines_.isBefore(context.entry))
        includedLater.insert(context.file);
    for (const auto& [name, macro] : lines_.macros.byName) {
      // An error in text that is no piece shows that the lines called a macro which cannot be copied.
      if (!macro || includedLater.contains(macro->location.file) || dependsOnMore(macro->body))
        text_ += concat(".macro ", name, " all:vararg\n.err\n.endm\n");
      else if (macro->location.file != CheckedFile || macro->location.range.end < lines_.change.removed.begin)
        copy(macro->location, previous_.files[macro->location.file]->slice(macro->location.range));
    }
  }

  void writePrelude() {
    if (const std::int64_t banks = Gpu::of(job_.target).hasVgprBanks ? vgprBanksBefore(lines_) : 0;
        banks != 0) {
      text_ += concat("s_set_vgpr_msb ", banks, '\n');
      setsBanks_ = true;
    }
    // An expansion can put any name together.
    if (contains(inserted_, "\\") ||
        std::ranges::any_of(names_, [&](std::string_view name) { return lines_.macros.contains(name); })) {
      for (const Symbol& symbol : previous_.symbols)
        writeSymbol(symbol);
      return writeMacros();
    }
    for (const std::string_view name : std::set(names_.begin(), names_.end()))
      if (const Symbol* symbol = lines_.symbolNamed(name))
        writeSymbol(*symbol);
  }

  void dropPrelude(Program& fresh) const {
    for (Symbol& symbol : fresh.symbols) {
      const auto isInPrelude = [&](const Assignment& a) {
        return a.site.context == TopLevel && a.site.range.begin < pieces_.back().begin;
      };
      if (std::erase_if(symbol.assignments, isInPrelude) > 0)
        symbol.site = symbol.assignments.empty() ? Site{} : symbol.assignments.front().site;
    }
    if (!setsBanks_)
      return;
    const std::uint32_t size = fresh.instructions.front().size;
    fresh.instructions.erase(fresh.instructions.begin());
    for (Instruction& instruction : fresh.instructions)
      instruction.address -= size;
    for (Symbol& label : fresh.symbols) {
      if (label.isCode()) {
        label.address -= size;
        --label.instruction;
      }
    }
  }

  bool mapToFiles(Program& fresh) const {
    bool isMapped = true;
    const auto map = [&](Range range) -> Location {
      const auto after = std::ranges::upper_bound(pieces_, range.begin, {}, &Piece::begin);
      if (after == pieces_.begin() || range.begin - after[-1].begin > after[-1].source.range.size()) {
        isMapped = false;
        return {};
      }
      const auto& [begin, source] = after[-1];
      return {source.file,
              {range.begin - begin + source.range.begin,
               std::min(range.end - begin + source.range.begin, source.range.end)}};
    };
    fresh.forEachSite([&](Site& site) {
      if (site == Site{})
        return;
      const Location location = map(site.range);
      site.range = location.range;
      fresh.contexts[site.context].file = location.file;
    });
    for (Diagnostic& diagnostic : fresh.diagnostics)
      forEachLocation(diagnostic, [&](Location& location) { location = map(location.range); });
    fresh.files = previous_.files;
    fresh.files[CheckedFile] = job_.file;
    return isMapped;
  }

  const EditedLines& lines_;
  const Program& previous_;
  const Job& job_;
  std::string_view inserted_;
  std::vector<std::string_view> names_;
  /// Offset 0 is in no piece, since it stands for no place.
  std::string text_ = "\n";
  /// The new lines are the last.
  std::vector<Piece> pieces_;
  bool setsBanks_ = false;
};

} // namespace

std::optional<Program> assembleLines(const EditedLines& lines, const Job& job) {
  return Excerpt(lines, job).run();
}

std::optional<std::int64_t> vgprBanksAfter(const Program& program, std::span<const Instruction> code) {
  for (const Instruction& instruction : llvm::reverse(code))
    if (instruction.operandCount == 1 && instruction.info().name.starts_with("S_SET_VGPR_MSB"))
      return program.immediate(instruction, Role::Simm16).value_or(0) & UINT8_MAX;
  return std::nullopt;
}

std::int64_t vgprBanksBefore(const EditedLines& lines) {
  const InstructionId start = lines.previous.sections[lines.section].first;
  return vgprBanksAfter(lines.previous,
                        std::span(lines.previous.instructions).subspan(start, lines.first - start))
      .value_or(0);
}

} // namespace wavelens::edits
