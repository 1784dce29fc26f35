// LLVM aborts, crashes, loops and keeps options in globals, so each job gets a process of its own, forked
// from a warm one that has done nothing but start up.
#pragma once

#include "backend/worker/channel.h"

#include <chrono>
#include <mutex>
#include <string_view>

namespace wavelens {

/// Runs in the worker, which exits when it returns.
using WorkerMain = void (*)(Channel&);

/// Every main() calls this first. In the process that workers are forked from, it never returns.
void serveWorkersIfAsked(int argc, char** argv);

/// Why a worker stopped answering, and what it had last said that it was doing.
struct Death {
  enum class Cause : std::uint8_t {
    Crash,
    StackOverflow,
    OutOfMemory,
    OutOfTime,
    /// By a signal from outside, so the job itself may be sound and is worth another try.
    Killed,
  };

  Cause cause = Cause::Killed;
  /// LLVM's words for a fatal error, or the signal's name.
  std::string message;
  /// LLVM's stack of what it was doing, outermost first: "Running pass 'X' on function '@f'".
  std::string trace;
  /// The last value that the worker stored in workerProgress().
  std::uint64_t progress = 0;
  /// Its processorTime() at the end.
  std::chrono::milliseconds time{};
};

/// How long this process has been running on a core. Time limits count only that, so that a busy machine or a
/// stopped process passes none.
std::chrono::milliseconds processorTime();
/// In a worker: it dies of `OutOfTime` after so much more processor time. 0 lifts the limit.
void limitProcessorTime(unsigned seconds);

/// In a worker: a word that the server can still read after the worker's death.
volatile std::uint64_t& workerProgress();

class WorkerHost;
struct LastWords;
struct Order;
struct OrderFiles;

/// The server's end of one job. Destroying it kills the process.
class Worker {
public:
  Worker(WorkerHost& host, WorkerMain main, std::uint64_t memoryMiB, std::chrono::seconds time,
         const Cancellation& cancellation);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  Channel& channel() { return channel_; }
  /// After the channel has thrown.
  Death death() const;

private:
  int socket_ = -1;
  int lifeline_ = -1;
  LastWords* lastWords_ = nullptr;
  Channel channel_{-1};
};

/// The warm process. It starts on first use and again if it dies; it and its workers never outlive us.
/// Any thread may use it.
class WorkerHost {
public:
  WorkerHost() = default;
  ~WorkerHost();
  WorkerHost(const WorkerHost&) = delete;
  WorkerHost& operator=(const WorkerHost&) = delete;

  /// Starts it ahead of the first job. Call this before the process has done much else.
  void warmUp();

private:
  friend class Worker;
  void fork(const Order& order, const OrderFiles& files);
  void start(bool mayFork);
  void spawn(int orders);
  void stop();

  std::mutex mutex_;
  int control_ = -1;
  int process_ = -1;
};

} // namespace wavelens
