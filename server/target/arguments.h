// Options as a command line spells them, whether in a `wavelens:` comment, on a RUN line or in a shell.
#pragma once

#include "target/option_source.h"

#include <span>

namespace wavelens {

struct Word {
  std::string text;
  Range range;
  /// An unquoted `|`, `&` or `;`, which ends a command.
  bool isSeparator = false;
};

/// Splits as a shell does, expanding nothing. Redirections are left out.
std::vector<Word> splitWords(const SourceFile& file, Range range);

/// Our own options and LLVM's allowed ones. Anything else is a problem. Folders start from `folder`.
void readOwnArguments(std::span<const Word> words, const std::string& folder, OptionSource& source);
/// The arguments of llc, llvm-mc or opt. All that is not on the allow-list is passed over.
void readToolArguments(std::string_view tool, std::span<const Word> words, OptionSource& source);

/// `argument` in the form of Options::llvmFlags, if it is on the allow-list.
std::optional<std::string> allowedLlvmFlag(std::string_view argument);
/// Adds a flag in that form; it replaces an earlier value.
void setLlvmFlag(std::vector<std::string>& flags, const std::string& flag);
/// Adds the flags of a weaker source that set what `flags` do not.
void inheritLlvmFlags(std::vector<std::string>& flags, const std::vector<std::string>& weaker);

/// "-O2", which is llc's default, unless a flag names another level.
std::string optimisationLevelOf(const Options& options);

/// From "NAME=VALUE". Gives what is wrong with it, or an empty string.
std::string addDefsym(Options& options, std::string_view definition);
/// From a list of codes with commas between them, likewise.
std::string disableChecks(Options& options, std::string_view codes);

} // namespace wavelens
