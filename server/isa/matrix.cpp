#include "isa/issue.h"
#include "isa/opcodes.h"
#include "target/gpu.h"
#include "text/strings.h"

namespace wavelens {

Matrix describeMatrix(std::string_view name) {
  using enum Matrix::Unit;
  Matrix matrix{.isSparse = name.starts_with("v_swmmac"), .hasMixedFormats = name.ends_with("f8f6f4")};
  if (startsWithAny(name, {"v_mfma", "v_smfmac"}) && !contains(name, "ld_scale")) {
    matrix.unit = name.ends_with("f64")                              ? Dgemm
                  : name.ends_with("f32") && !name.ends_with("xf32") ? Sgemm
                                                                     : Xdl;
    matrix.passes = contains(name, "32x32") ? 8 : 4;
  } else if (name.starts_with("v_wmma") || matrix.isSparse) {
    matrix.unit = Wmma;
    if (!name.ends_with("_f32") && !name.ends_with("_f64"))
      matrix.passes = contains(name, "_iu") ? 16 : contains(name, "16x16x64") && name.ends_with('8') ? 4 : 8;
  }
  return matrix;
}

unsigned passesOf(const Gpu& gpu, const OpcodeInfo& info, RegRange a, RegRange b) {
  const Matrix& matrix = info.matrix;
  // Eight registers hold four-bit elements for a WMMA, and eight-bit ones for an MFMA.
  if (matrix.unit == Matrix::Unit::Wmma) {
    const bool isFourBit = matrix.hasMixedFormats && a.count == 8 && b.count == 8;
    if (gpu.name != "gfx1251" || matrix.passes == 0)
      return isFourBit ? 4 : matrix.passes;
    const bool isDeep = !matrix.isSparse && !isFourBit && contains(info.mnemonic, "x128");
    return matrix.passes == 16 || isDeep ? 32 : 16;
  }
  return scheduledLatencyOf(gpu, info).value_or(matrix.passes * (a.count == 8 || b.count == 8 ? 2 : 1));
}

} // namespace wavelens
