// The checks turn the analyses' results into diagnostics. Each is one function, named in
// diagnostics/registry.def, and nothing else knows it. A warning is a proof: where an analysis lost track, a
// check is quiet. One cause draws one diagnostic. A check never reads the source text, so a comment or
// another spelling cannot change what it finds.
#pragma once

#include "analysis/analysis.h"
#include "target/options.h"

namespace wavelens {

/// What one check is given for one function.
struct Checker {
  const Function& function;
  const Program& program;
  std::string_view code;
  std::vector<Diagnostic>& found;
  const Options& options;

  /// Most findings turn on the GPU, so that is the default.
  Diagnostic& warn(Site site, std::string message) const;
  /// Says on the function that the check stopped short, first at `at`.
  void giveUp(InstructionId at, std::string_view reason) const;
  /// For a site in a macro, both the line of the body and the call.
  void relate(Diagnostic& diagnostic, Site site, std::string message) const;
  Site siteOf(InstructionId id) const { return program.instructions[id].site; }
  /// "global_load_dword (line 12)".
  std::string mention(InstructionId id) const;
};

#define CODE(...)
#define CHECK(code, repeats, summary, help, languages, function) void function(const Checker& checker);
#include "diagnostics/registry.def"

/// The checks that share a run of each kernel's workgroup may take long, so the others' findings are shown
/// first.
enum class Round : bool { Quick, Workgroup };
Round roundOf(std::string_view code);

/// Runs those of one round that are for this language and not turned off.
std::vector<Diagnostic> runChecks(const Analysis& analysis, Language language, const Options& options,
                                  Round round);

} // namespace wavelens
