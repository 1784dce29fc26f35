// Maps the assembler's pointers back to files. LLVM parses each macro call and each `.rept` from a fresh
// buffer that does not say where it came from, so we note that as the buffer is made.
#pragma once

#include "program/program.h"

#include <functional>
#include <map>
#include <unordered_map>

namespace wavelens {

/// Has `observer` called with each expansion's text, just before the assembler starts on it.
void observeExpansions(std::function<void(std::string_view)> observer);

class SourceMap {
public:
  /// Contexts are added to `program`.
  SourceMap(Program& program, std::string_view checkedText);

  /// `text` is a buffer of its own for this one inclusion.
  void enterInclude(const char* statement, FileId file, std::string_view text);
  /// `body` is the macro's definition.
  void enterMacro(const char* statement, std::string_view body, std::string_view text);
  /// `closing` is on the line of its `.endr`.
  void enterRepetition(const char* statement, const char* closing, std::string_view text);

  /// From a pointer to the end of its buffer; empty for a pointer that is in none.
  std::string_view textFrom(const char* pointer);
  /// The whole buffer that holds a pointer.
  std::string_view bufferOf(const char* pointer);
  /// Where some text of a buffer was written. Text that an argument put there maps to the statement.
  Site siteOf(std::string_view text);
  Site statementSite(const char* statement);
  /// The statement of the checked file that the assembler is inside of; for a repetition, all of it.
  Range outermost(const char* statement);
  unsigned includeDepth(const char* statement);

private:
  /// One line of a macro's body, as it is written in its file.
  struct BodyLine {
    Offset begin = 0;
    std::string_view text;
  };
  struct Body {
    FileId file = CheckedFile;
    std::vector<BodyLine> lines;
  };
  struct Buffer {
    std::string_view text;
    ContextId context = TopLevel;
    /// Null for a file.
    const Body* body = nullptr;
    Range outermost;
    unsigned includeDepth = 0;
    /// The line last asked about, since the assembler moves forward.
    const char* lineStart = nullptr;
    std::size_t line = 0;
  };

  Buffer* find(const char* pointer);
  void enter(Buffer& parent, Context context, std::string_view text, const Body* body);
  const Body& bodyOf(std::string_view text);
  const BodyLine& seek(Buffer& buffer, const char* pointer);

  Program& program_;
  std::map<const char*, Buffer> buffers_;
  std::unordered_map<const char*, Body> bodies_;
  Buffer* recent_ = nullptr;
};

} // namespace wavelens
