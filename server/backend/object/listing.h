// What the disassembling worker gets and gives: the file's bytes, and a Listing.
#pragma once

#include "target/target.h"
#include "text/source_file.h"

namespace wavelens::object {

/// One instruction of a listing, and the words that it stands for.
struct ListedInstruction {
  Offset begin = 0;
  /// Where its text starts in Listing::samples.
  Offset sample = 0;
  std::uint32_t firstWord = 0;
  std::uint8_t wordCount = 0;
  /// It names a symbol, so that its words are not what an assembler gives before linking.
  bool isSymbolic = false;
};

struct Listing {
  std::string error;
  Target target;
  std::string text;
  /// The text of each different instruction, once, on a line of its own.
  std::string samples;
  std::vector<ListedInstruction> instructions;
  std::vector<std::uint32_t> words;
};

/// Runs LLVM's object reader and disassembler, so only a worker calls it. `chosenWaveSize` is 0 for none.
Listing listingOf(std::string_view bytes, unsigned chosenWaveSize);

} // namespace wavelens::object
