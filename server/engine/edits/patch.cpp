#include "engine/edits/patch.h"

#include "engine/edits/containment.h"
#include "engine/edits/excerpt.h"
#include "engine/edits/undefined_labels.h"
#include "engine/newer_errors.h"
#include "support/trace.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace wavelens::edits {
namespace {

/// Puts `with` in the place of the elements from `first` to `end`.
template <typename T>
void replace(std::vector<T>& all, std::size_t first, std::size_t end, std::span<const T> with) {
  all.insert(all.erase(all.begin() + first, all.begin() + end), with.begin(), with.end());
}

class Splice {
public:
  Splice(const EditedLines& lines, Program fresh)
      : lines_(lines), previous_(lines.previous), fresh_(std::move(fresh)), growth_(growthOf(lines, fresh_)),
        added_(fresh_.instructions.size() - lines.instructions().size()),
        addedContexts_(fresh_.contexts.size() - 1 - lines.contexts().size()) {}

  Program run() {
    // Assignment keeps this room, so the large tables are copied only once.
    program_.instructions.reserve(previous_.instructions.size() + fresh_.instructions.size());
    program_.operands.reserve(previous_.operands.size() + fresh_.operands.size());
    program_.words.reserve(previous_.words.size() + fresh_.words.size());
    program_ = previous_;
    program_.files = fresh_.files;
    moveOldSites();
    fresh_.forEachSite([&](Site& site) { site.context = placed(site.context); });
    spliceContexts();
    spliceSymbols();
    spliceCode();
    spliceDiagnostics();
    return std::move(program_);
  }

private:
  ContextId placed(ContextId fresh) const {
    return fresh == TopLevel ? fresh : fresh - 1 + lines_.firstContext;
  }
  ContextId moved(ContextId old) const { return old >= lines_.endContext ? old + addedContexts_ : old; }

  void shift(Range& range) const {
    const TextChange& change = lines_.change;
    if (range.begin > change.removed.end)
      range.begin += change.inserted.end - change.removed.end;
    if (range.end > change.removed.end ||
        (range.end == change.removed.end && range.begin < change.removed.begin))
      range.end += change.inserted.end - change.removed.end;
  }

  void moveOldSites() {
    program_.forEachSite([&](Site& site) {
      if (previous_.contexts[site.context].file == CheckedFile)
        shift(site.range);
      site.context = moved(site.context);
    });
  }

  void spliceContexts() {
    replace<Context>(program_.contexts, lines_.firstContext, lines_.endContext,
                     std::span(fresh_.contexts).subspan(1));
    const auto indexOf = [&](ContextId id) {
      return std::ranges::lower_bound(previous_.expansions, id, {}, &Expansion::context) -
             previous_.expansions.begin();
    };
    for (Expansion& expansion : program_.expansions)
      expansion.context = moved(expansion.context);
    for (Expansion& expansion : fresh_.expansions)
      expansion.context = placed(expansion.context);
    replace<Expansion>(program_.expansions, indexOf(lines_.firstContext), indexOf(lines_.endContext),
                       fresh_.expansions);
  }

  void spliceSymbols() {
    std::uint32_t alignment = 1;
    for (SymbolId id = 0; id < previous_.symbols.size(); ++id) {
      const Symbol& old = previous_.symbols[id];
      if (old.section == lines_.section)
        alignment = std::max(alignment, old.sectionAlignment);
      takeOutOldLines(old, program_.symbols[id]);
    }
    for (const Symbol& fresh : fresh_.symbols) {
      const Symbol* old = lines_.symbolNamed(fresh.name);
      ids_.push_back(old ? old - previous_.symbols.data() : program_.symbols.size());
      Symbol& symbol =
          old ? program_.symbols[ids_.back()] : program_.symbols.emplace_back(Symbol{fresh.name});
      if (fresh.registerFile != 0)
        symbol.registerFile = fresh.registerFile;
      if (!fresh.assignments.empty()) {
        const Assignment* before = old ? lines_.assignmentBefore(*old) : nullptr;
        const std::size_t at = before ? before - old->assignments.data() + 1 : 0;
        replace<Assignment>(symbol.assignments, at, at, fresh.assignments);
        symbol.site = symbol.assignments.front().site;
      } else if (isLabel(fresh)) {
        symbol.site = fresh.site;
        symbol.isTemporary = fresh.isTemporary;
        symbol.section = lines_.section;
        symbol.address = lines_.address + fresh.address;
        symbol.instruction = lines_.first + fresh.instruction;
        symbol.sectionAlignment = fresh.isTemporary ? 1 : alignment;
      }
    }
  }

  void takeOutOldLines(const Symbol& old, Symbol& symbol) const {
    if (!old.assignments.empty()) {
      const auto countWhile = [&](auto holds) {
        return std::ranges::partition_point(old.assignments, holds, &Assignment::site) -
               old.assignments.begin();
      };
      replace<Assignment>(symbol.assignments, countWhile([&](Site site) { return lines_.isBefore(site); }),
                          countWhile([&](Site site) { return !lines_.isAfter(site); }), {});
      symbol.site = symbol.assignments.empty() ? Site{} : symbol.assignments.front().site;
    } else if (lines_.holds(old.site)) {
      symbol = {.name = old.name,
                .isFunction = old.isFunction,
                .isGlobal = old.isGlobal,
                .isDeclared = old.isDeclared,
                .isExported = old.isExported};
    } else if (old.section == lines_.section && lines_.isAfter(old.site)) {
      symbol.instruction += added_;
      symbol.address += growth_;
    } else if (old.isCode() && old.section > lines_.section) {
      symbol.instruction += added_;
    }
  }

  // The old operands and words stay behind unused, so that those of other instructions keep their places.
  void spliceCode() {
    for (const Instruction& old : lines_.instructions())
      for (const Operand operand : previous_.operandsOf(old))
        if (operand.kind() == Operand::Kind::Symbolic)
          program_.references[operand.index()] = {};
    for (InstructionId id = lines_.end; id < program_.sections[lines_.section].end; ++id)
      program_.instructions[id].address += growth_;
    for (Instruction& instruction : fresh_.instructions) {
      instruction.address += lines_.address;
      instruction.firstOperand += previous_.operands.size();
      instruction.firstWord += previous_.words.size();
    }
    replace<Instruction>(program_.instructions, lines_.first, lines_.end, fresh_.instructions);
    for (std::uint32_t later = lines_.section; later < program_.sections.size(); ++later) {
      program_.sections[later].first += later > lines_.section ? added_ : 0;
      program_.sections[later].end += added_;
    }
    llvm::append_range(program_.words, fresh_.words);
    for (OperandNote note : fresh_.operandNotes) {
      note.operand += previous_.operands.size();
      note.symbol = note.symbol == NoSymbol ? NoSymbol : ids_[note.symbol];
      program_.operandNotes.push_back(note);
    }
    for (const Operand operand : fresh_.operands)
      program_.operands.push_back(adopt(operand));
  }

  Operand adopt(Operand operand) {
    if (operand.kind() == Operand::Kind::Wide) {
      program_.wideImmediates.push_back(fresh_.wideImmediates[operand.index()]);
      return Operand::of(operand.kind(), program_.wideImmediates.size() - 1);
    }
    if (operand.kind() != Operand::Kind::Symbolic)
      return operand;
    Reference& reference = program_.references.emplace_back(fresh_.references[operand.index()]);
    reference.symbol = ids_[reference.symbol];
    return Operand::of(operand.kind(), program_.references.size() - 1);
  }

  void spliceDiagnostics() {
    std::erase_if(program_.diagnostics, [&](const Diagnostic& d) {
      return isAboutUndefinedLabel(d) || (d.code == "llvm" && lines_.change.removed.touches(d.range.begin));
    });
    for (Diagnostic& diagnostic : program_.diagnostics)
      forEachLocation(diagnostic, [&](Location& location) {
        if (location.file == CheckedFile)
          shift(location.range);
      });
    const auto later = std::ranges::find_if(program_.diagnostics, [&](const Diagnostic& d) {
      return d.range.begin > lines_.change.inserted.end;
    });
    program_.diagnostics.insert(later, fresh_.diagnostics.begin(), fresh_.diagnostics.end());
  }

  const EditedLines& lines_;
  const Program& previous_;
  Program fresh_;
  /// These three wrap around where there are fewer.
  std::uint32_t growth_;
  InstructionId added_;
  ContextId addedContexts_;
  Program program_;
  /// The program's id for each symbol of the new lines.
  std::vector<SymbolId> ids_;
};

/// LLVM's words on undefined labels can be renewed only if we would have said just the same.
bool explainsUndefinedLabels(const Program& program) {
  std::vector<Diagnostic> said;
  std::ranges::copy_if(program.diagnostics, std::back_inserter(said), isAboutUndefinedLabel);
  return said.empty() || undefinedLabelsIn(program) == said;
}

/// One diagnostic may then stand for errors on many lines.
bool hasMergedErrors(const Program& program) {
  return std::ranges::any_of(program.diagnostics, blamesNewerLlvm) ||
         (!program.diagnostics.empty() && lowerCase(program.files[CheckedFile]->path()).ends_with(".inc"));
}

} // namespace

std::optional<Patched> patched(const Program& previous, const Job& job) {
  const trace::Span span("splice edit");
  const bool wasStopped = std::ranges::any_of(previous.diagnostics, [](const Diagnostic& d) {
    return d.code != "llvm" && d.code != "target-unknown";
  });
  if (wasStopped || previous.isListing || previous.preprocessing || previous.compilation ||
      previous.contexts[TopLevel].file != CheckedFile || hasMergedErrors(previous) ||
      !explainsUndefinedLabels(previous))
    return std::nullopt;
  const std::optional<EditedLines> lines = EditedLines::find(previous, *job.file);
  std::optional<Program> fresh = lines ? assembleLines(*lines, job) : std::nullopt;
  if (!fresh || !isContained(*lines, *fresh, Gpu::of(job.target)))
    return std::nullopt;
  const InstructionId end = lines->first + fresh->instructions.size();
  Program program = Splice(*lines, std::move(*fresh)).run();
  const std::optional<std::vector<Diagnostic>> undefined = undefinedLabelsIn(program);
  if (!undefined)
    return std::nullopt;
  llvm::append_range(program.diagnostics, *undefined);
  if (hasMergedErrors(program))
    return std::nullopt;
  return Patched{std::move(program), lines->first, end};
}

} // namespace wavelens::edits
