// The files that `.include` and `.incbin` name.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct DocumentLink {
  Range range;
  std::string path;
};

/// Only to files that exist.
std::vector<DocumentLink> getDocumentLinks(const Subject& subject);

} // namespace wavelens
