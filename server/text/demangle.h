// C++ symbols as their authors wrote them. Any other name comes back as it is, and so does one that is too
// long or too deeply nested to work out in an instant.
#pragma once

#include <string>
#include <string_view>

namespace wavelens {

/// "void ck::scale<float, 96>(float*, int)".
std::string demangled(std::string_view symbol);

/// Without the return type and the parameters: "ck::scale<float, 96>".
std::string qualifiedName(std::string_view symbol);

/// What fits in a message, a lens or a table's cell.
constexpr std::size_t ShortNameWidth = 72;

/// The qualified name in at most `width` bytes. The innermost template arguments give way to "..." first,
/// then the middle of the name. A name that is not C++ stays whole.
std::string shortName(std::string_view symbol, std::size_t width = ShortNameWidth);

} // namespace wavelens
