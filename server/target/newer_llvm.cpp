#include "target/newer_llvm.h"

#include "target/gpu.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>

#include <cstring>
#include <optional>

namespace wavelens {

bool isFromNewerLlvm(std::string_view contents) {
  // Each keystroke that makes an error comes here, and memmem is several times as fast as StringRef's search.
  const auto after = [](llvm::StringRef text, llvm::StringRef part) -> std::optional<llvm::StringRef> {
    const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), part.data(), part.size()));
    return found ? std::optional(text.drop_front(found - text.data() + part.size())) : std::nullopt;
  };
  for (const llvm::StringRef producer :
       {"clang version ", "LLVM version ", "Linker: LLD ", "Linker: AMD LLD "})
    for (auto rest = after(contents, producer); rest; rest = after(*rest, producer))
      if (unsigned major = 0; !rest->consumeInteger(10, major) && major > LLVM_VERSION_MAJOR)
        return true;
  const std::initializer_list<llvm::StringRef> spellings = {
      "\"amdgpu9.",    "\"amdgpu1", ".cfi_llvm_register_pair", ".cfi_llvm_vector_", ".end_amdgpu_info",
      "instprefsize(", " f0x",      "denormal_fpenv(",         "DIOpArg("};
  return llvm::any_of(spellings,
                      [&](llvm::StringRef spelling) { return after(contents, spelling).has_value(); });
}

bool isNewerGpu(std::string_view cpu) {
  // All GPUs of the generations before these are known, and any further name is a slip.
  constexpr unsigned FirstOpen = 11, LastLikely = 15;
  llvm::StringRef rest = cpu;
  unsigned number = 0;
  if (Gpu::isKnown(cpu) || !rest.consume_front("gfx") || rest.consumeInteger(10, number))
    return false;
  const bool isGeneric = rest.ends_with("-generic");
  const unsigned major = isGeneric ? number : number / 100;
  // gfx1104 or gfx1210 would lie among those that are known.
  const bool continuesSeries = isGeneric || major > 12 || number % 100 > 50;
  return major >= FirstOpen && major <= LastLikely && continuesSeries && (isGeneric || rest.empty());
}

} // namespace wavelens
