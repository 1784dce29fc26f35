// Filling a program's SourceLines, and finding one's way in them.
#pragma once

#include "program/program.h"

#include <map>

namespace wavelens {

/// Keeps each file and each place once.
class SourceLinesBuilder {
public:
  /// `name` may be absolute, and `folder` empty.
  std::uint32_t file(std::string_view folder, std::string_view name, std::string_view checksum = {});
  /// Line 0 is the compiler's own code, which belongs to the call that it was inlined for, or nowhere.
  SourcePlaceId place(const SourcePlace& place);
  void mark(Site site, SourcePlaceId place) { lines_.marks.push_back({site, place}); }
  /// Clang's `!srcloc` counts bytes, not lines. Its place has line 0 and the offset as its column, until the
  /// engine has seen the file.
  SourcePlaceId placeAtOffset(std::uint32_t file, Offset offset);

  const SourceLines& lines() const { return lines_; }
  SourceLines finish();

private:
  SourceLines lines_;
  std::map<std::string, std::uint32_t> files_;
  std::map<SourcePlace, SourcePlaceId> places_;
};

/// What the text at a site was compiled from, or NoSourcePlace.
SourcePlaceId sourcePlaceOf(const Program& program, Site site);

/// A place, then the calls that it was inlined for, from the inside out. Of a very long chain the middle is
/// left out.
std::vector<SourcePlace> inlineChainOf(const Program& program, SourcePlaceId place);

/// "kernel.hip:23".
std::string describeSource(const Program& program, const SourcePlace& place);

/// The rest of the line of assembly that an instruction stands on, where the compiler puts its comment.
std::string_view commentOn(const Program& program, InstructionId id);
/// Whether the function with this label was printed by LLVM with its comments.
bool hasCompilerComments(const Program& program, Site label);

} // namespace wavelens
