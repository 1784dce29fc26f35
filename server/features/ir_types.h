// The types of IR values, read from the text of the line that defines them.
#pragma once

#include "syntax/statement.h"

namespace wavelens {

/// Empty where the text does not say.
std::string typeOfValue(const syntax::Index& index, const syntax::Line& line,
                        const syntax::Token& definition);
/// The first type among the tokens, as it is written.
std::string_view firstTypeIn(const syntax::Index& index, syntax::Tokens tokens);

struct Prototype {
  std::string result;
  std::vector<std::string> parameters;
};

/// For the name in a `define` or a `declare`.
Prototype prototypeOf(const syntax::Index& index, const syntax::Token& name);

} // namespace wavelens
