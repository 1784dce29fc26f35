// A job on a binary file: one question and one answer, with no statement to leave out and try again without.
#pragma once

#include "backend/worker/worker.h"
#include "target/options.h"
#include "text/strings.h"

namespace wavelens {

/// `what` is as in "this code object".
inline std::string explainDeath(const Death& death, const Limits& limits, std::string_view what) {
  switch (death.cause) {
  case Death::Cause::OutOfMemory:
    return concat("reading ", what, " passed the memory limit of ", limits.memoryMiB, " MiB");
  case Death::Cause::OutOfTime:
    return concat("reading ", what, " passed the time limit");
  case Death::Cause::Killed:
    return "the process that runs LLVM was killed, again and again";
  default:
    return concat("LLVM crashed on ", what, ", which may be damaged: ", trimmed(death.message));
  }
}

/// `ask` sends the question. If the worker dies, the answer has only its `error`.
template <typename Answer>
Answer readInWorker(WorkerHost& workers, WorkerMain main, const Limits& limits, std::chrono::seconds time,
                    const Cancellation& cancellation, std::string_view what, const auto& ask) {
  /// How often a job is tried whose worker something else kills.
  constexpr int MostKills = 4;
  for (int kills = 1;; ++kills) {
    Worker worker(workers, main, limits.memoryMiB, time, cancellation);
    try {
      ask(worker.channel());
      return worker.channel().receive<Answer>();
    } catch (const ChannelClosed&) {
      const Death death = worker.death();
      if (death.cause != Death::Cause::Killed || kills == MostKills)
        return {.error = explainDeath(death, limits, what)};
    }
  }
}

} // namespace wavelens
