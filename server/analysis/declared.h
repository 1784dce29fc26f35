// What a file declares about one function, whichever of the five notations it uses.
#pragma once

#include "program/declarations.h"

namespace wavelens {

/// A value that a setting states, whole or in a field of its bits.
struct Stated {
  const Setting* setting = nullptr;
  /// In our units: bytes per lane, registers, or 0 and 1.
  std::uint64_t value = 0;
  /// For a field: value = (bits + bias) * unit.
  std::uint8_t shift = 0;
  std::uint8_t width = 0;
  std::uint8_t bias = 0;
  std::uint32_t unit = 1;

  explicit operator bool() const { return setting != nullptr; }
};

/// A value that is stated for the hardware, and perhaps again in the metadata.
struct Twins {
  Stated primary;
  Stated metadata;
};

struct Declared {
  /// `.amdhsa_kernel`, `.amd_kernel_code_t` or `.AMDGPU.config`.
  const Declaration* descriptor = nullptr;
  /// Its entry of `amdhsa.kernels`, `.hardware_stages` or `.shader_functions`.
  const Setting* metadata = nullptr;
  /// The PAL pipeline that names it.
  const Setting* pipeline = nullptr;

  Twins scratchSize;
  Stated scratchEnabled;
  Stated backendStackSize;
  Stated frameSize;
  Twins dynamicStack;
  Twins kernargSize;
  Twins ldsSize;
  Twins waveSize;
  Twins vgprs;
  Twins sgprs;
  Stated accumOffset;
  Stated userSgprs;
  /// COMPUTE_PGM_RSRC2, or its like for another stage, where it is stated as one number.
  Stated resources2;
  /// Function::stage is stated, and not just the default.
  bool statesStage = false;
  /// LLVM rejected the descriptor, or the metadata.
  bool descriptorIsBroken = false;
  bool metadataIsBroken = false;
};

} // namespace wavelens
