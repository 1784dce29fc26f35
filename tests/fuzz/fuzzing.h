// What the fuzzers share. scripts/fuzz builds and runs them.
#pragma once

#include "text/source_file.h"

#include <cstdlib>

namespace wavelens::testing {

/// Each fuzzer defines this.
void fuzz(std::string_view input);

/// libFuzzer keeps the input on an abort.
inline void require(bool holds) {
  if (!holds)
    std::abort();
}

inline void requireInside(Range range, const SourceFile& file) {
  require(range.begin <= range.end && range.end <= file.text().size());
}

constexpr Language Languages[] = {Language::Assembly, Language::Mir, Language::Ir};

} // namespace wavelens::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  wavelens::testing::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
