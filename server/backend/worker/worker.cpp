// The server's side of workers.
#include "backend/worker/order.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace wavelens {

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
  channel_ = Channel(socket_, cancellation);
}

Worker::~Worker() {
  close(lifeline_);
  close(socket_);
  if (lastWords_)
    munmap(lastWords_, sizeof(LastWords));
}

Death Worker::death() const {
  Death death;
  if (!lastWords_)
    return death;
  death.progress = lastWords_->progress;
  if (lastWords_->spoken) {
    death.cause = lastWords_->cause;
    death.time = lastWords_->time;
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
    start(/*mayFork=*/true);
}

void WorkerHost::start(bool mayFork) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    return;
  control_ = sockets[0];
  // A process that is just starting is as good a host as a new one, and saves running LLVM's constructors
  // again.
  process_ = mayFork && __libc_single_threaded != 0 ? ::fork() : -1;
  if (process_ == 0)
    serveWorkers(sockets[1]);
  if (process_ < 0)
    spawn(sockets[1]);
  close(sockets[1]);
}

void WorkerHost::spawn(int orders) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, orders, STDIN_FILENO);
  std::string name = "wavelens";
  std::string argument(HostArgument);
  const std::array<char*, 3> arguments{name.data(), argument.data(), nullptr};
  if (posix_spawn(&process_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ) != 0)
    process_ = -1;
  posix_spawn_file_actions_destroy(&actions);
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
  start(/*mayFork=*/false);
  sendmsg(control_, &message, MSG_NOSIGNAL);
}

} // namespace wavelens
