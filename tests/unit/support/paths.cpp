#include "unit/support/paths.h"

#include "text/strings.h"

namespace wavelens::testing {

std::string projectPath(std::string_view relative) { return concat(WAVELENS_ROOT, '/', relative); }

std::string productBinary() { return WAVELENS_BINARY; }

std::string llvmTool(std::string_view name) { return concat(WAVELENS_LLVM_TOOLS, '/', name); }

} // namespace wavelens::testing
