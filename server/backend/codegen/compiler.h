// The server's end of a compiling worker. It starts another when one dies, and goes on without the function
// that was the cause.
#pragma once

#include "backend/backend.h"
#include "backend/codegen/messages.h"
#include "backend/worker/worker.h"

namespace wavelens::codegen {

class Compiler {
public:
  explicit Compiler(const Job& job);

  /// Call it first.
  const Outline& read();
  /// One for another thread, which has the same file and the same time left.
  Compiler sibling() const;
  /// What went wrong is among the diagnostics, and `gaveUpOn` is never set.
  Generated generate(Task task);

private:
  struct Failure {
    Diagnostic diagnostic;
    /// An IR name, or empty.
    std::string function;
  };
  struct Attempt {
    Generated generated;
    std::optional<Failure> failure;
  };

  Outline start();
  /// After the channel has thrown.
  Death buryWorker();
  Attempt attempt(const Task& task);
  std::optional<FunctionIndex> culpritOf(const Failure& failure, const Task& task);
  Failure failureOf(const Death& death) const;
  void limitTime(std::chrono::seconds limit);
  std::chrono::seconds timeLeft() const;

  const Job& job_;
  /// The processor time for one attempt, and what is left for all together.
  std::chrono::seconds timeLimit_;
  std::chrono::milliseconds timeForAll_;
  std::vector<Offset> skipped_;
  std::shared_ptr<const Outline> outline_;
  std::unique_ptr<Worker> worker_;
};

} // namespace wavelens::codegen
