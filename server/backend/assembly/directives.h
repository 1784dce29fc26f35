// Descriptors and metadata reach the streamer as packed bytes, which say neither the exact counts nor where
// they were written. So we look at these directives just before LLVM does, with its own lexer and expression
// parser, and leave it to LLVM to judge them.
#pragma once

#include <string_view>

namespace wavelens {

class Session;

/// `directive` is the token that has just been read. The lexer is left as it was.
void previewDirective(Session& session, std::string_view directive);

} // namespace wavelens
