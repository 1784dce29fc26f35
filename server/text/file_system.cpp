#include "text/file_system.h"

#include "text/strings.h"

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace wavelens {

namespace fs = std::filesystem;

ReadResult FileSystem::read(const std::string& path, std::uint64_t maxBytes) const {
  using enum ReadResult::Failure;
  if (const auto buffer = buffers_.find(path); buffer != buffers_.end())
    return {buffer->second};
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error)
    return {nullptr, status.type() == fs::file_type::not_found ? Missing : Unreadable, error.message()};
  if (!fs::is_regular_file(status))
    return {nullptr, NotRegular, "not a regular file"};
  const std::uint64_t size = fs::file_size(path, error);
  if (!error && size > maxBytes)
    return {nullptr, TooLarge, concat("larger than the limit of ", maxBytes >> 20, " MiB")};
  std::ifstream stream(path, std::ios::binary);
  std::string text(error ? 0 : size, '\0');
  if (!stream || stream.read(text.data(), static_cast<std::streamsize>(text.size())).bad())
    return {nullptr, Unreadable, std::generic_category().message(errno)};
  text.resize(stream.gcount());
  return fileOfBytes(path, std::move(text));
}

ReadResult fileOfBytes(const std::string& path, std::string bytes) {
  if (startsWithAny(bytes, {"\xFF\xFE", "\xFE\xFF"}))
    return {nullptr, ReadResult::Failure::Unreadable,
            "it is saved as UTF-16, which LLVM does not read; save it as UTF-8"};
  const bool marked = bytes.starts_with(ByteOrderMark);
  if (marked)
    bytes.erase(0, ByteOrderMark.size());
  return {std::make_shared<SourceFile>(path, std::move(bytes)), ReadResult::Failure::None, {}, marked};
}

std::string normalPath(std::string_view path, std::string_view relativeTo) {
  std::error_code error;
  fs::path result;
  for (const fs::path& name : fs::absolute(fs::path(relativeTo) / path, error)) {
    if (name == ".." && fs::is_symlink(result, error))
      result = fs::weakly_canonical(result, error);
    if (name != ".")
      result = name == ".." ? result.parent_path() : result / name;
  }
  return result.string();
}

std::string folderOf(std::string_view path) {
  return path.starts_with('/') ? fs::path(path).parent_path().string() : "";
}

std::string_view fileNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

} // namespace wavelens
