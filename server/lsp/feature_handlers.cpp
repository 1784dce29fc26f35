// Registers the handlers of the editor features.
#include "lsp/session.h"

namespace wavelens::lsp {

void registerFeatures(Session& /*session*/) {}

} // namespace wavelens::lsp
