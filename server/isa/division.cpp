#include "isa/division.h"

#include <algorithm>
#include <bit>

namespace wavelens {
namespace {

using Bits = std::uint32_t;

float floatOf(Bits bits) { return std::bit_cast<float>(bits); }
Bits bitsOf(float number) { return std::bit_cast<Bits>(number); }

} // namespace

DivisionStep divisionStepOf(const OpcodeInfo& info) {
  if (info.is(Trait::Dpp) || info.is(Trait::Sdwa))
    return nullptr;
  const std::string_view name =
      std::string_view(info.mnemonic).substr(std::min<std::size_t>(2, info.mnemonic.size()));
  if (name == "cvt_f32_u32")
    return [](Bits a, Bits) { return bitsOf(static_cast<float>(a)); };
  if (name == "rcp_iflag_f32")
    return [](Bits a, Bits) { return bitsOf(1 / floatOf(a)); };
  if (name == "mul_f32")
    return [](Bits a, Bits b) { return bitsOf(floatOf(a) * floatOf(b)); };
  if (name == "cvt_u32_f32")
    return [](Bits a, Bits) {
      return floatOf(a) > 0 ? static_cast<Bits>(std::min<double>(floatOf(a), ~Bits{0})) : 0;
    };
  return nullptr;
}

} // namespace wavelens
