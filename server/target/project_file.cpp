// .wavelens.json. Each wrong entry is named and left out, and the others still count.
#include "target/project_file.h"

#include "target/arguments.h"
#include "target/budgets.h"
#include "target/defines.h"
#include "target/launch_options.h"
#include "text/strings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <nlohmann/json.hpp>

namespace wavelens {
namespace {

using Json = nlohmann::json;

/// For a parser of numbers. What is neither a number nor a string gets a text that the parser refuses.
std::string textOf(const Json& number) {
  const std::string text = number.is_string()      ? number.get<std::string>()
                           : number.is_primitive() ? number.dump()
                                                   : number.type_name();
  // JSON does not tell 4.0 from 4.
  return number.is_number() && text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

class Reader {
public:
  Reader(std::string folder, std::vector<std::string>& problems)
      : folder_(std::move(folder)), problems_(problems) {}

  /// Lays the options of `object` over `options`. It may also have the keys `others`.
  void read(const Json& object, std::initializer_list<std::string_view> others, Options& options) {
    if (!object.is_object())
      return complain(concat("expected an object, not ", object.type_name()));
    const Launches earlier = std::exchange(options.launches, {});
    for (const auto& entry : object.items())
      if (!isOneOf(entry.key(), others))
        readEntry(entry.key(), entry.value(), options);
    inheritLaunches(options.launches, earlier);
  }

  void readProject(const Json& root, std::string_view relativePath, Options& options) {
    read(root, {"$schema", "overrides"}, options);
    if (!root.contains("overrides"))
      return;
    if (!root["overrides"].is_array())
      return complain("\"overrides\" must be a list");
    for (const Json& entry : root["overrides"]) {
      if (!entry.contains("files")) {
        complain("each of \"overrides\" must be an object with \"files\"");
        continue;
      }
      const bool applies = llvm::any_of(strings("files", entry["files"]), [&](const std::string& glob) {
        return matchesGlob(glob, relativePath);
      });
      Options unused;
      read(entry, {"files"}, applies ? options : unused);
    }
  }

private:
  void readEntry(const std::string& key, const Json& value, Options& options) {
    if (key == "triple")
      readString(key, value, options.triple);
    else if (key == "mcpu")
      readString(key, value, options.cpu);
    else if (key == "mattr")
      options.features = join(strings(key, value), ",");
    else if (key == "includeDirs")
      readIncludeDirs(strings(key, value), options);
    else if (key == "defsyms")
      readNumbers(key, value, [&](std::string_view text) { return addDefsym(options, text); });
    else if (key == "defines")
      readDefines(value, options);
    else if (key == "disabledChecks")
      complain(disableChecks(options, join(strings(key, value), ",")));
    else if (key == "llvmFlags")
      readLlvmFlags(strings(key, value), options);
    else if (key == "budgets")
      readBudgets(value, options);
    else if (key == "kernels")
      readKernels(value, options.launches);
    else if (!readLaunchEntry(key, value, options.launches.all))
      complain(
          concat("unknown key \"", key,
                 "\"; the options are triple, mcpu, mattr, includeDirs, defsyms, defines, disabledChecks, "
                 "budgets, llvmFlags, workgroupSize, dynamicLds, args, latencies and kernels"));
  }

  /// Says whether `key` is one of a launch's.
  bool readLaunchEntry(const std::string& key, const Json& value, LaunchOptions& launch) {
    if (key == "workgroupSize" && !value.is_null()) {
      std::vector<std::string> sides;
      // A single value is its own only item.
      std::ranges::transform(value, std::back_inserter(sides), textOf);
      complain(setWorkgroupSize(launch, value.is_object() ? textOf(value) : join(sides, ",")));
    } else if (key == "dynamicLds" && !value.is_null()) {
      complain(setDynamicLds(launch, textOf(value)));
    } else if (key == "args") {
      readNumbers(key, value, [&](std::string_view text) { return addKernelArgument(launch, text); });
    } else if (key == "latencies") {
      readNumbers(key, value, [&](std::string_view text) { return addLatency(launch, text); });
    }
    return isOneOf(key, {"workgroupSize", "dynamicLds", "args", "latencies"});
  }

  void readBudgets(const Json& value, Options& options) {
    for (const Json& budgets : value.is_array() || value.is_null() ? value : Json::array({value})) {
      if (!budgets.is_object())
        return complain(R"("budgets" must be an object such as {"maxScratch": 0}, or a list of them)");
      const std::vector<std::string> patterns = budgets.contains("functions")
                                                    ? strings("functions", budgets["functions"])
                                                    : std::vector<std::string>{""};
      for (const auto& entry : budgets.items()) {
        const auto* name = std::ranges::find(BudgetNames, entry.key(), &BudgetName::key);
        if (name != std::end(BudgetNames))
          for (const std::string& pattern : patterns)
            complain(addBudget(options, *name, textOf(entry.value()), pattern));
        else if (entry.key() != "functions")
          complain(
              concat("unknown budget \"", entry.key(),
                     "\"; the keys are functions, maxScratch, maxSpills, maxVgprs, maxLds and minOccupancy"));
      }
    }
  }

  void readKernels(const Json& value, Launches& launches) {
    if (value.is_null())
      return;
    if (!value.is_object() || !llvm::all_of(value, [](const Json& launch) { return launch.is_object(); }))
      complain(R"("kernels" must have an object for each kernel, such as {"gemm": {"workgroupSize": 256}})");
    for (const auto& kernel : value.items()) {
      if (!value.is_object() || !kernel.value().is_object())
        continue;
      for (const auto& entry : kernel.value().items())
        if (!readLaunchEntry(entry.key(), entry.value(), launches.byKernel[kernel.key()]))
          complain(concat("unknown key \"", entry.key(), "\" for the kernel ", kernel.key(),
                          "; a kernel takes workgroupSize, dynamicLds, args and latencies"));
    }
  }

  void readString(const std::string& key, const Json& value, std::string& result) {
    if (value.is_string())
      result = value.get<std::string>();
    else if (!value.is_null())
      complain(concat('"', key, "\" must be a string"));
  }

  std::vector<std::string> strings(const std::string& key, const Json& value) {
    if (value.is_string())
      return {value.get<std::string>()};
    if (value.is_array() && llvm::all_of(value, [](const Json& item) { return item.is_string(); }))
      return value.get<std::vector<std::string>>();
    if (!value.is_null())
      complain(concat('"', key, "\" must be a string or a list of strings"));
    return {};
  }

  void readIncludeDirs(std::vector<std::string> dirs, Options& options) const {
    for (std::string& dir : dirs)
      dir = normalPath(dir, folder_);
    options.includeDirs.insert(options.includeDirs.begin(), dirs.begin(), dirs.end());
  }

  /// Gives each entry to `add` as "NAME=VALUE".
  void readNumbers(const std::string& key, const Json& value,
                   llvm::function_ref<std::string(std::string_view)> add) {
    if (!value.is_object() && !value.is_null())
      return complain(concat('"', key, R"(" must be an object, such as {"N": 4})"));
    for (const auto& entry : value.items())
      complain(add(concat(entry.key(), '=', textOf(entry.value()))));
  }

  void readDefines(const Json& value, Options& options) {
    if (value.is_array() || value.is_string()) {
      for (const std::string& definition : strings("defines", value))
        complain(addDefine(options, definition));
      return;
    }
    const auto isText = [](const Json& item) {
      return item.is_string() || item.is_number() || item.is_boolean();
    };
    if (!value.is_null() && (!value.is_object() || !llvm::all_of(value, isText)))
      return complain(
          R"("defines" must be an object of numbers and strings, such as {"DEBUG": 1, "ACC": "v4"})");
    for (const auto& entry : value.items())
      if (entry.value() != false)
        complain(addDefine(options,
                           concat(entry.key(), '=', entry.value() == true ? "1" : textOf(entry.value()))));
  }

  void readLlvmFlags(const std::vector<std::string>& flags, Options& options) {
    for (const std::string& written : flags) {
      if (const std::optional<std::string> flag = allowedLlvmFlag(written))
        setLlvmFlag(options.llvmFlags, *flag);
      else
        complain(concat("'", written, "' is not among the options of LLVM that wavelens passes on"));
    }
  }

  void complain(std::string problem) {
    if (!problem.empty())
      problems_.push_back(std::move(problem));
  }

  std::string folder_;
  std::vector<std::string>& problems_;
};

std::optional<Json> parse(std::string_view text, std::vector<std::string>& problems) {
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    // Without the library's "[json.exception.parse_error.101] ".
    problems.push_back(llvm::StringRef(error.what()).split("] ").second.str());
    return std::nullopt;
  }
}

std::vector<llvm::StringRef> namesIn(llvm::StringRef path) {
  std::vector<llvm::StringRef> names;
  for (const llvm::StringRef name : llvm::split(path, '/'))
    if (!name.empty() && name != ".")
      names.push_back(name);
  return names;
}

} // namespace

OptionSource projectOptions(const std::string& path, const FileSystem& files,
                            std::vector<std::string>& consulted) {
  constexpr std::uint64_t MostBytes = 1 << 20;
  constexpr std::size_t MostProblems = 20;
  OptionSource source{.origin = std::string(ProjectFileName)};
  for (std::string folder = folderOf(path); !folder.empty(); folder = folder == "/" ? "" : folderOf(folder)) {
    consulted.push_back(normalPath(ProjectFileName, folder));
    const ReadResult read = files.read(consulted.back(), MostBytes);
    if (read.failure == ReadResult::Failure::Missing)
      continue;
    std::vector<std::string> problems;
    if (!read.file)
      problems.push_back(read.reason);
    else if (const std::optional<Json> root = parse(read.file->text(), problems))
      Reader(folder, problems)
          .readProject(*root, std::string_view(path).substr(folder.size()), source.options);
    problems.resize(std::min(problems.size(), MostProblems));
    for (const std::string& problem : problems)
      source.problems.push_back({{}, concat(consulted.back(), ": ", problem)});
    break;
  }
  return source;
}

Options optionsFromJson(std::string_view object, const std::string& folder,
                        std::vector<std::string>& problems) {
  Options options;
  if (const std::optional<Json> root = parse(object, problems))
    Reader(folder, problems).read(*root, {}, options);
  return options;
}

bool matchesGlob(std::string_view glob, std::string_view relativePath) {
  constexpr std::size_t MostAlternatives = 256;
  const std::vector<llvm::StringRef> names = namesIn(relativePath);
  // For each number of leading names, whether the glob so far matches them.
  std::vector<bool> matched(names.size() + 1, !llvm::StringRef(glob).rtrim('/').contains('/'));
  matched[0] = true;
  for (const llvm::StringRef part : namesIn(glob)) {
    if (part == "**") {
      std::fill(std::find(matched.begin(), matched.end(), true), matched.end(), true);
      continue;
    }
    const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(part, MostAlternatives));
    for (std::size_t count = names.size(); count > 0; --count)
      matched[count] =
          matched[count - 1] && (pattern ? pattern->match(names[count - 1]) : part == names[count - 1]);
    matched[0] = false;
  }
  return !glob.empty() && llvm::is_contained(matched, true);
}

} // namespace wavelens
