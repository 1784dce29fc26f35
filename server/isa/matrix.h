// The matrix instructions: which unit runs each, and for how long.
#pragma once

#include "isa/registers.h"

namespace wavelens {

class Gpu;
struct OpcodeInfo;

struct Matrix {
  /// MFMA on f64 is DGEMM, on f32 SGEMM, and all other MFMA is XDL.
  enum class Unit : std::uint8_t { None, Xdl, Sgemm, Dgemm, Wmma };

  Unit unit = Unit::None;
  /// A sparse WMMA, whose third source is an index.
  bool isSparse = false;
  /// Where LLVM's schedule does not say; 0 for a WMMA beside which the VALU does not run on.
  std::uint8_t passes = 0;
  /// Its operands give the size of the elements: f8f6f4.
  bool hasMixedFormats = false;
};

Matrix describeMatrix(std::string_view mnemonic);
/// How many passes of four cycles an instruction takes, with A and B in these registers.
unsigned passesOf(const Gpu& gpu, const OpcodeInfo& info, RegRange a, RegRange b);

} // namespace wavelens
