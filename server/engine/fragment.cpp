#include "engine/fragment.h"

#include "text/strings.h"

#include <algorithm>

namespace wavelens {

bool viewFromFragment(Program& program, const std::string& path) {
  const auto found = std::ranges::find(program.files, path, &SourceFile::path);
  if (found == program.files.end() || found == program.files.begin())
    return false;
  const auto fragment = static_cast<FileId>(found - program.files.begin());
  const auto exchange = [&](FileId& file) {
    file = file == fragment ? CheckedFile : file == CheckedFile ? fragment : file;
  };
  std::swap(program.files[CheckedFile], program.files[fragment]);
  for (Context& context : program.contexts)
    exchange(context.file);
  for (Diagnostic& diagnostic : program.diagnostics) {
    for (Related& related : diagnostic.related)
      exchange(related.location.file);
    for (Fix& fix : diagnostic.fixes)
      for (Edit& edit : fix.edits)
        exchange(edit.location.file);
  }
  return true;
}

void moveIntoFragment(const Program& program, std::vector<Diagnostic>& diagnostics) {
  std::vector<Diagnostic> kept;
  for (Diagnostic& diagnostic : diagnostics) {
    const auto step = std::ranges::find_if(
        diagnostic.related, [](const Related& r) { return r.isExpansion && r.location.file == CheckedFile; });
    if (step == diagnostic.related.end())
      continue;
    const Location origin{program.contexts[TopLevel].file, diagnostic.range};
    diagnostic.range = step->location.range;
    diagnostic.related.erase(diagnostic.related.begin(), step + 1);
    diagnostic.related.push_back({origin, "reached from here"});
    kept.push_back(std::move(diagnostic));
  }
  diagnostics = std::move(kept);
}

void explainLoneFragment(Program& program) {
  if (!lowerCase(program.files[CheckedFile]->path()).ends_with(".inc"))
    return;
  const auto lacksDefinition = [](const Diagnostic& d) {
    const bool isUnknownMacro = d.message.starts_with("unknown directive") ||
                                (d.message.starts_with("invalid instruction") && d.fixes.empty());
    return d.code == "llvm" && (isUnknownMacro || contains(d.message, "absolute expression") ||
                                contains(d.message, "is not defined here"));
  };
  const auto first = std::ranges::find_if(program.diagnostics, lacksDefinition);
  if (first == program.diagnostics.end())
    return;
  first->message =
      concat("this .inc file seems to need what its includer defines, so check or open that file instead (",
             first->message.substr(0, first->message.find("; ")), ')');
  // From here on, any error may follow from that.
  program.diagnostics.erase(std::remove_if(first + 1, program.diagnostics.end(),
                                           [](const Diagnostic& d) { return d.code == "llvm"; }),
                            program.diagnostics.end());
}

} // namespace wavelens
