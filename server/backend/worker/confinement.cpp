// The worker's side: its limits, and its last words however it ends. The handlers call code that is not safe
// in a signal handler. That costs nothing here, since the process is lost anyway and an alarm ends a
// handler that hangs.
#include "backend/worker/order.h"

#include <llvm/Support/Compiler.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <new>
#include <span>

namespace wavelens {
namespace {

constexpr std::uintptr_t StackSize = 8 << 20;
constexpr bool Sanitized = LLVM_ADDRESS_SANITIZER_BUILD + LLVM_THREAD_SANITIZER_BUILD > 0;

LastWords outsideWorkers{};
LastWords* lastWords = &outsideWorkers;
std::uintptr_t stackTop = 0;

/// Writes into a fixed array and drops what does not fit, so that it works without memory.
class ArrayStream : public llvm::raw_ostream {
public:
  explicit ArrayStream(std::span<char> room) : raw_ostream(/*unbuffered=*/true), room_(room) {}

private:
  void write_impl(const char* data, std::size_t size) override {
    size = std::min(size, room_.size() - used_);
    std::memcpy(room_.data() + used_, data, size);
    used_ += size;
  }
  std::uint64_t current_pos() const override { return used_; }

  std::span<char> room_;
  std::size_t used_ = 0;
};

[[noreturn]] void die(Death::Cause cause, const char* message) {
  if (lastWords->spoken)
    _exit(1);
  constexpr unsigned SecondsToSpeak = 5;
  alarm(SecondsToSpeak);
  lastWords->cause = cause;
  lastWords->time = processorTime();
  lastWords->spoken = true;
  ArrayStream(lastWords->message) << message;

  std::array<const llvm::PrettyStackTraceEntry*, 16> entries{};
  std::size_t count = 0;
  for (const auto* entry = static_cast<const llvm::PrettyStackTraceEntry*>(llvm::SavePrettyStackState());
       entry && count < entries.size(); entry = entry->getNextEntry())
    entries[count++] = entry;
  ArrayStream trace(lastWords->trace);
  while (count > 0)
    entries[--count]->print(trace);
  _exit(1);
}

void onSignal(int number, siginfo_t* info, void* /*context*/) {
  if (number == SIGPROF)
    die(Death::Cause::OutOfTime, "");
  // Parts of LLVM go on with the null pointer of an allocation that failed.
  if (errno == ENOMEM)
    die(Death::Cause::OutOfMemory, "");
  const std::uintptr_t depth = stackTop - reinterpret_cast<std::uintptr_t>(info->si_addr);
  const bool overflow = number == SIGSEGV && depth > StackSize / 2 && depth < StackSize * 2;
  die(overflow ? Death::Cause::StackOverflow : Death::Cause::Crash, sigdescr_np(number));
}

void catchDeaths() {
  static std::array<char, 256 << 10> signalStack;
  const stack_t alternate{.ss_sp = signalStack.data(), .ss_size = signalStack.size()};
  sigaltstack(&alternate, nullptr);
  stackTop = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPROF})
    sigaction(number, &action, nullptr);
  for (const int number : {SIGCHLD, SIGTERM, SIGIO, SIGALRM})
    signal(number, SIG_DFL);
  llvm::install_fatal_error_handler(
      [](void*, const char* reason, bool) { die(Death::Cause::Crash, reason); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { die(Death::Cause::OutOfMemory, ""); });
  std::set_new_handler([] { die(Death::Cause::OutOfMemory, ""); });
}

void lowerLimit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

void applyLimits(const Order& order) {
  // A sanitizer reserves terabytes of address space.
  if (!Sanitized)
    lowerLimit(RLIMIT_DATA, std::min<rlim_t>(order.memoryMiB, RLIM_INFINITY >> 20) << 20);
  lowerLimit(RLIMIT_STACK, StackSize);
  lowerLimit(RLIMIT_CORE, 0);
  limitProcessorTime(order.seconds);
}

/// SIGIO ends the process when the server closes its end of the pipe, or dies.
void holdLifeline(int lifeline) {
  fcntl(lifeline, F_SETOWN, getpid());
  fcntl(lifeline, F_SETFL, O_ASYNC | O_NONBLOCK);
  char byte = 0;
  if (read(lifeline, &byte, 1) == 0)
    _exit(0);
}

} // namespace

volatile std::uint64_t& workerProgress() { return lastWords->progress; }

std::chrono::milliseconds processorTime() {
  return std::chrono::milliseconds(std::clock() / (CLOCKS_PER_SEC / 1000));
}

void limitProcessorTime(unsigned seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void becomeWorker(const Order& order, const OrderFiles& files) {
  prctl(PR_SET_NAME, "wavelens-worker");
  void* shared = mmap(nullptr, sizeof(LastWords), PROT_READ | PROT_WRITE, MAP_SHARED, files.lastWords, 0);
  if (shared != MAP_FAILED)
    lastWords = static_cast<LastWords*>(shared);
  catchDeaths();
  holdLifeline(files.lifeline);
  applyLimits(order);
  Channel channel(files.socket);
  try {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    reinterpret_cast<WorkerMain>(reinterpret_cast<std::intptr_t>(&serveWorkersIfAsked) +
                                 order.mainOffset)(channel);
  } catch (const ChannelClosed&) {
    _exit(1);
  } catch (const std::exception& error) {
    die(Death::Cause::Crash, error.what());
  }
  _exit(0);
}

} // namespace wavelens
