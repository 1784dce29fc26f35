// The editor's settings. Those for reading files go through the same code as .wavelens.json.
#include "lsp/settings.h"

#include "lsp/protocol.h"
#include "target/limit_names.h"
#include "target/project_file.h"
#include "text/strings.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <span>

namespace wavelens::lsp {
namespace {

/// Editors send null for a setting that is not set.
const json::Value* settingAt(const json::Object& section, std::string_view path) {
  const json::Value* value = lookUp(section, path);
  return value && value->kind() != json::Value::Null ? value : nullptr;
}

/// VS Code leaves its variables in the settings of extensions.
std::string withVariablesReplaced(std::string path, const std::string& folder,
                                  const std::vector<std::string>& folders) {
  std::vector<std::pair<std::string, std::string>> variables{{"${workspaceFolder}", folder}};
  for (const std::string& named : folders)
    variables.emplace_back(concat("${workspaceFolder:", fileNameOf(named), '}'), named);
  if (llvm::SmallString<128> home; llvm::sys::path::home_directory(home))
    variables.emplace_back("${userHome}", home.str());
  for (const auto& [variable, value] : variables)
    if (path.starts_with(variable))
      return path.replace(0, variable.size(), value.empty() ? "." : value);
  return path;
}

Options readOptions(const json::Object& section, const std::string& folder,
                    const std::vector<std::string>& folders, std::vector<std::string>& complaints) {
  json::Object object;
  for (const llvm::StringRef path :
       {"target.triple", "target.mcpu", "target.mattr", "includeDirs", "defsyms", "defines", "disabledChecks",
        "launch.workgroupSize", "launch.dynamicLds", "launch.args", "launch.latencies", "launch.kernels"}) {
    // Lua cannot tell an empty object from an empty list.
    if (const json::Value* value = settingAt(section, path); value && *value != json::Array())
      object[path.substr(path.find('.') + 1)] = *value;
  }
  if (json::Value* dirs = object.get("includeDirs"))
    for (json::Value& dir : dirs->getAsArray()
                                ? std::span(dirs->getAsArray()->data(), dirs->getAsArray()->size())
                                : std::span(dirs, 1))
      if (dir.getAsString())
        dir = withVariablesReplaced(dir.getAsString()->str(), folder, folders);
  return optionsFromJson(llvm::formatv("{0}", json::Value(std::move(object))).str(), folder, complaints);
}

Options readOptions(const json::Object& section, std::vector<std::string> folders,
                    std::vector<std::string>& complaints) {
  folders.resize(std::max<std::size_t>(folders.size(), 1));
  Options options = readOptions(section, folders.front(), folders, complaints);
  std::vector<std::string> repeated;
  for (const std::string& folder : llvm::drop_begin(folders))
    for (std::string& dir : readOptions(section, folder, folders, repeated).includeDirs)
      if (!llvm::is_contained(options.includeDirs, dir))
        options.includeDirs.push_back(std::move(dir));
  return options;
}

Limits readLimits(const json::Object& section, std::vector<std::string>& complaints) {
  Limits limits;
  for (const LimitName& limit : LimitNames) {
    const json::Value* value = settingAt(section, concat("limits.", limit.setting));
    const std::int64_t number = value ? value->getAsInteger().value_or(0) : 0;
    if (number > 0 && static_cast<std::uint64_t>(number) <= limit.most)
      limits.*limit.value = number;
    else if (value)
      complaints.push_back(
          concat("limits.", limit.setting, " must be a whole number from 1 to ", limit.most));
  }
  return limits;
}

} // namespace

Settings readSettings(const json::Object& section, const std::vector<std::string>& workspaceFolders,
                      std::vector<std::string>& complaints) {
  Settings settings{.fallback = readOptions(section, workspaceFolders, complaints),
                    .limits = readLimits(section, complaints)};
  if (const json::Value* value = settingAt(section, "checkOn")) {
    settings.checkWhileTyping = *value != "save";
    if (*value != "save" && *value != "type")
      complaints.emplace_back(R"(checkOn must be "type" or "save")");
  }
  settings.fallback.givesAdvice = true;
  const std::pair<std::string_view, bool&> switches[] = {
      {"advice", settings.fallback.givesAdvice},
      {"inlayHints.registers", settings.inlayHints.registers},
      {"inlayHints.kernelArguments", settings.inlayHints.kernelArguments},
      {"inlayHints.declaredSizes", settings.inlayHints.declaredSizes},
      {"inlayHints.liveRegisters", settings.inlayHints.liveRegisters},
      {"inlayHints.memoryCosts", settings.inlayHints.memoryCosts},
      {"inlayHints.stalls", settings.inlayHints.stalls},
      {"codeLens.loops", settings.loopLens},
      {"codeLens.enabled", settings.codeLens}};
  for (const auto& [path, flag] : switches) {
    const json::Value* value = settingAt(section, path);
    if (value && value->getAsBoolean())
      flag = *value->getAsBoolean();
    else if (value)
      complaints.push_back(concat(path, " must be true or false"));
  }
  return settings;
}

json::Object laidOver(json::Object base, const json::Object& section) {
  for (const auto& [key, value] : section) {
    // Every other object is a group of settings.
    if (const json::Object* group = base.getObject(key);
        group && value.getAsObject() &&
        !isOneOf(llvm::StringRef(key), {"defsyms", "defines", "args", "latencies", "kernels"}))
      base[key] = laidOver(*group, *value.getAsObject());
    else if (value.kind() != json::Value::Null)
      base[key] = value;
  }
  return base;
}

} // namespace wavelens::lsp
