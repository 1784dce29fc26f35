// A build that is analysed here goes through its JSON report too, so that it gives just what a saved one
// does.
#include "cli/builds.h"

#include "cli/cores.h"
#include "cli/find_inputs.h"
#include "cli/inputs.h"
#include "cli/json_report.h"
#include "cli/memory_budget.h"
#include "text/name_pattern.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens::cli {
namespace {

/// A report of an earlier release lacks some keys.
const Json& field(const Json& object, const char* key) {
  static const Json none;
  return object.contains(key) ? object.at(key) : none;
}

std::optional<Amount> amountOf(const Json& number, const Json& isOpen = {}) {
  return number.is_number() ? std::optional(Amount{number.get<std::uint64_t>(), isOpen == true})
                            : std::nullopt;
}

std::optional<Amount> ldsOf(const Json& function) {
  std::optional<Amount> lds = amountOf(field(function, "ldsSize"));
  const std::optional<Amount> added = amountOf(field(field(function, "launch"), "dynamicLds"));
  const std::uint64_t needed = amountOf(field(function, "ldsNeeded")).value_or(Amount{}).value;
  if (lds && added)
    lds->value += added->value;
  return !added && needed > lds.value_or(Amount{}).value ? Amount{needed, true} : lds;
}

std::optional<Amount> spillsOf(const Json& function) {
  const Json& spills = field(function, "spills");
  return spills.is_null() ? std::nullopt
                          : std::optional(Amount{spills.at("vgprs").at("spills").get<std::uint64_t>() +
                                                 spills.at("sgprs").at("spills").get<std::uint64_t>()});
}

/// The accesses that have one.
std::optional<Amount> conflictsOf(const Json& function) {
  Amount conflicts;
  for (const Json& access : field(function, "ldsAccesses")) {
    if (!access.contains("conflictWays"))
      return std::nullopt;
    conflicts.value += access.at("conflictWays") > 1 ? 1 : 0;
    conflicts.isOpen |= access.at("conflictWays").is_null();
  }
  return conflicts;
}

/// One trip of each loop that is in no other.
std::optional<Amount> cyclesOf(const Json& function) {
  std::optional<Amount> sum;
  for (const Json& loop : field(function, "loops"))
    if (const std::optional<Amount> trip = amountOf(field(loop, "cycles"));
        trip && loop.value("depth", 1) == 1)
      sum = Amount{sum.value_or(Amount{}).value + trip->value};
  return sum;
}

void addFile(const Json& file, std::span<const std::string> patterns, Build& build) {
  std::map<Json, std::uint64_t> warnings;
  bool namesFunctions = true;
  for (const Json& diagnostic : file.at("diagnostics")) {
    if (diagnostic.at("severity") == "warning") {
      ++warnings[field(diagnostic, "function")];
      namesFunctions &= diagnostic.contains("function");
    }
    if (diagnostic.at("severity") == "error" &&
        (build.troubles.empty() || build.troubles.back().path != file.at("path").get<std::string>()))
      build.troubles.push_back(
          {file.at("path"), concat("its figures may be wrong, since line ", diagnostic.at("line").get<int>(),
                                   " has an error: ", diagnostic.at("message").get<std::string>())});
  }
  const Json& cpu = file.at("target").at("cpu");
  for (const Json& function : file.at("functions")) {
    if (!isPicked(patterns, function.at("name").get<std::string>()))
      continue;
    const auto figure = [&](const char* key, const char* isOpen) {
      return amountOf(field(function, key), field(function, isOpen));
    };
    const std::optional<Amount> scratch = figure("scratchSize", "stackIsLowerBound");
    build.functions.push_back(
        {file.value("file", file.at("path")),
         cpu.is_null() ? "" : cpu,
         function.at("name"),
         {figure("vgprs", "registersAreLowerBound"), figure("agprs", "registersAreLowerBound"),
          figure("sgprs", "registersAreLowerBound"),
          scratch ? scratch : figure("backendStackSize", "stackIsLowerBound"), spillsOf(function),
          ldsOf(function), figure("occupancy", "occupancyIsUpperBound"), conflictsOf(function),
          cyclesOf(function),
          namesFunctions ? std::optional(Amount{warnings[function.at("name")]}) : std::nullopt}});
  }
}

Build saved(const std::string& path, const Invocation& invocation) {
  const ReadResult read = FileSystem().read(normalPath(path), invocation.limits.fileBytes());
  if (!read.file)
    return {.troubles = {{path, read.reason}}};
  try {
    Build build;
    const Json root = Json::parse(read.file->text());
    for (const Json& file : root.at("files"))
      addFile(file, invocation.options.functionPatterns, build);
    for (const Json& unread : field(root, "unreadable"))
      build.troubles.push_back({unread.at("path"), unread.at("message")});
    return build;
  } catch (const Json::exception& error) {
    return {.troubles = {{path, concat("it is not what `wavelens report --format=json` writes: ",
                                       llvm::StringRef(error.what()).split("] ").second.str())}}};
  }
}

Build analysed(const std::string& path, Invocation invocation, Engine& engine) {
  invocation.paths = {path};
  const std::vector<Input> inputs = findInputs(invocation, engine.workers());
  std::vector<Build> parts(inputs.size());
  MemoryBudget memory;
  onAllCores(inputs.size(), invocation.jobs, [&](std::size_t index) {
    try {
      std::shared_ptr<void> share;
      const Analysed one = analyseInput(inputs[index], invocation, engine,
                                        [&](std::uint64_t bytes) { share = memory.reserve(bytes); });
      if (one.snapshot)
        addFile(jsonOf({inputs[index], *one.snapshot}, /*isReport=*/true), {}, parts[index]);
    } catch (const Unreadable& unreadable) {
      parts[index].troubles.push_back({inputs[index].name(), unreadable.reason});
    }
  });
  Build build;
  for (const Build& part : parts) {
    llvm::append_range(build.functions, part.functions);
    llvm::append_range(build.troubles, part.troubles);
  }
  return build;
}

} // namespace

Build readBuild(const std::string& path, const Invocation& invocation, Engine& engine) {
  Build build =
      lowerCase(path).ends_with(".json") ? saved(path, invocation) : analysed(path, invocation, engine);
  if (build.functions.empty()) {
    if (build.troubles.empty())
      build.troubles.push_back({path, "it has no function to compare"});
    return build;
  }
  std::string folder = build.functions.front().file;
  for (const BuiltFunction& function : build.functions)
    folder.erase(std::ranges::mismatch(folder, function.file).in1, folder.end());
  for (BuiltFunction& function : build.functions)
    function.file.erase(0, folder.rfind('/') + 1);
  return build;
}

} // namespace wavelens::cli
