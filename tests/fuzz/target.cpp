// Target finding in any text: what comes out is fit to hand to LLVM.
#include "fuzzing.h"
#include "target/arguments.h"
#include "target/configuration.h"
#include "target/gpu.h"

void wavelens::testing::fuzz(std::string_view input) {
  const SourceFile file("untitled:" + std::string(input.substr(0, 32)), std::string(input));
  for (const Language language : Languages) {
    const Configuration result = configure(file, language, {}, {}, {});
    require(result.options.cpu.empty() || Gpu::isKnown(result.options.cpu));
    require(result.options.triple.empty() || result.options.triple.starts_with("amdgcn"));
    for (const std::string& flag : result.options.llvmFlags)
      require(allowedLlvmFlag(flag) == flag && flag.find('/') == std::string::npos);
    for (const Diagnostic& diagnostic : result.diagnostics)
      requireInside(diagnostic.range, file);
  }
}
