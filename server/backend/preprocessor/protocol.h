// What the server and a preprocessing worker say to each other.
#pragma once

#include "backend/translation.h"
#include "backend/worker/channel.h"
#include "program/preprocessing.h"
#include "target/options.h"
#include "target/target.h"

namespace wavelens {

/// The server sends this, then the text.
struct PreprocessorOrder {
  std::string path;
  Target target;
  std::vector<std::string> includeDirs;
  std::map<std::string, std::string> defines;
  Limits limits;
};

enum class PreprocessorMessage : std::uint8_t {
  /// Then a path. The server answers with a ServedFile, and with its text if it is new.
  Read,
  /// Then a Preprocessed. It is the last message.
  Finished,
};

struct ServedFile {
  std::optional<FileId> file;
  std::string path;
  /// Why a file that exists was not read.
  std::string refusal;
};

struct Preprocessed {
  Translation output;
  Preprocessing facts;
  /// On the text as it is written.
  std::vector<Diagnostic> diagnostics;
  /// Where in the output an include was missing or a limit was met, after which errors may be of our making.
  std::optional<Offset> firstGap;
  /// Errors that might not arise for another GPU, such as those of `#error`.
  std::uint64_t misfits = 0;
};

/// The worker's progress is the offset in the checked file that it has reached.
void runPreprocessor(Channel& channel);

} // namespace wavelens
