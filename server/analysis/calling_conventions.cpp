#include "analysis/calling_conventions.h"

namespace wavelens {
namespace {

/// Eight registers that are kept, then eight that are not, and so on.
Registers stripes(Reg first, Reg last) {
  Registers kept;
  for (; first < last; first = first + 16)
    kept |= registersBetween(first, first + 7);
  return kept;
}

} // namespace

std::vector<RegRange> rangesOf(const Registers& registers) {
  std::vector<RegRange> ranges;
  for (unsigned index = 0; index < RegCount; ++index) {
    if (!registers[index])
      continue;
    const auto reg = static_cast<Reg>(index);
    const bool goesOn = !ranges.empty() && ranges.back().last() + 1 == reg && ranges.back().count < 32 &&
                        (isSgpr(reg) || reg == Reg::VccHi || (!isScalar(reg) && reg != Reg::Agpr0));
    if (goesOn)
      ++ranges.back().count;
    else
      ranges.push_back({reg, 1});
  }
  return ranges;
}

Registers keptBy(CallingConvention convention, const Gpu& gpu) {
  static const Registers Vgprs = stripes(vgpr(40), vgpr(255));
  static const Registers Agprs = registersBetween(agpr(32), agpr(255));
  static const Registers SgprsOfC = registersBetween(FramePointer, sgpr(39)) | stripes(sgpr(48), sgpr(103)) |
                                    registersBetween(sgpr(104), sgpr(105));
  static const Registers SgprsOfGfx = registersBetween(sgpr(4), sgpr(29)) |
                                      registersBetween(FramePointer, FramePointer) |
                                      registersBetween(sgpr(64), sgpr(105));
  if (convention == CallingConvention::KeepsNothing)
    return {};
  if (convention == CallingConvention::ChainPreserve)
    return registersBetween(vgpr(8), vgpr(255));
  return Vgprs | (gpu.unifiedVgprFile ? Agprs : Registers()) |
         (convention == CallingConvention::C ? SgprsOfC : SgprsOfGfx);
}

} // namespace wavelens
