#include "cli/replace_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>

namespace wavelens::cli {
namespace {

std::atomic<int> deferredSignal = 0;

bool writeAll(int file, std::string_view text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count = pwrite(file, text.data() + done, text.size() - done, static_cast<off_t>(done));
    if (count < 0)
      return false;
    done += count;
  }
  return ftruncate(file, static_cast<off_t>(text.size())) == 0 && fsync(file) == 0;
}

std::string attributeNamesOf(int file) {
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(flistxattr(file, names.data(), names.size()), 0));
  return names;
}

/// Access control lists are among them, and a new file may have inherited one.
bool copyAttributes(int from, int to) {
  const std::string names = attributeNamesOf(from);
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const char* name = names.c_str(); *name != '\0'; name += std::strlen(name) + 1) {
    const ssize_t size = fgetxattr(from, name, value.data(), value.size());
    if (size < 0 || fsetxattr(to, name, value.data(), size, 0) != 0)
      return false;
  }
  return attributeNamesOf(to).size() == names.size();
}

/// In one step, which not even a crash can cut short. False if the new file cannot be made just like the old.
bool swapForCopy(const std::filesystem::path& path, int file, std::string_view text) {
  struct stat status{};
  if (fstat(file, &status) != 0 || status.st_nlink > 1)
    return false;
  std::string temporary = path.parent_path() / ".wavelens-XXXXXX";
  const int copy = mkstemp(temporary.data());
  if (copy < 0)
    return false;
  const bool isSwapped = writeAll(copy, text) && fchown(copy, status.st_uid, status.st_gid) == 0 &&
                         fchmod(copy, status.st_mode & ALLPERMS) == 0 && copyAttributes(file, copy) &&
                         std::rename(temporary.c_str(), path.c_str()) == 0;
  close(copy);
  if (!isSwapped)
    unlink(temporary.c_str());
  return isSwapped;
}

} // namespace

std::error_code replaceFile(const std::string& path, std::string_view before, std::string_view after) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  if (error)
    return error;
  const int file = open(real.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0)
    return {errno, std::generic_category()};
  if (!swapForCopy(real, file, after) && !writeAll(file, after)) {
    error = {errno, std::generic_category()};
    writeAll(file, before);
  }
  close(file);
  return error;
}

// Blocking them in this thread would not do, since any other thread may take a signal.
DeferredSignals::DeferredSignals() {
  struct sigaction defer{};
  defer.sa_handler = [](int number) { deferredSignal = number; };
  defer.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < Numbers.size(); ++i)
    sigaction(Numbers[i], &defer, &earlier_[i]);
}

DeferredSignals::~DeferredSignals() {
  for (std::size_t i = 0; i < Numbers.size(); ++i)
    sigaction(Numbers[i], &earlier_[i], nullptr);
  // A file that grows past its limit has failed to be written, which is reported as any other failure is.
  if (const int number = deferredSignal.exchange(0); number != 0 && number != SIGXFSZ)
    raise(number);
}

} // namespace wavelens::cli
