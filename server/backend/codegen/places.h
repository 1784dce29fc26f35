// Places in the source ride through the code generator as debug locations, which we call tags. The file's own
// debug information stays beside them, because its variables change what LLVM generates. None is written out.
#pragma once

#include "text/source_file.h"

namespace llvm {
class DILocation;
class DISubprogram;
class Function;
class Module;
} // namespace llvm

namespace wavelens::codegen {

class PlaceTags {
public:
  explicit PlaceTags(llvm::Module& module);
  /// For an instruction of `function`, in the lexical scope of its `own` debug location.
  llvm::DILocation* tag(Range place, const llvm::Function& function,
                        const llvm::DILocation* own = nullptr) const;

private:
  /// For functions without debug information.
  llvm::DISubprogram* scope_;
};

/// Keeps the debug information that llc would, and stops the assembly printer from writing it.
void muteDebugInfo(llvm::Module& module);

/// For code that was inlined, the place of the call.
std::optional<Range> placeOf(const llvm::DILocation* tag);
std::optional<Range> placeOf(std::string_view file, unsigned line, unsigned column);
/// The first tag that LLVM printed in a message.
std::optional<Range> placeIn(std::string_view message);
/// A message without tags and addresses, which mean nothing to the user.
std::string withoutTags(std::string_view message);

} // namespace wavelens::codegen
