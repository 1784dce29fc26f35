// Tells whether a file on disk has changed, for editors that do not watch it.
#pragma once

#include <cstdint>
#include <string>

#include <sys/stat.h>

namespace wavelens::lsp {

/// All zero for a file that is not there.
struct FileStamp {
  static FileStamp of(const std::string& path) {
    struct stat status{};
    stat(path.c_str(), &status);
    return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_size, status.st_ino};
  }

  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;
  std::int64_t size = 0;
  std::uint64_t inode = 0;

  bool operator==(const FileStamp&) const = default;
};

} // namespace wavelens::lsp
