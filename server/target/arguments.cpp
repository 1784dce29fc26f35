// Options as a command line spells them. A file's text chooses what reaches LLVM's own option parser, so only
// an allow-list gets through.
#include "target/arguments.h"

#include "diagnostics/codes.h"
#include "target/budgets.h"
#include "target/defines.h"
#include "target/launch_options.h"
#include "text/file_system.h"
#include "text/strings.h"

#include <cctype>
#include <utility>

namespace wavelens {
namespace {

struct Argument {
  /// Without dashes; empty for a word that is not an option.
  std::string_view name;
  std::optional<std::string_view> value;
  Range range;
};

bool isPipelinePosition(std::string_view name) {
  return isOneOf(name, {"run-pass", "passes", "start-before", "start-after", "stop-before", "stop-after"});
}

bool isValuedLlvmFlag(std::string_view name) {
  return isPipelinePosition(name) || isOneOf(name, {"O", "amdhsa-code-object-version", "global-isel-abort"});
}

bool alwaysTakesValue(std::string_view name) {
  return isValuedLlvmFlag(name) || std::ranges::count(BudgetNames, name, &BudgetName::option) > 0 ||
         isOneOf(name, {"triple", "mtriple", "mcpu", "mattr", "march", "arch", "I", "D", "defsym", "disable",
                        "kernel", "workgroup-size", "dynamic-lds", "arg", "latency"});
}

Argument splitArgument(std::string_view text) {
  if (text.size() < 2 || text[0] != '-')
    return {};
  if ((text[1] == 'I' || text[1] == 'D' || text[1] == 'O') && text.size() > 2 && text[2] != '=')
    return {text.substr(1, 1), text.substr(2)};
  text.remove_prefix(text[1] == '-' ? 2 : 1);
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    return {text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

/// Takes one word, or two for `-name value`.
Argument takeArgument(std::span<const Word>& words) {
  Argument argument = splitArgument(words.front().text);
  argument.range = words.front().range;
  words = words.subspan(1);
  if (argument.value || words.empty())
    return argument;
  const bool isTuning = argument.name.starts_with("amdgpu-") && !words.front().text.starts_with('-') &&
                        words.front().text.find_first_of("%./") == std::string::npos;
  if (alwaysTakesValue(argument.name) || isTuning) {
    argument.value = words.front().text;
    argument.range.end = words.front().range.end;
    words = words.subspan(1);
  }
  return argument;
}

bool consistsOf(std::string_view text, std::string_view punctuation) {
  return std::all_of(text.begin(), text.end(), [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) || punctuation.find(c) != std::string_view::npos;
  });
}

/// An `-amdgpu-*` option that neither names a file nor prints.
bool isHarmlessTuning(std::string_view name) {
  constexpr std::string_view Output[] = {"print", "dump", "file", "output", "path", "module-splitting"};
  return name.starts_with("amdgpu-") && consistsOf(name, "-_") &&
         std::none_of(std::begin(Output), std::end(Output), [&](auto word) { return contains(name, word); });
}

std::optional<std::string> allowed(const Argument& argument) {
  const std::string_view name = argument.name;
  const std::string_view value = argument.value.value_or("");
  if (name == "O")
    return isOneOf(value, {"0", "1", "2", "3"}) ? std::optional(concat("-O", value)) : std::nullopt;
  const bool isListed =
      isValuedLlvmFlag(name) ? !value.empty() : name == "global-isel" || isHarmlessTuning(name);
  if (!isListed || !consistsOf(value, isPipelinePosition(name) ? "-_,()<>=;" : "-_,."))
    return std::nullopt;
  return argument.value ? concat('-', name, '=', value) : concat('-', name);
}

std::string_view nameOfFlag(std::string_view flag) { return splitArgument(flag).name; }

bool readTargetArgument(const Argument& argument, OptionSource& source) {
  if (!argument.value)
    return false;
  if (isOneOf(argument.name, {"triple", "mtriple"})) {
    source.options.triple = *argument.value;
    source.tripleRange = argument.range;
  } else if (argument.name == "mcpu") {
    source.options.cpu = *argument.value;
    source.cpuRange = argument.range;
  } else if (argument.name == "mattr") {
    source.options.features += concat(source.options.features.empty() ? "" : ",", *argument.value);
    source.featuresRange = argument.range;
  } else if (isOneOf(argument.name, {"march", "arch"})) {
    source.architecture = *argument.value;
  } else {
    return false;
  }
  return true;
}

/// Gives what is wrong, or an empty string. `launch` is where the options of a launch go; --kernel moves it.
std::string readOwnArgument(const Argument& argument, const std::string& folder, Options& options,
                            LaunchOptions*& launch) {
  if (alwaysTakesValue(argument.name) && !argument.value)
    return concat("the option '", argument.name, "' needs a value");
  if (argument.name == "defsym")
    return addDefsym(options, *argument.value);
  if (argument.name == "D")
    return addDefine(options, *argument.value);
  if (argument.name == "disable")
    return disableChecks(options, *argument.value);
  if (argument.name == "workgroup-size")
    return setWorkgroupSize(*launch, *argument.value);
  if (argument.name == "dynamic-lds")
    return setDynamicLds(*launch, *argument.value);
  if (argument.name == "arg")
    return addKernelArgument(*launch, *argument.value);
  if (argument.name == "latency")
    return addLatency(*launch, *argument.value);
  if (const auto* budget = std::ranges::find(BudgetNames, argument.name, &BudgetName::option);
      budget != std::end(BudgetNames))
    return addBudget(options, *budget, *argument.value);
  if (argument.name == "advice" && !argument.value)
    options.givesAdvice = true;
  else if (argument.name == "kernel")
    launch = &options.launches.byKernel[std::string(*argument.value)];
  else if (argument.name == "I")
    options.includeDirs.push_back(normalPath(*argument.value, folder));
  else if (const std::optional<std::string> flag = allowed(argument))
    setLlvmFlag(options.llvmFlags, *flag);
  else
    return "a wavelens comment takes --triple, --mcpu, --mattr, -I, -D, --defsym, --disable, --kernel, "
           "--workgroup-size, --dynamic-lds, --arg, --latency, --advice, budgets and some options of llc, "
           "but not this";
  return {};
}

/// Reads the word at the start of `text` and gives its length.
std::size_t readWord(std::string_view text, std::string& word) {
  constexpr std::string_view Ends = " \t|&;<>";
  char quote = 0;
  std::size_t i = 0;
  for (; i < text.size() && (quote || Ends.find(text[i]) == std::string_view::npos); ++i) {
    if (text[i] == quote)
      quote = 0;
    else if (!quote && (text[i] == '"' || text[i] == '\''))
      quote = text[i];
    else
      word += text[i];
  }
  return i;
}

} // namespace

std::vector<Word> splitWords(const SourceFile& file, Range range) {
  std::vector<Word> words;
  bool isRedirection = false;
  for (Offset at = range.begin; at < range.end;) {
    const char c = file.text()[at];
    std::string text;
    const auto length = static_cast<Offset>(readWord(file.slice({at, range.end}), text));
    if (length > 0 && !std::exchange(isRedirection, false))
      words.push_back({std::move(text), {at, at + length}});
    else if (c == '<' || c == '>')
      isRedirection = true;
    else if (!isRedirection && (c == '|' || c == '&' || c == ';'))
      words.push_back({{c}, {at, at + 1}, true});
    at += std::max<Offset>(length, 1);
  }
  return words;
}

void readOwnArguments(std::span<const Word> words, const std::string& folder, OptionSource& source) {
  LaunchOptions* launch = &source.options.launches.all;
  std::string kernel;
  // A separator starts a remark.
  while (!words.empty() && !words.front().isSeparator) {
    const Argument argument = takeArgument(words);
    if (readTargetArgument(argument, source))
      continue;
    if (std::string problem = readOwnArgument(argument, folder, source.options, launch); !problem.empty()) {
      source.problems.push_back({argument.range, std::move(problem)});
    } else if (argument.name == "kernel") {
      kernel = *argument.value;
      source.launchNames.push_back({kernel, "", argument.range});
    } else if (argument.name == "arg") {
      const std::string_view name = trimmed(argument.value->substr(0, argument.value->find('=')));
      source.launchNames.push_back({kernel, std::string(name), argument.range});
    }
  }
}

void readToolArguments(std::string_view tool, std::span<const Word> words, OptionSource& source) {
  while (!words.empty()) {
    const Argument argument = takeArgument(words);
    // To opt these name passes over IR, which say nothing about code generation.
    const bool namesOptPass = tool == "opt" && (isPipelinePosition(argument.name) || !argument.value);
    if (readTargetArgument(argument, source) || namesOptPass)
      continue;
    if (const std::optional<std::string> flag = allowed(argument))
      setLlvmFlag(source.options.llvmFlags, *flag);
  }
}

std::optional<std::string> allowedLlvmFlag(std::string_view argument) {
  return allowed(splitArgument(argument));
}

void setLlvmFlag(std::vector<std::string>& flags, const std::string& flag) {
  constexpr std::size_t MostFlags = 256;
  const Argument argument = splitArgument(flag);
  const auto earlier = std::find_if(flags.begin(), flags.end(), [&](const std::string& other) {
    return nameOfFlag(other) == argument.name;
  });
  if (earlier == flags.end()) {
    if (flags.size() < MostFlags)
      flags.push_back(flag);
  } else if (argument.name == "run-pass") {
    *earlier += concat(',', *argument.value);
  } else {
    *earlier = flag;
  }
}

void inheritLlvmFlags(std::vector<std::string>& flags, const std::vector<std::string>& weaker) {
  const std::vector<std::string> stronger = flags;
  for (const std::string& flag : weaker) {
    const std::string_view name = nameOfFlag(flag);
    const auto overrides = [&](const std::string& other) {
      return nameOfFlag(other) == name || (isPipelinePosition(nameOfFlag(other)) && isPipelinePosition(name));
    };
    if (std::none_of(stronger.begin(), stronger.end(), overrides))
      flags.push_back(flag);
  }
}

std::string optimisationLevelOf(const Options& options) {
  const auto isLevel = [](const std::string& flag) { return flag.starts_with("-O"); };
  const auto level = std::ranges::find_if(options.llvmFlags, isLevel);
  return level == options.llvmFlags.end() ? "-O2" : *level;
}

std::string addDefsym(Options& options, std::string_view definition) {
  const std::size_t equals = definition.find('=');
  const std::optional<std::int64_t> value =
      equals == std::string_view::npos ? std::nullopt : parseInteger(trimmed(definition.substr(equals + 1)));
  const std::string_view name = trimmed(definition.substr(0, equals));
  if (name.empty() || !value)
    return concat("'", definition, "' does not define a symbol; write NAME=VALUE, with an integer value");
  options.defsyms[std::string(name)] = *value;
  return {};
}

std::string disableChecks(Options& options, std::string_view codes) {
  std::string problem;
  while (!codes.empty()) {
    const std::size_t comma = std::min(codes.find(','), codes.size());
    if (const std::string code = lowerCase(trimmed(codes.substr(0, comma))); findCode(code))
      options.disabledChecks.insert(code);
    else
      problem = concat("'", code, "' is not the code of a diagnostic, such as missing-wait");
    codes.remove_prefix(std::min(comma + 1, codes.size()));
  }
  return problem;
}

} // namespace wavelens
