// A function's stack laid out as a tree of frames, beside the size that the file declares for it.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

struct CallRow {
  std::string name;
  unsigned depth = 0;
  /// The function if the file has it, else the call.
  Site site;
  /// The bytes of stack below this frame.
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> frameSize;
  bool isOnDeepestPath = false;
  /// What is special about the call, such as "recursion"; mostly empty.
  std::string note;
};

struct CallTree {
  /// Depth first, with the callees of each function from the hungriest down.
  std::vector<CallRow> rows;
  bool isTruncated = false;
};

/// A function's callees are listed under its first row only, so the tree grows in line with the call graph.
CallTree callTreeOf(const Function& root, std::size_t mostRows);

/// The size that the function's stack must fit in: the smallest of those that the file declares.
Stated declaredStackOf(const Function& function);

} // namespace wavelens
