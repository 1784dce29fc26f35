#include "features/document_links.h"

namespace wavelens {

std::vector<DocumentLink> getDocumentLinks(const Subject& subject) {
  std::vector<DocumentLink> links;
  for (const syntax::Token& token : subject.index().names())
    if (token.kind == syntax::TokenKind::IncludePath)
      if (std::string path = subject.pathOfInclude(subject.index(), subject.index().text(token));
          !path.empty())
        links.push_back({token.range, std::move(path)});
  return links;
}

} // namespace wavelens
