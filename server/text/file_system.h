// Where texts come from: the disk, with an editor's unsaved buffers laid over it.
#pragma once

#include "text/source_file.h"

#include <map>

namespace wavelens {

constexpr std::string_view ByteOrderMark = "\xEF\xBB\xBF";

struct ReadResult {
  enum class Failure { None, Missing, NotRegular, TooLarge, Unreadable };

  SourceRef file;
  Failure failure = Failure::None;
  /// Why there is no file, such as "not a regular file".
  std::string reason;
  /// The file on disk starts with a UTF-8 byte-order mark, which is not part of `file`.
  bool byteOrderMark = false;
};

/// A value: copy it to hold the open buffers of one moment.
class FileSystem {
public:
  void open(const SourceRef& buffer) { buffers_[buffer->path()] = buffer; }
  void close(const std::string& path) { buffers_.erase(path); }

  /// Never blocks on a pipe or a device.
  ReadResult read(const std::string& path, std::uint64_t maxBytes) const;

private:
  std::map<std::string, SourceRef> buffers_;
};

/// What reading a file with these bytes gives.
ReadResult fileOfBytes(const std::string& path, std::string bytes);

/// Absolute, without `.` and `..`: the form in which paths are compared. As for the system, `link/..` is the
/// folder above the link's target. Other links stay, since editors know files by those names.
std::string normalPath(std::string_view path, std::string_view relativeTo = {});
/// Empty for a text that is not on disk.
std::string folderOf(std::string_view path);
std::string_view fileNameOf(std::string_view path);

} // namespace wavelens
