#include "unit/support/check.h"

#include <gtest/gtest.h>
#include <llvm/Support/Compiler.h>
#include <llvm/Support/ErrorHandling.h>

#include <unistd.h>

#include <csignal>

namespace wavelens::testing {
namespace {

using Cause = Death::Cause;
constexpr std::chrono::seconds Ample{60};

Death deathOf(WorkerMain main, std::chrono::seconds time = Ample) {
  Worker worker(engine().workers(), main, 256, time, {});
  try {
    worker.channel().receive<int>();
  } catch (const ChannelClosed& closed) {
    return worker.death(closed);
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
  EXPECT_EQ(deathOf([](Channel&) { pause(); }, std::chrono::seconds(1)).cause, Cause::OutOfTime);
}

TEST(Worker, IsHeldToItsMemory) {
  if (LLVM_ADDRESS_SANITIZER_BUILD + LLVM_THREAD_SANITIZER_BUILD > 0)
    GTEST_SKIP() << "a sanitizer needs the address space";
  EXPECT_EQ(deathOf([](Channel& channel) { channel.send(std::string(1 << 30, 'x')); }).cause,
            Cause::OutOfMemory);
}

TEST(Worker, StopsWaitingWhenCancelled) {
  const Cancellation cancellation;
  Worker worker(engine().workers(), [](Channel&) { pause(); }, 256, Ample, cancellation);
  cancellation.cancel();
  EXPECT_THROW(worker.channel().receive<int>(), Cancelled);
}

} // namespace
} // namespace wavelens::testing
