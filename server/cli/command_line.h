// What the user asked for on the command line.
#pragma once

#include "target/options.h"

#include <variant>

namespace wavelens::cli {

/// The worst of all files counts.
enum class ExitStatus : std::uint8_t { Clean = 0, Findings = 1, Trouble = 2 };

enum class Command : std::uint8_t { Lsp, Check, Report, List, Diff };
enum class Fixing : std::uint8_t { None, Safe, All };
enum class Format : std::uint8_t { Text, Json, Sarif, Markdown };

/// As in `--language` and in the JSON.
inline const std::map<Language, std::string> LanguageNames{
    {Language::Assembly, "asm"}, {Language::Mir, "mir"}, {Language::Ir, "ir"}};

struct Invocation {
  Command command = Command::Check;
  std::vector<std::string> paths;
  Options options;
  Limits limits;
  Format format = Format::Text;
  bool colour = false;
  Fixing fixing = Fixing::None;
  /// In text, a function's repeats of one rule are folded after the first few.
  bool folds = true;
  bool tree = false;
  bool loops = false;
  bool fullNames = false;
  /// `report` prints flow graphs instead.
  bool graph = false;
  /// Empty for none.
  std::string baseline;
  bool writesBaseline = false;
  /// For `diff`: the figures that must not get worse by more than so many percent.
  std::vector<std::string> failOn;
  unsigned tolerance = 0;
  bool allRunLines = false;
  /// `list` prints only the name of each input.
  bool namesOnly = false;
  /// 0 for one on each core.
  unsigned jobs = 0;
};

/// Gives a status instead where it has printed help, the version or what is wrong.
std::variant<Invocation, ExitStatus> parseCommandLine(const std::vector<std::string>& arguments);

} // namespace wavelens::cli
