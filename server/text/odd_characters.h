// Code that is pasted from a web page or a manual brings characters that look like ASCII and are not.
#pragma once

#include <string>
#include <string_view>

namespace wavelens {

/// Words to add to an error, if the line that `code` starts has such a character outside its strings and
/// before its comment. Else empty.
std::string oddCharacterCause(std::string_view code);

} // namespace wavelens
