// A dump's shaders into a program.
#pragma once

#include "backend/assembly/assemble.h"
#include "backend/dumps/dump.h"
#include "backend/translation.h"

#include <set>

namespace wavelens {

/// The shaders as a listing of llvm-objdump. An instruction that starts at one of `asWords` is written as its
/// encoding.
Translation listingOf(const Dump& dump, std::string_view text, const std::set<Offset>& asWords);

/// As tryAssembling. Where LLVM does not take an instruction's text, as for SP3's own spellings and those of
/// older disassemblers, the listed words count.
Attempt tryAssemblingDump(const Job& job, const Dump& dump, std::optional<std::uint64_t> mostMisfits);

} // namespace wavelens
