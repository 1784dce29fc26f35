// Any bytes as a section of offload bundles, and as a bundle of texts.
#include "backend/container/bundles.h"

#include "backend/container/compressed_bundle.h"
#include "backend/container/text_bundle.h"
#include "fuzzing.h"

void wavelens::testing::fuzz(std::string_view input) {
  using namespace container;
  constexpr std::uint64_t MostBytes = 1 << 20;
  // LLVM's reader of offload binaries trusts their offsets, which only a worker survives.
  if (contains(input, "\x10\xFF\x10\xAD"))
    return;
  Finder finder(MostBytes);
  if (languageOfTextBundle(input))
    findInTextBundle({input}, finder);
  else
    findInWrappers({input}, finder);
  for (const Member& member : finder.members()) {
    if (!member.error.empty() || member.size > MostBytes)
      continue;
    std::string_view bytes = input;
    for (const Step& step : member.route) {
      try {
        if (step.kind == Step::Kind::Inflate) {
          require(CompressedBundle(bytes).unpack(step.offset, step.size).size() == member.size);
          break;
        }
      } catch (const Damaged&) {
        break;
      }
      require(step.offset <= bytes.size() && step.size <= bytes.size() - step.offset);
      bytes = bytes.substr(step.offset, step.size);
    }
  }
}
