// Any bytes as .wavelens.json, as the JSON in Triton's cache and as the editor's settings.
#include "target/configuration.h"
#include "fuzzing.h"
#include "lsp/framing.h"
#include "lsp/settings.h"
#include "target/gpu.h"
#include "text/strings.h"

void wavelens::testing::fuzz(std::string_view input) {
  const lsp::Message message =
      lsp::parseMessage(concat(R"({"jsonrpc":"2.0","method":"","params":)", input, '}'));
  std::vector<std::string> complaints;
  const lsp::Settings settings = lsp::readSettings(message.params, {"/a", "/b"}, complaints);
  require(settings.limits.fileBytes() > 0);

  FileSystem files;
  files.open(std::make_shared<SourceFile>("/a/b/.wavelens.json", std::string(input)));
  files.open(std::make_shared<SourceFile>("/a/b/kernel.json", std::string(input)));
  const SourceFile file("/a/b/kernel.amdgcn", "s_nop 0\n");
  const Configuration result = configure(file, Language::Assembly, {}, settings.fallback, files);
  require(result.options.cpu.empty() || Gpu::isKnown(result.options.cpu));
  for (const Diagnostic& diagnostic : result.diagnostics)
    requireInside(diagnostic.range, file);
}
