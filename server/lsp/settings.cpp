// The editor's settings. Those for reading files go through the same code as .wavelens.json.
#include "lsp/settings.h"

#include "lsp/protocol.h"
#include "target/limit_names.h"
#include "target/project_file.h"
#include "text/strings.h"

#include "llvm/Support/FormatVariadic.h"

namespace wavelens::lsp {
namespace {

/// Editors send null for a setting that is not set.
const json::Value* settingAt(const json::Object& section, std::string_view path) {
  const json::Value* value = lookUp(section, path);
  return value && value->kind() != json::Value::Null ? value : nullptr;
}

Options readOptions(const json::Object& section, std::vector<std::string> folders,
                    std::vector<std::string>& complaints) {
  json::Object object;
  for (const llvm::StringRef path :
       {"target.triple", "target.mcpu", "target.mattr", "includeDirs", "defsyms", "disabledChecks"}) {
    // Lua cannot tell an empty object from an empty list.
    if (const json::Value* value = settingAt(section, path); value && *value != json::Array())
      object[path.substr(path.find('.') + 1)] = *value;
  }
  const std::string text = llvm::formatv("{0}", json::Value(std::move(object)));
  folders.resize(std::max<std::size_t>(folders.size(), 1));
  Options options = optionsFromJson(text, folders.front(), complaints);
  std::vector<std::string> repeated;
  for (const std::string& folder : llvm::drop_begin(folders))
    for (std::string& dir : optionsFromJson(text, folder, repeated).includeDirs)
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
  const std::pair<std::string_view, bool&> switches[] = {
      {"inlayHints.registers", settings.inlayHints.registers},
      {"inlayHints.kernelArguments", settings.inlayHints.kernelArguments},
      {"inlayHints.declaredSizes", settings.inlayHints.declaredSizes},
      {"inlayHints.liveRegisters", settings.inlayHints.liveRegisters},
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

} // namespace wavelens::lsp
