#include "unit/support/check.h"

#include <gtest/gtest.h>
#include <llvm/Support/Compiler.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemoryBuffer.h>

#include <unistd.h>

#include <csignal>
#include <thread>

namespace wavelens::testing {
namespace {

using Cause = Death::Cause;
constexpr std::chrono::seconds Ample{60};

Death deathOf(WorkerMain main, std::chrono::seconds time = Ample) {
  Worker worker(engine().workers(), main, 256, time, {});
  try {
    worker.channel().receive<int>();
  } catch (const ChannelClosed&) {
    return worker.death();
  }
  throw std::runtime_error("the worker answered");
}

TEST(Worker, CarriesValuesOfAnySize) {
  Worker worker(engine().workers(),
                [](Channel& channel) { channel.send(channel.receive<std::vector<std::string>>()); }, 256,
                Ample, {});
  const std::vector<std::string> sent{"", "short", std::string(3 << 20, 'x'), "after"};
  worker.channel().send(sent);
  EXPECT_EQ(worker.channel().receive<std::vector<std::string>>(), sent);
}

TEST(Worker, LeavesItsLastWords) {
  const Death death = deathOf([](Channel&) {
    workerProgress() = 7;
    llvm::report_fatal_error("no such luck");
  });
  EXPECT_EQ(death.cause, Cause::Crash);
  EXPECT_EQ(death.message, "no such luck");
  EXPECT_EQ(death.progress, 7U);
}

TEST(Worker, TellsAKillFromATimeOut) {
  EXPECT_EQ(deathOf([](Channel&) { raise(SIGKILL); }).cause, Cause::Killed);
  const WorkerMain spins = [](Channel&) {
    while (true)
      workerProgress() = 1;
  };
  EXPECT_EQ(deathOf(spins, std::chrono::seconds(1)).cause, Cause::OutOfTime);
}

TEST(Worker, IsNotChargedForTimeInWhichItDoesNotRun) {
  const WorkerMain dozes = [](Channel& channel) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1200));
    channel.send(7);
  };
  Worker worker(engine().workers(), dozes, 256, std::chrono::seconds(1), {});
  EXPECT_EQ(worker.channel().receive<int>(), 7);
}

TEST(Worker, IsHeldToItsMemory) {
  if (LLVM_ADDRESS_SANITIZER_BUILD + LLVM_THREAD_SANITIZER_BUILD > 0)
    GTEST_SKIP() << "a sanitizer needs the address space";
  EXPECT_EQ(deathOf([](Channel& channel) { channel.send(std::string(1 << 30, 'x')); }).cause,
            Cause::OutOfMemory);
  // LLVM takes this buffer from malloc, and its callers do not look whether they got it.
  const WorkerMain usesNull = [](Channel& channel) {
    channel.send(llvm::WritableMemoryBuffer::getNewUninitMemBuffer(1 << 30)->getBufferSize());
  };
  EXPECT_EQ(deathOf(usesNull).cause, Cause::OutOfMemory);
}

TEST(Worker, StopsWaitingWhenCancelled) {
  const Cancellation cancellation;
  Worker worker(engine().workers(), [](Channel&) { pause(); }, 256, Ample, cancellation);
  cancellation.cancel();
  EXPECT_THROW(worker.channel().receive<int>(), Cancelled);
}

} // namespace
} // namespace wavelens::testing
