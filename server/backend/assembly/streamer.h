// LLVM's own ELF streamer, which also tells the session what it is given. The object is really laid out and
// written, so that every error of `llvm-mc -filetype=obj` is found.
#pragma once

#include <memory>

namespace llvm {
class MCContext;
class MCStreamer;
} // namespace llvm

namespace wavelens {

class Session;

std::unique_ptr<llvm::MCStreamer> makeRecordingStreamer(Session& session, llvm::MCContext& context);

} // namespace wavelens
