// A bundle of assembly or IR, as `clang -S --gpu-bundle-output` writes it: each entry stands between two
// comments.
#pragma once

#include "backend/container/finder.h"
#include "text/source_file.h"

namespace wavelens::container {

/// Of its entries, by the sign of its comments. Nothing unless the text starts as such a bundle.
std::optional<Language> languageOfTextBundle(std::string_view head);

void findInTextBundle(const Part& part, Finder& finder);

} // namespace wavelens::container
