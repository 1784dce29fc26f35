// A stretch of code as statements, with symbols in place of the numbers that an assembler or a linker put
// there.
#pragma once

#include "backend/decoder.h"
#include "backend/object/code_object.h"

#include <optional>

namespace wavelens::object {

struct Decoded {
  std::string text;
  std::uint32_t size = 0;
  /// For a branch or a call, as an offset in its section.
  std::optional<std::uint64_t> target;
};

struct Statement {
  /// In its section.
  std::uint64_t offset = 0;
  /// Its text is empty for bytes that are no instruction.
  Decoded decoded;
  /// The symbol in its literal or its target, if any.
  std::string symbol;
  /// It forms the address of this offset in its own section, where no function has its label.
  std::optional<std::uint64_t> address;
};

std::vector<Statement> statementsOf(const CodeObject& object, const CodeSection& section, std::uint64_t begin,
                                    std::uint64_t end, const Decoder& decoder);

std::uint32_t wordAt(const CodeSection& section, std::uint64_t offset);
/// What assemblers and linkers fill gaps with.
bool isPadding(const CodeSection& section, const Statement& statement);
/// The next statement is not reached from it.
bool endsFlow(const Statement& statement);

/// Puts a label in place of a branch's distance.
void nameTarget(Statement& branch, std::string_view label);

} // namespace wavelens::object
