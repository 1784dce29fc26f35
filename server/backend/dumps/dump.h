// The shaders in what a driver or a tool prints: RADV's and radeonsi's dumps, amdllpc's, and the listings of
// the Radeon GPU Analyzer (RGA). All other lines of such a file are text.
#pragma once

#include "program/declarations.h"

namespace wavelens {

struct DumpedLine {
  /// Without its comment; for a label, the name.
  Range text;
  /// Its encoding, as words of eight hexadecimal digits; empty if none is listed.
  Range words;
  bool isLabel = false;
  /// For RADV's "(then repeated 3 times)", where `text` and `words` are those of the line before.
  std::uint32_t repeats = 0;
  Range repetition;
};

struct DumpedShader {
  /// One that no other shader of the dump has.
  std::string name;
  Range heading;
  std::vector<DumpedLine> lines;
  /// The key of PAL's `.hardware_stages`, such as ".cs"; empty for a function that a shader calls.
  std::string stage;
  /// What the dump states about it, under the keys of PAL's metadata.
  Setting stated{Setting::Shape::Map};
  unsigned waveSize = 64;
};

struct Dump {
  /// In SP3, AMD's own assembly language, with no encodings to go by. It has no shaders.
  std::optional<Range> sp3Heading;
  std::string triple;
  /// The GPUs that fit what the dump states; none if it states nothing.
  std::vector<std::string> cpus;
  std::vector<DumpedShader> shaders;
};

/// Nothing for a text that is no dump.
std::optional<Dump> readDump(std::string_view text);

} // namespace wavelens
