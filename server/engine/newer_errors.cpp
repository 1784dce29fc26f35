#include "engine/newer_errors.h"

#include "target/newer_llvm.h"
#include "text/strings.h"

#include <algorithm>

namespace wavelens {
namespace {

constexpr std::string_view Blame =
    " (this file is from an LLVM newer than wavelens' 22, which may be the cause; ";

} // namespace

bool blamesNewerLlvm(const Diagnostic& diagnostic) { return contains(diagnostic.message, Blame); }

void explainNewerErrors(Program& program) {
  constexpr std::size_t MostListed = 20;
  const auto mayBeNewer = [](const Diagnostic& d) {
    return d.code == "llvm" && d.severity == Severity::Error && !d.message.ends_with("with -I");
  };
  std::vector<Diagnostic>& all = program.diagnostics;
  const auto first = std::ranges::find_if(all, mayBeNewer);
  if (first == all.end() || !isFromNewerLlvm(program.files[CheckedFile]->text()))
    return;
  std::size_t others = 0;
  for (const Diagnostic& later : std::span(first + 1, all.end()))
    if (mayBeNewer(later) && ++others <= MostListed)
      first->related.push_back({{CheckedFile, later.range}, later.message});
  first->message +=
      concat(Blame, others > 0 ? concat("this and ", counted(others, "other place"), " are") : "this is",
             " not checked)");
  all.erase(std::remove_if(first + 1, all.end(), mayBeNewer), all.end());
}

} // namespace wavelens
