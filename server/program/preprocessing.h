// What the C preprocessor did to the files of a program.
#pragma once

#include "program/program.h"

#include <map>

namespace wavelens {

/// A use of a macro that is not itself in a macro or in another's arguments.
struct MacroUse {
  /// With its arguments.
  Range range;
  /// What it became, the first time that its file was included. A long one is cut short.
  std::string expansion;
  /// An index into Preprocessing::definitions.
  std::uint32_t definition = 0;
};

struct MacroDefinition {
  std::string name;
  /// Empty for one that `-D` gives, or that the preprocessor has built in.
  std::string path;
  /// From its name to the end of its text.
  Range range;
};

/// Each list is in the order of the text.
struct PreprocessedFile {
  /// The lines that conditionals left out, each time that the file was included.
  std::vector<Range> inactive;
  std::vector<MacroUse> uses;
  /// Those of its MacroDefinitions.
  std::vector<Range> definitions;
};

struct Preprocessing {
  /// By path.
  std::map<std::string, PreprocessedFile> files;
  std::vector<MacroDefinition> definitions;
};

/// Null for a file that did not go through the preprocessor.
const PreprocessedFile* preprocessedFile(const Program& program, FileId file);

/// The use of a macro that holds an offset; null if there is none.
const MacroUse* macroUseAt(const Program& program, FileId file, Offset offset);

/// The site itself, unless it is in a `#define`: then the use that led there.
Site outsideDefines(const Program& program, Site site);

/// Whether new text at a place would change a `#define` or a use of one, or part a label from its code.
bool wouldDamageMacro(const Program& program, Location place);

} // namespace wavelens
