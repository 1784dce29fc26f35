// Macros as the text shows them: their parameters, what they do with an argument, and the names they build.
#pragma once

#include "syntax/index.h"

#include <map>

namespace wavelens {

struct Macro {
  struct Parameter {
    std::string_view name;
    /// With its default or its qualifier: "count=1".
    std::string_view text;
  };

  syntax::IndexRef index;
  Range range;
  Range name;
  std::vector<Parameter> parameters;

  const Parameter* parameterNamed(std::string_view wanted) const;
  /// The parameter that takes an argument of a call; null past the last.
  const Parameter* parameterFor(const syntax::Index& caller, std::span<const syntax::Token> argument,
                                std::size_t position) const;
};

/// The first that is defined.
std::optional<Macro> findMacro(std::span<const syntax::IndexRef> files, std::string_view name);
/// For a nest that is a macro or a repetition.
Macro macroOf(const syntax::IndexRef& index, const syntax::Region& nest);

/// What becomes of an argument, in the macro and in those that it is passed on to.
struct ArgumentFate {
  /// It becomes a label or is set.
  bool isDefined = false;
  /// It becomes part of a longer name.
  bool isPasted = false;
};

/// It remembers what it has worked out, so one serves for many arguments.
class ArgumentTracer {
public:
  explicit ArgumentTracer(std::span<const syntax::IndexRef> files);

  /// Nothing happens to a token that is not in an argument.
  ArgumentFate fateOf(const syntax::IndexRef& index, const syntax::Token& token);

private:
  std::vector<std::pair<Range, ArgumentFate>> fatesOnLine(const syntax::IndexRef& index, Offset offset);
  ArgumentFate fateOfParameter(const Macro& macro, std::string_view parameter);

  std::map<std::string_view, std::pair<syntax::IndexRef, const syntax::Region*>> macros_;
  std::map<const char*, ArgumentFate> known_;
  unsigned depth_ = 0;
  /// For each line that was asked about, since one line may hold many of the tokens.
  std::map<const char*, std::vector<std::pair<Range, ArgumentFate>>> lines_;
};

/// A word such as `loop_\n` that may come out as `name`; empty if there is none.
std::string wordThatBuilds(std::span<const syntax::IndexRef> files, std::string_view name);

} // namespace wavelens
