// Any text as an llvm-objdump listing.
#include "backend/assembly/listing.h"
#include "fuzzing.h"

void wavelens::testing::fuzz(std::string_view input) {
  isListing(input);
  std::string rewritten(input);
  rewriteListing(rewritten);
  require(rewritten.size() == input.size());
  const SourceFile file("", std::string(input));
  for (std::uint32_t line = 0; line < file.lineCount(); ++line)
    listedEncoding(input.substr(file.lineRange(line).begin));
}
