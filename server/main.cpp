// One binary is the linter, the language server and the process that LLVM's workers are forked from.
#include "backend/worker/worker.h"
#include "cli/command_line.h"
#include "cli/run.h"
#include "lsp/server.h"

int main(int argc, char** argv) {
  using namespace wavelens;
  serveWorkersIfAsked(argc, argv);
  const std::variant<cli::Invocation, cli::ExitStatus> parsed =
      cli::parseCommandLine({argv + 1, argv + argc});
  if (const auto* status = std::get_if<cli::ExitStatus>(&parsed))
    return static_cast<int>(*status);
  const auto& invocation = std::get<cli::Invocation>(parsed);
  if (invocation.command == cli::Command::Lsp)
    lsp::serveAndExit();
  cli::runAndExit(invocation);
}
