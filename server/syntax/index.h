// The names in one text and the regions that they live in. It never fails and never waits for LLVM, and
// after an edit only the changed lines are read again.
#pragma once

#include "syntax/token.h"

#include <functional>
#include <span>

namespace wavelens::syntax {

struct Region {
  enum class Kind : std::uint8_t {
    Function,
    MachineFunction,
    Macro,
    Repetition,
    Conditional,
    Descriptor,
    Metadata,
  };
  static constexpr std::uint32_t NoParent = ~0U;

  Kind kind = Kind::Function;
  Range range;
  /// The name that it defines; for those without one, the directive.
  Range name;
  /// The nest that holds it.
  std::uint32_t parent = NoParent;
};

struct Structure {
  /// In the order of the text; no two overlap.
  std::vector<Region> functions;
  /// What assembly's pairs of directives enclose, in the order of their starts.
  std::vector<Region> nests;
  /// Those of the nests that are macros and lie in no other macro.
  std::vector<Region> macros;
  std::vector<Token> includes;
  /// The labels outside code, by their start.
  std::vector<Offset> dataLabels;
  /// `.altmacro` lets a parameter stand without its backslash.
  bool hasAltMacro = false;

  const Region* functionAt(Offset offset) const;
  /// The innermost.
  const Region* nestAt(Offset offset) const;
  const Region* parentOf(const Region& nest) const;
  /// The outermost.
  const Region* macroAt(Offset offset) const;
};

struct Line {
  Range range;
  /// At its start.
  LexState state;
  std::vector<Token> tokens;

  /// A cursor between two tokens is on the word rather than on the punctuation.
  const Token* tokenAt(Offset offset) const;
};

class Index {
public:
  /// `previous` is the index of an earlier text of the same file, or null.
  Index(SourceRef file, Language language, const Index* previous = nullptr);
  ~Index();

  const SourceFile& file() const { return *file_; }
  const SourceRef& source() const { return file_; }
  Language language() const { return language_; }
  std::string_view slice(Range range) const { return file_->slice(range); }
  std::string_view text(const Token& token) const { return file_->slice(token.range); }

  /// The tokens of the indexed kinds, in the order of the text.
  std::span<const Token> names() const { return names_; }
  std::span<const Token> namesIn(Range range) const;
  /// The names with this text, of any kind.
  std::vector<Token> find(std::string_view name, Range within = {0, ~0U}) const;
  const Structure& structure() const;

  /// All tokens are read again from the text.
  Line lineAt(Offset offset) const;
  /// Visits each line that `range` touches.
  void forEachLine(Range range, const std::function<void(const Line&)>& visit) const;

private:
  /// The start of a line from which the lexer can go on.
  struct Checkpoint {
    Offset offset = 0;
    LexState state;
  };

  /// Reads the line at `at` into `line`, and moves `at` on to the next.
  void lexLine(Checkpoint& at, Line& line) const;
  std::vector<Checkpoint>::const_iterator checkpointAt(Offset offset) const;
  void appendTail(const Index& previous, std::vector<Checkpoint>::const_iterator from, Offset shift);

  SourceRef file_;
  Language language_;
  std::vector<Token> names_;
  std::vector<Checkpoint> checkpoints_;
  mutable std::once_flag structured_;
  mutable Structure structure_;
};

using IndexRef = std::shared_ptr<const Index>;

Structure findStructure(const Index& index);

} // namespace wavelens::syntax
