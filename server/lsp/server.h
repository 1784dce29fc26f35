// `wavelens lsp`.
#pragma once

namespace wavelens::lsp {

/// Serves an editor on standard input and output, until it says `exit` or goes away.
[[noreturn]] void serveAndExit();

} // namespace wavelens::lsp
