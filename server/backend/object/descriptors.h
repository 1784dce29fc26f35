// Kernel descriptors as the directives that would make them. LLVM's own decoder prints to the terminal, gives
// up on one unknown bit, and writes counts that its assembler rejects.
#pragma once

#include "backend/object/code_object.h"

namespace wavelens {
class Gpu;
}

namespace wavelens::object {

constexpr std::size_t KernelCodeSize = 256;

/// An `.amdhsa_kernel` block. Register counts are the largest that give the descriptor's granules.
std::string descriptorBlock(const KernelDescriptor& descriptor, const CodeObject& object, const Gpu& gpu);

/// The bytes start with an amd_kernel_code_t.
bool startsWithKernelCode(std::string_view bytes);
unsigned waveSizeOfKernelCode(std::string_view bytes);
/// An `.amd_kernel_code_t` block. The assembler takes only the wave size of its own target there.
std::string kernelCodeBlock(std::string_view bytes, const Gpu& gpu);

} // namespace wavelens::object
