// LLVM's disassembler and instruction printer for one GPU and wave size.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace wavelens {
class Gpu;
}

namespace wavelens::object {

struct Decoded {
  std::string text;
  std::uint32_t size = 0;
  /// For a branch or a call, as an offset in its section.
  std::optional<std::uint64_t> target;
};

class Decoder {
public:
  explicit Decoder(const Gpu& gpu);
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// The instruction that `bytes` start with, which is at `offset` in its section.
  std::optional<Decoded> decode(std::string_view bytes, std::uint64_t offset) const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace wavelens::object
