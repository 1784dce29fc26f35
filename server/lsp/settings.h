// The editor's `wavelens` settings, as docs/configuration.md lists them.
#pragma once

#include "target/options.h"

namespace llvm::json {
class Object;
} // namespace llvm::json

namespace wavelens::lsp {

struct Settings {
  struct InlayHints {
    bool registers = true;
    bool kernelArguments = true;
    bool declaredSizes = true;
    bool liveRegisters = false;
    bool memoryCosts = true;
    bool stalls = false;

    bool operator==(const InlayHints&) const = default;
  };

  bool checkWhileTyping = true;
  /// The last source of a file's options.
  Options fallback;
  Limits limits;
  InlayHints inlayHints;
  bool codeLens = true;
  bool loopLens = true;

  bool operator==(const Settings&) const = default;
};

/// What is absent keeps its default, and so does what is wrong, with a line in `complaints`. Relative include
/// folders start from each of `workspaceFolders`.
Settings readSettings(const llvm::json::Object& section, const std::vector<std::string>& workspaceFolders,
                      std::vector<std::string>& complaints);

/// `section`, with the settings of `base` wherever it states none.
llvm::json::Object laidOver(llvm::json::Object base, const llvm::json::Object& section);

} // namespace wavelens::lsp
