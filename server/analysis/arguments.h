// A kernel's arguments, as its metadata lists them and as its code reads them.
#pragma once

#include "analysis/analysis.h"
#include "analysis/value.h"

namespace wavelens {

struct Argument {
  const Setting* entry = nullptr;
  /// Its place in `.args`.
  std::size_t index = 0;
  std::int64_t offset = 0;
  std::int64_t size = 0;

  std::int64_t end() const { return offset + size; }
  /// Empty if the entry has no such key.
  std::string_view textOf(std::string_view key) const;
  /// "'out'", or "argument 2" for one without a name.
  std::string name() const;
  bool isPointer() const { return textOf(".value_kind") == "global_buffer"; }
};

/// Those whose offset and size are stated, by their offsets.
const std::vector<Argument>& argumentsOf(const Function& kernel);
/// The one that holds a byte, or null.
const Argument* argumentAt(const Function& kernel, std::int64_t offset);
/// For a value that is a word of the arguments, loaded or preloaded: where in them it is.
std::optional<std::int64_t> argumentOffsetOf(const Function& kernel, Value value);

} // namespace wavelens
