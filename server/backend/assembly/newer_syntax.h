// What LLVM after 22 writes in assembly and our assembler does not know.
#pragma once

#include "backend/assembly/session.h"

#include <llvm/MC/MCParser/MCTargetAsmParser.h>

namespace wavelens {

class NewerSyntax {
public:
  explicit NewerSyntax(Session& session) : session_(session) {}

  /// With the parser just after the directive. NoMatch for one that is not ours.
  llvm::ParseStatus parseDirective(std::string_view directive);
  /// With the parser at the start of a term.
  llvm::ParseStatus parseFunction(const llvm::MCExpr*& result, llvm::SMLoc& end);
  /// At the end of the text.
  void finish();

private:
  llvm::ParseStatus parseFunctionInfo();
  void stateFrame(const std::string& function, Site site, std::int64_t size);

  Session& session_;
  /// The functions whose `.amdgpu_info` leaves it to the linker to add their callees and their LDS.
  std::set<std::string> unlinked_;
};

} // namespace wavelens
