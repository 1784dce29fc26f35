#include "backend/object/function_info.h"

#include "text/strings.h"

#include <llvm/Support/Endian.h>

namespace wavelens::object {
namespace {

/// An entry is a byte for its kind, one for its size, and so many bytes. A Function starts a block.
enum class Kind : std::uint8_t { Function = 1, PrivateSegmentSize = 6, Use = 7, Call = 8, IndirectCall = 9 };
constexpr std::size_t HeadSize = 2;

} // namespace

std::string functionInfoBlocks(std::string_view section,
                               const std::map<std::uint64_t, std::string>& symbols) {
  std::string text;
  bool isOpen = false;
  for (std::size_t at = 0; at + HeadSize <= section.size();) {
    const auto kind = static_cast<Kind>(section[at]);
    const std::string_view value = section.substr(at + HeadSize, static_cast<std::uint8_t>(section[at + 1]));
    const auto symbol = symbols.find(at + HeadSize);
    at += HeadSize + value.size();
    if (kind == Kind::Function) {
      text += isOpen ? ".end_amdgpu_info\n" : "";
      isOpen = symbol != symbols.end();
      text += isOpen ? concat(".amdgpu_info ", symbol->second, '\n') : "";
    } else if (isOpen && kind == Kind::PrivateSegmentSize && value.size() == 4) {
      text += concat("  .amdgpu_private_segment_size ", llvm::support::endian::read32le(value.data()), '\n');
    } else if (isOpen && (kind == Kind::Use || kind == Kind::Call) && symbol != symbols.end()) {
      text += concat(kind == Kind::Use ? "  .amdgpu_use " : "  .amdgpu_call ", symbol->second, '\n');
    } else if (isOpen && kind == Kind::IndirectCall) {
      text += "  .amdgpu_indirect_call \"\"\n";
    }
  }
  return isOpen ? text + ".end_amdgpu_info\n" : text;
}

} // namespace wavelens::object
