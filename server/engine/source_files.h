// The source files that debug information names. Their paths are the checked file's word, so they may lead to
// anything, and what we print may end up in a public log. Hence:
//
// - only a regular file is read whose real name, behind any links, is that of source code;
// - its text goes into a diagnostic only if it has the checksum that the debug information states, which
//   shows that whoever wrote that knew the text already.
#pragma once

#include "program/program.h"
#include "text/file_system.h"

namespace wavelens {

struct FoundSource {
  enum class State : std::uint8_t {
    /// It is not here, or is not read.
    Absent,
    /// It has another checksum, so its lines may have moved.
    Changed,
    /// No checksum is stated.
    Unverified,
    Verified,
  };

  /// Absolute. Where it was found, else where it is said to be.
  std::string path;
  State state = State::Absent;
  SourceRef file;
};

/// Where a file of the program's SourceLines is said to be, as an absolute path.
std::string statedPathOf(const Program& program, std::uint32_t file);

/// Reads each file once. For one thread.
class SourceFiles {
public:
  SourceFiles(const Program& program, const FileSystem& files) : program_(program), files_(files) {}

  const FoundSource& find(std::uint32_t file);
  /// With the line's text if the file is verified, and then with its column in characters.
  SourceLocation locate(const SourcePlace& place);

private:
  FoundSource search(std::uint32_t file) const;
  FoundSource read(const std::string& path, const NamedSource& named) const;

  const Program& program_;
  const FileSystem& files_;
  std::map<std::uint32_t, FoundSource> found_;
};

/// Gives lines to the places that are known only by their offset, or drops them.
void resolveSourceOffsets(Program& program, const FileSystem& files);

} // namespace wavelens
