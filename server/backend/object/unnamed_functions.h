// Private functions have no symbols, and neither have internal ones in a stripped file. Their code would pass
// for part of the function before them.
#pragma once

#include "backend/object/decoded_code.h"

namespace wavelens::object {

/// Labels the functions that lie outside those whose symbols have a size.
void nameUnnamedFunctions(const CodeObject& object, CodeSection& section, const Decoder& decoder);

} // namespace wavelens::object
