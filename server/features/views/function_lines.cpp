// Where functions stand in the checked file and in its generated assembly.
#include "features/views/function_lines.h"

#include "analysis/values.h"
#include "features/anchors.h"
#include "text/strings.h"

namespace wavelens {
namespace {

std::string_view lineText(const SourceFile& file, std::uint32_t line) {
  return file.slice(file.lineRange(line));
}

/// An IR body or a MIR document goes on after the last line that became an instruction.
std::uint32_t closingLine(const SourceFile& file, Language language, std::uint32_t first) {
  for (std::uint32_t line = first; line < file.lineCount(); ++line) {
    const std::string_view text = lineText(file, line);
    const bool opensNext =
        language == Language::Ir ? trimmed(text).starts_with("define ") : text.starts_with("---");
    if (opensNext && line > first)
      return line - 1;
    if (language == Language::Ir ? trimmed(text).starts_with('}') : text.starts_with("..."))
      return line;
  }
  return file.lineCount() - 1;
}

/// Comments and directives stand between a function's label and its first instruction.
std::uint32_t labelLine(const SourceFile& assembly, std::string_view name, std::uint32_t firstInstruction,
                        std::uint32_t earliest) {
  const std::string plain = concat(name, ':');
  const std::string quoted = concat('"', name, "\":");
  for (std::uint32_t line = firstInstruction; line-- > earliest;)
    if (startsWithAny(lineText(assembly, line), {plain, quoted}))
      return line;
  return firstInstruction;
}

std::string targetComment(const Analysis& analysis) {
  const Target& target = analysis.target;
  std::vector<std::string> features;
  if (!target.features.empty())
    features.push_back(target.features);
  // Attributes can choose the wave size function by function, and the assembler takes one for the file.
  const auto usesOtherSize = [&](const Function& f) { return f.waveSize != analysis.gpu->waveSize; };
  if (std::all_of(analysis.functions.begin(), analysis.functions.end(), usesOtherSize))
    features.push_back(concat("-wavefrontsize", analysis.gpu->waveSize, ",+wavefrontsize",
                              analysis.functions.front().waveSize));
  return concat("; wavelens: --triple=", target.triple, " --mcpu=", target.cpu,
                features.empty() ? "" : " --mattr=", join(features, ","), '\n');
}

} // namespace

InstructionId codeEndOf(const Function& function) {
  if (!graphOf(function).isComplete || graphOf(function).blocks.empty())
    return function.end;
  InstructionId end = function.first + 1;
  for (const Block& block : graphOf(function).blocks)
    end = std::max(end, block.end);
  return std::min(end, function.end);
}

std::optional<LineSpan> linesOf(const Snapshot& snapshot, const Function& function) {
  const Program& program = snapshot.program();
  const SourceFile& file = *snapshot.file;
  std::optional<LineSpan> span;
  const auto extend = [&](Site site) {
    const Location place = anchorOf(program, site);
    if (place.file == CheckedFile)
      span = {span ? span->first : file.lineOf(place.range.begin),
              std::max(span ? span->first : 0, file.lineOf(place.range.end))};
  };
  extend(function.site);
  if (snapshot.language != Language::Assembly)
    return LineSpan{span->first, closingLine(file, snapshot.language, span->first)};
  // Only in an included file can the function start or end elsewhere.
  const InstructionId end = codeEndOf(function);
  const bool isIncluded = program.contexts[TopLevel].file != CheckedFile;
  for (InstructionId id = isIncluded || end == function.first ? function.first : end - 1; id < end; ++id)
    extend(program.instructions[id].site);
  return span;
}

std::optional<GeneratedAssembly> generatedAssemblyOf(const Snapshot& snapshot) {
  const Program& program = snapshot.program();
  if (!program.compilation || !program.compilation->assembly || program.instructions.empty() ||
      snapshot.analysis.functions.empty())
    return std::nullopt;
  const Compilation& compilation = *program.compilation;
  const auto assemblyLine = [&](InstructionId id) {
    return compilation.assembly->lineOf(compilation.assemblyRanges[id].begin);
  };

  GeneratedAssembly generated{targetComment(snapshot.analysis)};
  for (const CompiledFunction& function : compilation.functions)
    if (!function.hasCode)
      generated.missing.push_back(function.name);
  if (!generated.missing.empty())
    generated.text += concat("; This leaves out ", counted(generated.missing.size(), "function"),
                             " that did not compile.\n");
  const auto commentLines = static_cast<std::uint32_t>(std::ranges::count(generated.text, '\n'));
  generated.text += compilation.assembly->text();
  std::uint32_t previousEnd = 0;
  for (const Function& function : snapshot.analysis.functions) {
    if (function.first == function.end)
      continue;
    const std::uint32_t start = assemblyLine(function.first);
    const std::uint32_t earliest = previousEnd <= start ? previousEnd : 0; // Sections may interleave.
    const LineSpan span{labelLine(*compilation.assembly, function.name, start, earliest),
                        assemblyLine(codeEndOf(function) - 1)};
    previousEnd = span.last;
    generated.functions.push_back(
        {function.name, *linesOf(snapshot, function), {span.first + commentLines, span.last + commentLines}});
    for (InstructionId id = function.first, end = codeEndOf(function); id < end; ++id)
      if (const Site site = program.instructions[id].site; site != function.site)
        generated.lines.push_back({snapshot.file->lineOf(site.range.begin), assemblyLine(id) + commentLines});
  }
  return generated;
}

} // namespace wavelens
