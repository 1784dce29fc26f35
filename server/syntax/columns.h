// UTF-16 positions for many offsets of one file. SourceFile counts from the line's start each time, which is
// quadratic for all the names on one long line.
#pragma once

#include "text/source_file.h"

#include <map>

namespace wavelens {

class Columns {
public:
  explicit Columns(const SourceFile& file) : file_(file) {}

  Position position(Offset offset);

private:
  const SourceFile& file_;
  /// For each long line that was asked about, the column at every so many bytes.
  std::map<std::uint32_t, std::vector<std::uint32_t>> milestones_;
};

} // namespace wavelens
