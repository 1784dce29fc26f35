#include "cli/search.h"

#include "backend/container/container.h"
#include "target/triton.h"
#include "text/strings.h"

#include <filesystem>

namespace wavelens::cli {
namespace {

namespace fs = std::filesystem;

/// Libraries and programs have any name, so their first bytes decide.
bool isWorthChecking(const fs::path& path) {
  // A fragment is checked through the files that include it.
  if (languageOfPath(path.string()))
    return lowerCase(path.extension().string()) != ".inc";
  const std::string head = container::headOf(path.string());
  // The members of a thin archive are files of their own.
  return container::isContainer(head) && !head.starts_with("!<thin>");
}

bool isLesserTritonForm(const fs::path& path) {
  std::vector<std::string> consulted;
  if (!tritonOptions(normalPath(path.string()), {}, consulted))
    return false;
  std::error_code ignored;
  const auto* best = std::ranges::find_if(TritonForms, [&](std::string_view form) {
    return fs::exists(fs::path(path).replace_extension(form), ignored);
  });
  return best != std::end(TritonForms) && path.extension() != *best;
}

/// As libfoo.so and libfoo.so.1 are to libfoo.so.1.2. Links to texts stay, since each has its own includes.
void dropLinksToBinaries(std::vector<Input>& found) {
  std::error_code ignored;
  std::set<fs::path> seen;
  for (const Input& input : found)
    if (!languageOfPath(input.path) && !fs::is_symlink(input.path, ignored))
      seen.insert(fs::canonical(input.path, ignored));
  std::erase_if(found, [&](const Input& input) {
    return input.wasFound && !languageOfPath(input.path) && fs::is_symlink(input.path, ignored) &&
           !seen.insert(fs::canonical(input.path, ignored)).second;
  });
}

} // namespace

std::vector<Input> search(const std::string& root) {
  std::vector<Input> found;
  for (std::vector<fs::path> folders{root}; !folders.empty();) {
    const fs::path folder = std::move(folders.back());
    folders.pop_back();
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      std::error_code ignored;
      if (entry->path().filename().string().starts_with('.'))
        continue;
      if (entry->is_directory(ignored) && !entry->is_symlink(ignored))
        folders.push_back(entry->path());
      else if (entry->is_regular_file(ignored) && isWorthChecking(entry->path()))
        found.push_back({root == "." ? entry->path().string().substr(2) : entry->path().string(), true});
    }
    if (error)
      found.push_back({folder.string(), false, error.message()});
  }
  std::erase_if(found, [](const Input& input) { return isLesserTritonForm(input.path); });
  std::sort(found.begin(), found.end(), [](const Input& a, const Input& b) { return a.path < b.path; });
  dropLinksToBinaries(found);
  return found;
}

} // namespace wavelens::cli
