#include "timing/related.h"

#include "text/strings.h"

namespace wavelens::timing {

std::string mention(const Code& code, InstructionId id) {
  return concat(code[id].info().mnemonic, " (", code.program.describe(code[id].site), ')');
}

void relate(Diagnostic& diagnostic, const Code& code, InstructionId id, std::string message) {
  const Site site = code[id].site;
  const Location call{CheckedFile, code.program.anchor(site)}, own = code.program.spelling(site);
  diagnostic.related.push_back({own, std::move(message)});
  if (call != own && call.range != diagnostic.range)
    diagnostic.related.push_back({call, "reached from this line"});
}

} // namespace wavelens::timing
