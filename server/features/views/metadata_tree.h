// The descriptors and the metadata that a file produces, as one tree of names and values.
#pragma once

#include "engine/snapshot.h"

namespace wavelens {

struct MetadataNode {
  std::string name;
  /// Empty for a node that only groups others.
  std::string value;
  std::string meaning;
  /// Nothing for a value that no line of the source states.
  std::optional<Site> site;
  std::vector<MetadataNode> children;
};

/// One root for each descriptor and each metadata block, in the file's order.
std::vector<MetadataNode> metadataTreeOf(const Snapshot& snapshot);

} // namespace wavelens
