#include "unit/backend/compiling.h"

#include "backend/codegen/scanning.h"
#include "cli/process.h"
#include "text/strings.h"
#include "unit/support/check.h"
#include "unit/support/paths.h"

#include <array>
#include <stdexcept>

namespace wavelens::testing {

Program compileText(std::string_view text, Language language, const Compiling& setup,
                    const Program* previous) {
  const FileSystem files;
  return compile({std::make_shared<const SourceFile>("test", std::string(text)),
                  language,
                  setup.target,
                  Options{.llvmFlags = setup.flags},
                  setup.limits,
                  files,
                  engine().workers(),
                  {},
                  setup.expectsEdits},
                 previous);
}

const CompiledFunction& compiledNamed(const Program& program, std::string_view name) {
  for (const CompiledFunction& function : program.compilation->functions)
    if (function.name == name)
      return function;
  throw std::runtime_error(concat("no function ", name));
}

std::string textAt(const Program& program, Range range) {
  return std::string(program.files[0]->slice(range));
}

std::vector<std::string> diagnosticsOf(const Program& program) {
  constexpr std::array Severities = {"error", "warning", "information", "hint"};
  std::vector<std::string> lines;
  for (const Diagnostic& diagnostic : program.diagnostics) {
    const Position at = program.files[0]->position(diagnostic.range.begin, ColumnUnit::Byte);
    lines.push_back(concat(at.line + 1, ":", at.column + 1, " ",
                           Severities[static_cast<int>(diagnostic.severity)], " ", diagnostic.code, ": ",
                           diagnostic.message));
  }
  return lines;
}

std::vector<std::string> framePartsOf(const CompiledFunction& function) {
  constexpr std::array Kinds = {"local", "spill", "saved", "padding"};
  std::vector<std::string> lines;
  lines.reserve(function.frameParts.size());
  for (const FramePart& part : function.frameParts)
    lines.push_back(concat(Kinds[static_cast<int>(part.kind)], " ", part.name, " ", part.size));
  return lines;
}

std::string sourceOf(const Program& program, std::string_view start) {
  const Compilation& compilation = *program.compilation;
  for (std::size_t i = 0; i < program.instructions.size(); ++i)
    if (compilation.assembly->slice(compilation.assemblyRanges[i]).starts_with(start))
      return textAt(program, program.instructions[i].site.range);
  return {};
}

std::string withLineEnds(std::string_view text, std::string_view end) {
  std::string changed;
  for (const std::string_view line : codegen::linesOf(text))
    changed += concat(line, end);
  return changed;
}

std::string llcOutput(std::string_view text, const Compiling& setup, std::vector<std::string> flags) {
  const Folder folder;
  flags.insert(flags.begin(),
               {llvmTool("llc"), "-mtriple=" + setup.target.triple, "-mcpu=" + setup.target.cpu,
                "-mattr=" + setup.target.features, folder.write("test.ll", text), "-o", "-"});
  flags.insert(flags.end(), setup.flags.begin(), setup.flags.end());
  const Outcome outcome = runProgram(flags, folder.path());
  if (outcome.status != 0)
    throw std::runtime_error("llc failed: " + outcome.errors);
  return outcome.output;
}

std::map<std::string, std::vector<std::string>> codeByFunction(std::string_view assembly) {
  std::map<std::string, std::vector<std::string>> code;
  std::vector<std::string>* current = nullptr;
  for (std::string_view line : codegen::linesOf(assembly)) {
    line = trimmed(line.substr(0, line.find(';')));
    if (line.ends_with(",@function"))
      current = &code[std::string(trimmed(line.substr(line.find('\t'), line.find(',') - line.find('\t'))))];
    else if (line.starts_with(".Lfunc_end"))
      current = nullptr;
    else if (current && !line.empty() &&
             !startsWithAny(line, {".loc", ".file", ".cfi", ".Ltmp", ".Lfunc_begin"}))
      current->emplace_back(line.substr(0, line.find(".LBB")));
  }
  return code;
}

} // namespace wavelens::testing
