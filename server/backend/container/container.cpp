#include "backend/container/container.h"

#include "backend/container/bundles.h"
#include "backend/container/layers.h"
#include "backend/container/text_bundle.h"
#include "backend/worker/binary_job.h"
#include "support/trace.h"

#include <llvm/BinaryFormat/Magic.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace wavelens::container {
namespace {

/// After so many workers have died on one file, it is given up.
constexpr int MostDeaths = 16;

class OpenFile {
public:
  OpenFile(const std::string& path, const SourceRef& bytes)
      : descriptor_(bytes ? memfd_create("input", MFD_CLOEXEC)
                          : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0 || (bytes && write(descriptor_, bytes->text().data(), bytes->text().size()) < 0))
      error_ = std::generic_category().message(errno);
  }
  ~OpenFile() { close(descriptor_); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  int descriptor() const { return descriptor_; }
  const std::string& error() const { return error_; }
  std::uint64_t size() const { return std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0); }

private:
  int descriptor_;
  std::string error_;
};

/// What is mapped only for reading does not count towards the worker's limit on memory.
std::string_view mapFile(Channel& channel) {
  const int file = channel.receiveFile();
  const auto size = channel.receive<std::uint64_t>();
  const void* data = size == 0 ? "" : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (data == MAP_FAILED)
    throw std::system_error(errno, std::generic_category());
  return {static_cast<const char*>(data), size};
}

void finderMain(Channel& channel) {
  const std::string_view file = mapFile(channel);
  const auto mostBytes = channel.receive<std::uint64_t>();
  Finder finder(mostBytes, channel.receive<Crashes>());
  findMembers(file, finder);
  channel.send(finder.members());
}

void readerMain(Channel& channel) {
  const std::string_view file = mapFile(channel);
  try {
    channel.send(readMember(file, channel.receive<Member>()));
  } catch (const Damaged& damaged) {
    channel.send(Contents{.error = damaged.reason});
  }
}

/// Enough to unpack all of the file.
std::chrono::seconds timeFor(std::uint64_t bytes, const Limits& limits) {
  return std::chrono::seconds(limits.assemblySeconds + (bytes >> 20));
}

} // namespace

std::string headOf(const std::string& path) {
  constexpr std::streamsize HeadBytes = 64;
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    return {};
  std::string head(HeadBytes, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), HeadBytes).gcount());
  return head;
}

bool isContainer(std::string_view head) {
  const llvm::file_magic magic = llvm::identify_magic(head);
  return head.starts_with("\177ELF") || startsWithWrapper(head) || magic == llvm::file_magic::archive ||
         magic == llvm::file_magic::bitcode || languageOfTextBundle(head);
}

std::vector<Member> Reader::members() const {
  const trace::Span span("find members");
  const OpenFile file(path_, bytes_);
  if (!file.error().empty())
    return {{.error = file.error()}};
  Crashes crashes;
  for (int deaths = 1;; ++deaths) {
    Worker worker(workers_, finderMain, limits_.memoryMiB, timeFor(file.size(), limits_), cancellation_);
    try {
      worker.channel().sendFile(file.descriptor());
      worker.channel().send(file.size(), limits_.fileBytes(), crashes);
      return worker.channel().receive<std::vector<Member>>();
    } catch (const ChannelClosed&) {
      const Death death = worker.death();
      if (deaths == MostDeaths || death.cause == Death::Cause::OutOfTime)
        return {{.error = explainDeath(death, limits_, "this file")}};
      if (death.cause != Death::Cause::Killed)
        crashes[death.progress] = explainDeath(death, limits_, "this part");
    }
  }
}

Contents Reader::read(const Member& member) const {
  const trace::Span span("read member");
  if (!member.error.empty())
    return {.error = member.error};
  if (member.size > limits_.fileBytes())
    return {.error = concat("it is larger than the limit of ", limits_.fileMiB,
                            " MiB; raise it with --max-file-mib")};
  const OpenFile file(path_, bytes_);
  if (!file.error().empty())
    return {.error = file.error()};
  return readInWorker<Contents>(workers_, readerMain, limits_, timeFor(file.size() + member.size, limits_),
                                cancellation_, "this code", [&](Channel& channel) {
                                  channel.sendFile(file.descriptor());
                                  channel.send(file.size(), member);
                                });
}

} // namespace wavelens::container
