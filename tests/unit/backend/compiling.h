// Runs compile() by itself, and says in words what came of it.
#pragma once

#include "backend/backend.h"
#include "program/compiled.h"

namespace wavelens::testing {

struct Compiling {
  Target target{"amdgcn-amd-amdhsa", "gfx900"};
  std::vector<std::string> flags;
  Limits limits;
  bool expectsEdits = true;
};

Program compileText(std::string_view text, Language language, const Compiling& setup = {},
                    const Program* previous = nullptr);

/// Throws if there is none.
const CompiledFunction& compiledNamed(const Program& program, std::string_view name);
std::string textAt(const Program& program, Range range);
/// Each as "LINE:COLUMN severity code: message".
std::vector<std::string> diagnosticsOf(const Program& program);
/// Each as "kind name size".
std::vector<std::string> framePartsOf(const CompiledFunction& function);
/// The source of the first generated instruction that starts with `start`; empty if there is none.
std::string sourceOf(const Program& program, std::string_view start);

std::string withLineEnds(std::string_view text, std::string_view end);

/// What llc prints for IR.
std::string llcOutput(std::string_view text, const Compiling& setup, std::vector<std::string> flags = {});
/// The lines of each function's code, without comments and the numbers of labels.
std::map<std::string, std::vector<std::string>> codeByFunction(std::string_view assembly);

} // namespace wavelens::testing
