// `--trace`: where the time of each phase went, in the format that Chrome and Perfetto show.
#pragma once

#include <string>

namespace wavelens::trace {

/// Call it before any other thread starts.
void start(std::string path);
/// Writes the spans of all threads that are in none. Gives the reason if that fails.
std::string finish();

/// Records the time from its construction to its destruction, if a trace is being made.
class Span {
public:
  explicit Span(std::string_view name, std::string_view detail = {});
  Span(const Span&) = delete;
  ~Span();

private:
  bool isThreadsFirst_ = false;
};

} // namespace wavelens::trace
