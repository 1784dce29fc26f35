// Places in the source ride through the code generator as debug locations. No function gets a subprogram, so
// no debug information is made, and the code is what it would be without them.
#pragma once

#include "text/source_file.h"

namespace llvm {
class DILocation;
class DISubprogram;
class Module;
} // namespace llvm

namespace wavelens::codegen {

class PlaceTags {
public:
  explicit PlaceTags(llvm::Module& module);
  llvm::DILocation* tag(Range place) const;

private:
  llvm::DISubprogram* scope_;
};

/// For code that was inlined, the place of the call.
std::optional<Range> placeOf(const llvm::DILocation* tag);
std::optional<Range> placeOf(unsigned tagLine, unsigned tagColumn);
/// The first tag that LLVM printed in a message.
std::optional<Range> placeIn(std::string_view message);
/// A message without tags and addresses, which mean nothing to the user.
std::string withoutTags(std::string_view message);

} // namespace wavelens::codegen
