#include "backend/preprocessor/served_files.h"

#include <llvm/Support/xxhash.h>

namespace wavelens {
namespace {

namespace fs = llvm::sys::fs;
using llvm::vfs::Status;

Status statusOf(const llvm::Twine& name, FileId file, std::size_t size) {
  return {name, fs::UniqueID(0, file), {}, 0, 0, size, fs::file_type::regular_file, fs::all_read};
}

class OpenFile : public llvm::vfs::File {
public:
  OpenFile(Status status, std::string_view text) : status_(std::move(status)), text_(text) {}

  llvm::ErrorOr<Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t /*size*/,
                                                               bool /*terminated*/,
                                                               bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }
  std::error_code close() override { return {}; }

private:
  Status status_;
  std::string_view text_;
};

} // namespace

ServedFiles::ServedFiles(Channel& channel, const std::string& checkedPath, std::string checkedText)
    : ProxyFileSystem(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()), channel_(channel) {
  files_.emplace_back(checkedPath, std::move(checkedText));
}

std::optional<FileId> ServedFiles::find(const std::string& path) {
  if (path == pathOf(CheckedFile))
    return CheckedFile;
  channel_.send(PreprocessorMessage::Read, path);
  const auto served = channel_.receive<ServedFile>();
  if (served.file == files_.size())
    files_.emplace_back(served.path, channel_.receive<std::string>());
  if (!served.refusal.empty())
    refusal_ = served.refusal;
  return served.file;
}

llvm::ErrorOr<Status> ServedFiles::status(const llvm::Twine& path) {
  if (const std::optional<FileId> file = find(path.str()))
    return statusOf(path, *file, files_[*file].second.size());
  return Status(path, fs::UniqueID(1, llvm::xxh3_64bits(path.str())), {}, 0, 0, 0,
                fs::file_type::directory_file, fs::all_read);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> ServedFiles::openFileForRead(const llvm::Twine& path) {
  const std::optional<FileId> file = find(path.str());
  if (!file)
    return std::errc::no_such_file_or_directory;
  const std::string& text = files_[*file].second;
  return std::unique_ptr<llvm::vfs::File>(
      std::make_unique<OpenFile>(statusOf(path, *file, text.size()), text));
}

} // namespace wavelens
