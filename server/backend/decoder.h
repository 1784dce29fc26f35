// LLVM's disassembler and instruction printer for one GPU and wave size. It reads code objects, and the words
// that assembly writes as data among its code.
#pragma once

#include <llvm/MC/MCInst.h>

#include <memory>
#include <string>
#include <string_view>

namespace wavelens {

class Gpu;

struct Decoding {
  llvm::MCInst instruction;
  std::uint32_t size = 0;
  /// Empty until it is printed.
  mutable std::string text;
};

/// Code repeats few encodings many times, so each is decoded and printed once.
class Decoder {
public:
  explicit Decoder(const Gpu& gpu);
  ~Decoder();

  /// The instruction that `bytes` starts with, or null if they are none. It lasts until the next call.
  const Decoding* decode(std::string_view bytes) const;
  const std::string& print(const Decoding& decoding) const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace wavelens
