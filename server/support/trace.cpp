#include "support/trace.h"

#include <llvm/Support/TimeProfiler.h>

namespace wavelens::trace {
namespace {

/// Shorter spans count only towards the totals.
constexpr unsigned ShortestMicroseconds = 100;
std::string tracePath;

} // namespace

void start(std::string path) { tracePath = std::move(path); }

std::string finish() {
  if (tracePath.empty())
    return {};
  llvm::timeTraceProfilerInitialize(ShortestMicroseconds, "wavelens");
  return llvm::toString(llvm::timeTraceProfilerWrite(tracePath, tracePath));
}

Span::Span(std::string_view name, std::string_view detail) {
  if (tracePath.empty())
    return;
  isThreadsFirst_ = !llvm::timeTraceProfilerEnabled();
  if (isThreadsFirst_)
    llvm::timeTraceProfilerInitialize(ShortestMicroseconds, "wavelens");
  llvm::timeTraceProfilerBegin(name, detail);
}

Span::~Span() {
  llvm::timeTraceProfilerEnd();
  if (isThreadsFirst_)
    llvm::timeTraceProfilerFinishThread();
}

} // namespace wavelens::trace
