// The syntax indexes of any text: their ranges are inside it, and an index that follows an edit equals a
// fresh one.
#include "fuzzing.h"
#include "syntax/index.h"

#include <algorithm>

void wavelens::testing::fuzz(std::string_view input) {
  const auto file = std::make_shared<const SourceFile>("", std::string(input));
  const auto size = static_cast<Offset>(input.size());
  const SourceRef edited = file->edited({size / 2, size / 2 + size % 5}, input.substr(0, size % 7));
  for (const Language language : Languages) {
    const syntax::Index index(file, language);
    index.forEachLine({0, size}, [&](const syntax::Line& line) {
      for (const syntax::Token& token : line.tokens)
        requireInside(token.range, *file);
    });
    for (const auto* regions : {&index.structure().functions, &index.structure().nests}) {
      for (const syntax::Region& region : *regions) {
        requireInside(region.range, *file);
        requireInside(region.name, *file);
      }
    }
    const auto same = [](const syntax::Token& a, const syntax::Token& b) {
      return a.range == b.range && a.kind == b.kind;
    };
    require(std::ranges::equal(syntax::Index(edited, language, &index).names(),
                               syntax::Index(edited, language).names(), same));
  }
}
