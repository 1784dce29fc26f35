// The server's side of workers.
#include "backend/worker/order.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace wavelens {
namespace {

/// A worker stops itself when its time is up, and says where it was. This is for one that cannot.
constexpr std::chrono::seconds Grace{2};

} // namespace

Worker::Worker(WorkerHost& host, WorkerMain main, std::uint64_t memoryMiB, std::chrono::seconds time,
               const Cancellation& cancellation) {
  // If anything here fails the channel is closed, which the caller meets as a worker that was killed.
  std::array<int, 2> sockets{-1, -1};
  std::array<int, 2> pipe{-1, -1};
  const int memory = memfd_create("last-words", MFD_CLOEXEC);
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 &&
      pipe2(pipe.data(), O_CLOEXEC) == 0 && ftruncate(memory, sizeof(LastWords)) == 0) {
    void* shared = mmap(nullptr, sizeof(LastWords), PROT_READ, MAP_SHARED, memory, 0);
    lastWords_ = shared == MAP_FAILED ? nullptr : static_cast<LastWords*>(shared);
    const Order order{reinterpret_cast<std::intptr_t>(main) -
                          reinterpret_cast<std::intptr_t>(&serveWorkersIfAsked),
                      memoryMiB, static_cast<unsigned>(std::min<std::int64_t>(time.count(), INT32_MAX))};
    host.fork(order, {sockets[1], pipe[0], memory});
  }
  for (const int theirs : {sockets[1], pipe[0], memory})
    close(theirs);
  socket_ = sockets[0];
  lifeline_ = pipe[1];
  channel_ = Channel(socket_);
  channel_.limit(Channel::Clock::now() + std::min<std::chrono::seconds>(time, std::chrono::years(1)) + Grace,
                 cancellation);
}

Worker::~Worker() {
  close(lifeline_);
  close(socket_);
  if (lastWords_)
    munmap(lastWords_, sizeof(LastWords));
}

Death Worker::death(const ChannelClosed& closed) const {
  Death death{closed.timedOut ? Death::Cause::OutOfTime : Death::Cause::Killed};
  if (!lastWords_)
    return death;
  death.progress = lastWords_->progress;
  if (lastWords_->spoken) {
    death.cause = lastWords_->cause;
    death.message.assign(lastWords_->message.data(),
                         strnlen(lastWords_->message.data(), lastWords_->message.size()));
    death.trace.assign(lastWords_->trace.data(), strnlen(lastWords_->trace.data(), lastWords_->trace.size()));
  }
  return death;
}

WorkerHost::~WorkerHost() { stop(); }

void WorkerHost::warmUp() {
  const std::scoped_lock lock(mutex_);
  if (process_ < 0)
    start();
}

void WorkerHost::start() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    return;
  // Orders come on its standard input. What LLVM prints, as for `.print`, must not reach the editor.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  if (!getenv("WAVELENS_WORKER_STDERR"))
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  std::string name = "wavelens";
  std::string argument(HostArgument);
  const std::array<char*, 3> arguments{name.data(), argument.data(), nullptr};
  if (posix_spawn(&process_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ) != 0)
    process_ = -1;
  posix_spawn_file_actions_destroy(&actions);
  close(sockets[1]);
  control_ = sockets[0];
}

void WorkerHost::stop() {
  if (control_ >= 0)
    close(control_);
  if (process_ >= 0) {
    kill(process_, SIGCONT);
    waitpid(process_, nullptr, 0);
  }
  control_ = process_ = -1;
}

void WorkerHost::fork(const Order& order, const OrderFiles& files) {
  Order copy = order;
  iovec body{&copy, sizeof copy};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof files)> control{};
  msghdr message{
      .msg_iov = &body, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  *header = {.cmsg_len = CMSG_LEN(sizeof files), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &files, sizeof files);

  const std::scoped_lock lock(mutex_);
  if (sendmsg(control_, &message, MSG_NOSIGNAL) >= 0)
    return;
  stop();
  start();
  sendmsg(control_, &message, MSG_NOSIGNAL);
}

} // namespace wavelens
