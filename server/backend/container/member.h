// One code object or module of bitcode inside a file, and the way to its bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavelens::container {

/// From some bytes to others that they hold.
struct Step {
  enum class Kind : std::uint8_t {
    /// `size` bytes from `offset`.
    Slice,
    /// The same, of what a compressed bundle unpacks to.
    Inflate,
    /// The contents of the global variable number `offset` of a module of bitcode.
    Global,
  };

  Kind kind = Kind::Slice;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct Member {
  /// The name of the archive's member that holds it, if any.
  std::string archiveMember;
  /// A target id such as "gfx90a:xnack-". Empty where none is stated.
  std::string gpu;
  /// Counts the members that agree in both of those, from 1. It is 0 for a damaged part whose GPU is unknown.
  unsigned number = 0;
  /// Empty if the member is the file itself.
  std::vector<Step> route;
  std::uint64_t size = 0;
  /// Why it cannot be read.
  std::string error;

  /// "gfx942#3" or "host.o:gfx942#1". It has no offset, so that it holds from one build to the next. Empty
  /// for the file itself.
  std::string name() const;
  /// Where its bytes start in the file, unless they are compressed or encoded.
  std::optional<std::uint64_t> offset() const;
  /// Whether `--mcpu` with this value picks it. What either leaves open, such as XNACK, fits.
  bool isFor(std::string_view targetId) const;
};

/// Thrown, in a worker, for bytes that cannot be read.
struct Damaged {
  std::string reason;
};

} // namespace wavelens::container
