// Decodes the words that a file writes as data among its code.
#pragma once

#include "target/target.h"

#include <memory>
#include <string_view>

namespace llvm {
class MCInst;
}

namespace wavelens {

class Decoder {
public:
  explicit Decoder(Target target);
  ~Decoder();

  /// The size of the instruction that `bytes` starts with, or 0 if they are none.
  std::size_t decode(std::string_view bytes, llvm::MCInst& instruction);

private:
  struct Disassembler;

  Target target_;
  /// Made on first use: most files have no such words.
  std::unique_ptr<Disassembler> disassembler_;
};

} // namespace wavelens
