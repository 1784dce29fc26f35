// Where a fix may put a new instruction, and how to write it there.
#pragma once

#include "timing/function_body.h"

namespace wavelens {

class Insertions {
public:
  explicit Insertions(const timing::FunctionBody& body);

  bool isMir() const { return body_.program.compilation != nullptr; }
  /// The statement before which new code runs just ahead of an instruction: the macro call that begins with
  /// it, else its own. Nothing where new code would break an offset, a clause or a row of data.
  std::optional<Location> placeBefore(InstructionId id) const;
  /// Each instruction gets a line of its own, indented like the statement.
  Edit insert(Location statement, const std::vector<std::string>& instructions) const;
  /// Its line goes too, unless something else stands there.
  Edit remove(Location statement) const;

private:
  bool wouldBreakSequence(InstructionId id) const;

  const timing::FunctionBody& body_;
  /// For each instruction, whether a branch with a number for its target jumps over the place before it.
  std::vector<bool> isJumpedOver_;
};

} // namespace wavelens
