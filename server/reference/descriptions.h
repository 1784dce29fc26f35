// A line on what an instruction does. A mnemonic is read as its family, its operation and its types, so a new
// width or type of a known operation is described with no new text.
#pragma once

#include "reference/glossary.h"
#include "target/gpu.h"

#include <string>

namespace wavelens::reference {

/// Plain text; empty for a word that is no mnemonic.
std::string describeMnemonic(std::string_view mnemonic, const Gpu* gpu = nullptr);
/// GFX12 keeps `s_waitcnt` only for old code, and its fields mean nothing there.
bool ignoresWaitOperand(std::string_view mnemonic, const Gpu& gpu);
/// For an opcode as MIR spells it.
std::string describeMachineOpcode(std::string_view name);

/// By the mnemonic without its prefix and its types. Both ALUs do these.
extern const Glossary Arithmetic;
extern const Glossary VectorOperations;
extern const Glossary ScalarOperations;
/// What an atomic operation does to the value in memory.
extern const Glossary AtomicOperations;
/// By the whole mnemonic without its types.
extern const Glossary MemoryOperations;

} // namespace wavelens::reference
