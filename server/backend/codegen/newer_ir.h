// IR as LLVM after 22 prints it, respelt for our parser: floats as `f0x3FB8AA3B`, `+inf` or inexact decimals,
// `denormal_fpenv`, byte types, flags and attributes that mean nothing to code generation, and ROCm's debug
// expressions.
#pragma once

#include "backend/translation.h"

namespace wavelens::codegen {

/// Nothing if the text has none of these.
std::optional<Translation> inOlderSpelling(std::string_view text);

} // namespace wavelens::codegen
