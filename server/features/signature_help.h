// The operands of the instruction, macro or call that is being typed.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct Signature {
  struct Parameter {
    /// Within `label`.
    Range range;
    std::string documentation;
  };

  /// All text is plain.
  std::string label;
  std::string documentation;
  std::vector<Parameter> parameters;
};

struct SignatureHelp {
  std::vector<Signature> signatures;
  std::size_t activeSignature = 0;
  /// It may lie past the last.
  std::size_t activeParameter = 0;
};

std::optional<SignatureHelp> getSignatureHelp(const Subject& subject, Offset offset);

} // namespace wavelens
