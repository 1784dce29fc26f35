// From an input to its snapshot.
#pragma once

#include "cli/command_line.h"
#include "cli/input.h"
#include "engine/engine.h"

namespace wavelens::cli {

struct Unreadable {
  std::string reason;
};

struct Analysed {
  /// What the snapshot was made from.
  Request request;
  /// Null if the input is passed over: it was found and is not AMDGPU code, or `--function` picks nothing in
  /// it.
  SnapshotRef snapshot;
};

/// Gets the size of a code object's machine code before the work on it starts, and may hold that back.
using BeforeCode = std::function<void(std::uint64_t bytes)>;

/// Throws Unreadable.
Analysed analyseInput(const Input& input, const Invocation& invocation, Engine& engine,
                      const BeforeCode& beforeCode = {});

/// The functions of a binary input, without reading their code. Throws Unreadable.
std::vector<std::string> symbolsOf(const Input& input, const Invocation& invocation, Engine& engine);

} // namespace wavelens::cli
