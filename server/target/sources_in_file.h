// The sources of options inside a file. They are found by searching for a few words, since the file cannot be
// parsed until its target is known.
#pragma once

#include "target/option_source.h"

namespace wavelens {

/// Its `wavelens:` comments, its first RUN line and what it states, strongest first.
std::vector<OptionSource> sourcesInFile(const SourceFile& file, Language language);

} // namespace wavelens
