// llvm-objdump's listings: assembly with headings, and each instruction's address and words in a comment.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavelens {

bool isListing(std::string_view text);

/// Makes a listing into text that the assembler takes, with every instruction at the offset that it had.
void rewriteListing(std::string& text);

/// By a disassembler's text: the next instruction is not reached from this one.
bool endsFlow(std::string_view instruction);

struct ListedEncoding {
  std::uint64_t address = 0;
  std::string bytes;
};

/// From the `// 000000001600: F4080000 F8000000` of the statement that `text` starts with.
std::optional<ListedEncoding> listedEncoding(std::string_view text);

} // namespace wavelens
