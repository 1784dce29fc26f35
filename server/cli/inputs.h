// From the paths on a command line to the texts to analyse.
#pragma once

#include "cli/command_line.h"
#include "engine/engine.h"

namespace wavelens::cli {

struct Input {
  /// As the user spelt it, or "-".
  std::string path;
  /// A folder's search found it, so it is passed over unless it turns out to be AMDGPU code.
  bool wasFound = false;
  /// Why it cannot be read, where the search knows that already.
  std::string trouble;
};

/// Each folder is replaced by the files below it, in the order of their paths. No file comes twice.
std::vector<Input> findInputs(const std::vector<std::string>& paths);

struct Unreadable {
  std::string reason;
};

struct Analysed {
  /// What the snapshot was made from.
  Request request;
  SnapshotRef snapshot;
};

/// Throws Unreadable.
Analysed analyseInput(const Input& input, const Invocation& invocation, Engine& engine);

} // namespace wavelens::cli
