// The warm process. It has one thread and has never run a job, so forking it is safe and quick.
#include "backend/worker/order.h"

#include "target/gpu.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace wavelens {
namespace {

void reapWorkers(int /*signal*/) {
  const int saved = errno;
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  errno = saved;
}

/// False once the server has gone.
bool receive(Order& order, OrderFiles& files) {
  iovec body{&order, sizeof order};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof files)> control{};
  msghdr message{
      .msg_iov = &body, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  if (recvmsg(STDIN_FILENO, &message, 0) != sizeof order || !CMSG_FIRSTHDR(&message))
    return false;
  std::memcpy(&files, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof files);
  return true;
}

/// What LLVM prints, as for `.print`, must not reach the editor, and no worker may hold the server's files
/// open.
void keepOnlyOrders(int orders) {
  dup2(orders, STDIN_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  if (!getenv("WAVELENS_WORKER_STDERR"))
    dup2(STDOUT_FILENO, STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
}

} // namespace

void serveWorkers(int orders) {
  keepOnlyOrders(orders);
  prctl(PR_SET_NAME, "wavelens-host");
  // A group of its own lets it end all its workers at once, and keeps a terminal's signals for the server.
  const bool leadsGroup = setpgid(0, 0) == 0;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  struct sigaction reap{};
  reap.sa_handler = reapWorkers;
  reap.sa_flags = SA_RESTART;
  sigaction(SIGCHLD, &reap, nullptr);
  amdgpuTarget();

  const pid_t host = getpid();
  Order order;
  for (OrderFiles files; receive(order, files);) {
    if (fork() == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != host)
        _exit(0);
      close(STDIN_FILENO);
      becomeWorker(order, files);
    }
    for (const int file : {files.socket, files.lifeline, files.lastWords})
      close(file);
  }
  signal(SIGTERM, SIG_IGN);
  if (leadsGroup) {
    kill(0, SIGTERM);
    kill(0, SIGCONT);
  }
  while (wait(nullptr) > 0) {
  }
  _exit(0);
}

void serveWorkersIfAsked(int argc, char** argv) {
  if (argc == 2 && argv[1] == HostArgument)
    serveWorkers(STDIN_FILENO);
}

} // namespace wavelens
