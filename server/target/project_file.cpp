// .wavelens.json. Each wrong entry is named and left out, and the others still count.
#include "target/project_file.h"

#include "target/arguments.h"
#include "text/strings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <nlohmann/json.hpp>

namespace wavelens {
namespace {

using Json = nlohmann::json;

class Reader {
public:
  Reader(std::string folder, std::vector<std::string>& problems)
      : folder_(std::move(folder)), problems_(problems) {}

  /// Lays the options of `object` over `options`. It may also have the keys `others`.
  void read(const Json& object, std::initializer_list<std::string_view> others, Options& options) {
    if (!object.is_object())
      return complain(concat("expected an object, not ", object.type_name()));
    for (const auto& entry : object.items())
      if (!isOneOf(entry.key(), others))
        readEntry(entry.key(), entry.value(), options);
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
      readDefsyms(value, options);
    else if (key == "disabledChecks")
      complain(disableChecks(options, join(strings(key, value), ",")));
    else if (key == "llvmFlags")
      readLlvmFlags(strings(key, value), options);
    else
      complain(concat(
          "unknown key \"", key,
          "\"; the options are triple, mcpu, mattr, includeDirs, defsyms, disabledChecks and llvmFlags"));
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

  void readDefsyms(const Json& value, Options& options) {
    if (!value.is_object() && !value.is_null())
      return complain("\"defsyms\" must be an object, such as {\"N\": 4}");
    for (const auto& entry : value.items()) {
      const Json& number = entry.value();
      const std::string text = number.is_string()      ? number.get<std::string>()
                               : number.is_primitive() ? number.dump()
                                                       : number.type_name();
      // JSON does not tell 4.0 from 4.
      const std::size_t fraction = number.is_number() && text.ends_with(".0") ? 2 : 0;
      complain(addDefsym(options, concat(entry.key(), '=', text.substr(0, text.size() - fraction))));
    }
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
