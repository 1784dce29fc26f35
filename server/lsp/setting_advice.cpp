#include "lsp/setting_advice.h"

#include "text/strings.h"

#include <filesystem>

namespace wavelens::lsp {
namespace {

/// How a message ends on the command line, and how in an editor.
struct Advice {
  std::string_view option;
  std::string_view setting;
};

constexpr Advice IncludeAdvice{"'; name its folder with -I",
                               "'; add its folder to the setting wavelens.includeDirs"};
constexpr Advice SymbolAdvice{"' is not defined here; set it above, or with --defsym",
                              "' is not defined here; set it above, or in the setting wavelens.defsyms"};
constexpr Advice GpuAdvice{"state its GPU with --mcpu",
                           "state its GPU in a comment, as in 'wavelens: --mcpu=gfx942'"};

/// The quoted name that comes before the advice; empty if the message gives other advice.
std::string nameBefore(llvm::StringRef message, Advice advice) {
  return message.consume_back(advice.option) ? message.split('\'').second.str() : "";
}

std::string relativePath(const std::string& path, const std::string& from) {
  return from.empty() ? path : std::filesystem::path(path).lexically_relative(from).string();
}

class SettingFixes {
public:
  SettingFixes(const Session& session, const Query& query) : snapshot_(*query.document.snapshot) {
    if (const json::Value* offered = session.clientCapability("experimental.settingCommand"))
      command_ = offered->getAsString().value_or("");
  }

  /// Only an editor that names a command for it can be told to write a setting.
  void addSetting(std::string title, const char* setting, const std::string& value) {
    if (!command_.empty())
      fixes.push_back({{std::move(title)}, command_, json::Array{setting, value}});
  }

  /// The comments of an included file give no options.
  void addComment(const std::string& option) {
    if (snapshot_.program().contexts[TopLevel].file == CheckedFile &&
        snapshot_.language == Language::Assembly)
      fixes.push_back({{concat("Add the comment '; wavelens: ", option, "'"),
                        {{{CheckedFile, {}}, concat("; wavelens: ", option, '\n')}}}});
  }

  std::vector<QuickFix> fixes;

private:
  const Snapshot& snapshot_;
  std::string command_;
};

/// Those that share the most of their path with `near` come first.
std::vector<std::string> nearest(std::vector<std::string> folders, const std::string& near) {
  constexpr std::size_t MostFolders = 4;
  std::ranges::stable_sort(folders, std::greater{}, [&](const std::string& folder) {
    return std::ranges::mismatch(folder, near).in1 - folder.begin();
  });
  folders.resize(std::min(folders.size(), MostFolders));
  return folders;
}

} // namespace

std::string inEditorsWords(std::string message) {
  for (const auto& [option, setting] : {IncludeAdvice, SymbolAdvice, GpuAdvice})
    if (message.ends_with(option))
      message.replace(message.size() - option.size(), option.size(), setting);
  return message;
}

std::vector<QuickFix> settingFixes(const Session& session, const Workspace& workspace, const Query& query,
                                   const Diagnostic& diagnostic) {
  SettingFixes offered(session, query);
  const llvm::StringRef message = diagnostic.message;
  // LLVM's own words may quote a directive before the symbol.
  if (const std::string symbol = nameBefore(message.substr(message.rfind(": '") + 1), SymbolAdvice);
      !symbol.empty()) {
    offered.addSetting(concat("Define ", symbol, " in the setting wavelens.defsyms..."), "defsyms", symbol);
    offered.addComment(concat("--defsym ", symbol, "=0"));
  }
  const std::string include = nameBefore(message, IncludeAdvice);
  if (include.empty())
    return std::move(offered.fixes);
  const std::string here = folderOf(query.document.file->path());
  const std::vector<std::string> roots = session.workspaceFolders();
  const std::vector<std::string> folders = nearest(workspace.foldersHolding(include), here);
  for (const std::string& folder : folders) {
    const auto root = std::ranges::find_if(
        roots, [&](const std::string& r) { return (folder + '/').starts_with(r + '/'); });
    const std::string path = json::fixUTF8(relativePath(folder, root == roots.end() ? "" : *root));
    offered.addSetting(concat("Add ", path, " to the setting wavelens.includeDirs"), "includeDirs", path);
  }
  for (const std::string& folder : folders)
    if (const std::string path = relativePath(folder, here);
        json::isUTF8(path) && path.find_first_of("'\r\n") == std::string::npos)
      offered.addComment(path.find_first_of(" \t\";&|<>\\") == std::string::npos ? concat("-I ", path)
                                                                                 : concat("-I '", path, "'"));
  return std::move(offered.fixes);
}

} // namespace wavelens::lsp
