// LLVM's disassembler and instruction printer for one GPU and wave size. It reads code objects, and the words
// that assembly writes as data among its code.
#pragma once

#include <memory>
#include <string>

namespace llvm {
class MCInst;
}

namespace wavelens {

class Gpu;

class Decoder {
public:
  explicit Decoder(const Gpu& gpu);
  ~Decoder();

  /// The size of the instruction that `bytes` starts with, or 0 if they are none.
  std::size_t decode(std::string_view bytes, llvm::MCInst& instruction) const;
  std::string print(const llvm::MCInst& instruction) const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace wavelens
