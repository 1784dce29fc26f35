// What one result is about: a file, one code object in a file, or a file as one of its RUN lines reads it.
#pragma once

#include "backend/container/member.h"
#include "target/sources_in_file.h"

namespace wavelens::cli {

struct Input {
  /// The file, as the user spelt it, or "-".
  std::string path;
  /// A folder's search found it, so it is passed over unless it turns out to be AMDGPU code.
  bool wasFound = false;
  /// Why it cannot be read, where that is known already.
  std::string trouble;
  /// Set for all that is binary, a lone code object included.
  std::optional<container::Member> member;
  /// Set where `--all-run-lines` gives the file several results.
  std::optional<RunLine> runLine;
  /// Standard input, which can be read only once.
  SourceRef bytes;

  std::string fileName() const { return path == "-" ? "<stdin>" : path; }
  /// Empty for a whole file.
  std::string memberName() const { return member ? member->name() : ""; }
  /// "lib.so(gfx942#3)" for a member. The command line takes it as a path.
  std::string name() const {
    return memberName().empty() ? fileName() : fileName() + '(' + memberName() + ')';
  }
};

} // namespace wavelens::cli
