// A stretch of code as statements, with symbols in place of the numbers that an assembler or a linker put
// there.
#pragma once

#include "backend/object/code_object.h"
#include "backend/object/decoder.h"

namespace wavelens::object {

struct Statement {
  /// In its section.
  std::uint64_t offset = 0;
  /// Its text is empty for bytes that are no instruction.
  Decoded decoded;
  bool isSymbolic = false;
};

std::vector<Statement> statementsOf(const CodeObject& object, const CodeSection& section, std::uint64_t begin,
                                    std::uint64_t end, const Decoder& decoder);

/// Puts a label in place of a branch's distance.
void nameTarget(Statement& branch, std::string_view label);

} // namespace wavelens::object
