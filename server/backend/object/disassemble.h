// Code objects are read by way of a listing: an assembly text that states its own target, descriptors and
// metadata, so that every check and feature of assembly works on it. See Request::isDisassembly.
#pragma once

#include "support/cancellation.h"
#include "target/options.h"

namespace wavelens {

class WorkerHost;

/// By its extension: .o, .co, .hsaco or .elf.
bool isCodeObjectPath(std::string_view path);
/// By its first 20 bytes: an ELF file for AMD's GPUs.
bool isAmdgpuObject(std::string_view bytes);

struct Disassembly {
  std::string text;
  /// Why there is no text, such as "an ELF file for x86_64, not an AMDGPU code object".
  std::string error;
};

/// Throws Cancelled, and nothing else. The user's `features` give the wave size of code that shows none.
Disassembly disassemble(std::string_view bytes, const Limits& limits, WorkerHost& workers,
                        const Cancellation& cancellation = {}, std::string_view features = {});

} // namespace wavelens
