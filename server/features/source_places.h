// From a line of compiled code to the source that it came from.
#pragma once

#include "engine/source_files.h"
#include "features/subject.h"

namespace wavelens {

/// Whether a token is about the source of its line: any of a `.loc`, or `!dbg`, `!srcloc` or
/// `debug-location`.
bool pointsToSource(const Subject& subject, const syntax::Line& line, const syntax::Token& token);

/// The source of the line, from the innermost call outwards, in the terms of Subject::latest().
std::vector<SourcePlace> sourceChainOf(const Subject& subject, const syntax::Line& line);

/// Where "Go to Definition" leads from `offset`, if that is to a source file that is here. In the comment of
/// a
/// `.loc`, each call leads to itself.
std::optional<Place> sourceAt(const Subject& subject, Offset offset);

/// The text of a place's line without its indent, cut short if it is long. Empty if the file is not here or
/// has changed.
std::string lineOf(SourceFiles& sources, const SourcePlace& place);

} // namespace wavelens
