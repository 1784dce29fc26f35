// The only files that Clang sees: those that the server reads for it, since it has the unsaved buffers and
// the limits.
#pragma once

#include "backend/preprocessor/protocol.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <deque>

namespace wavelens {

class ServedFiles : public llvm::vfs::ProxyFileSystem {
public:
  ServedFiles(Channel& channel, const std::string& checkedPath, std::string checkedText);

  /// Whatever is not a file is said to be a folder, in which Clang may go on to look. A file's unique id
  /// holds its FileId.
  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

  const std::string& pathOf(FileId file) const { return files_[file].first; }
  /// Why the last file that exists was not read; empty once it is taken.
  std::string takeRefusal() { return std::exchange(refusal_, {}); }

private:
  std::optional<FileId> find(const std::string& path);

  Channel& channel_;
  /// The path and the text of each.
  std::deque<std::pair<std::string, std::string>> files_;
  std::string refusal_;
};

} // namespace wavelens
