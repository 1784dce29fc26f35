// Reads the YAML of HSA and PAL metadata into settings that keep their places, and finds the line that is to
// blame where LLVM says only that the whole block is invalid.
#pragma once

#include "backend/assembly/expansions.h"

namespace wavelens {

struct MetadataFault {
  Site site;
  std::string message;
};

struct Metadata {
  /// As far as it could be read.
  Setting root;
  std::optional<MetadataFault> syntaxError;
};

/// `block` is the text between the two directives, in one of the assembler's buffers.
Metadata readMetadata(std::string_view block, SourceMap& sources);

/// Why LLVM's verifier rejects well-formed HSA metadata.
std::optional<MetadataFault> findHsaFault(const Setting& root, Site block);

} // namespace wavelens
