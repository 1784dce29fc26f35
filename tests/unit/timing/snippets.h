// Timing tests state only the instructions that matter, and these helpers make a function of them.
#pragma once

#include "text/strings.h"
#include "unit/support/check.h"

#include <gmock/gmock.h>

namespace wavelens::testing {

/// The body starts on line 2.
inline std::string inFunction(std::string_view body) { return concat("k:\n", body, "\ns_endpgm\n"); }

/// A GPU, with features after a space: "gfx1100 +wavefrontsize64".
inline Options onGpu(std::string_view gpu) {
  const std::size_t space = std::min(gpu.find(' '), gpu.size());
  Options options = on(gpu.substr(0, space), "amdgcn-amd-amdhsa", trimmed(gpu.substr(space)));
  // A snippet sets nothing up, and has no use for its results.
  options.disabledChecks = {
      "m0-unset",          "lost-result", "return-address-clobbered", "callee-saved-clobbered",
      "clobbered-by-call", "endless-loop"};
  return options;
}

/// Requires findings on just the lines that expect them, and that the fix of a lone finding leaves none.
inline SnapshotRef checkTiming(std::string_view gpu, std::string_view body) {
  SCOPED_TRACE(concat(gpu, '\n', body));
  SnapshotRef snapshot = check(inFunction(body), onGpu(gpu));
  if (findings(*snapshot).size() != 1)
    return snapshot;
  const std::string_view code = contains(body, "expect: hazard") ? "hazard" : "missing-wait";
  const std::string mended = fixed(*snapshot, code);
  EXPECT_THAT(findings(*snapshotOf(mended, onGpu(gpu))), ::testing::IsEmpty()) << mended;
  return snapshot;
}

inline std::string repeated(std::string_view line, unsigned times) {
  std::string text;
  for (unsigned i = 0; i < times; ++i)
    text += concat(line, '\n');
  return text;
}

} // namespace wavelens::testing
