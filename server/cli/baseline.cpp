#include "cli/baseline.h"

#include "cli/inputs.h"
#include "cli/json_text.h"
#include "cli/replace_file.h"
#include "text/name_pattern.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace wavelens::cli {
namespace {

namespace fs = std::filesystem;
using Finding = Baseline::Finding;

constexpr int Version = 1;
constexpr std::uint64_t MostBytes = 256 << 20;
constexpr Offset LongestText = 200;

/// A budget is eased where it is set, and a limit or a crash means that code was not checked.
bool canBeAccepted(const Diagnostic& diagnostic) {
  return diagnostic.severity <= Severity::Warning &&
         !isOneOf(diagnostic.code, {"over-budget", "limit", "compiler-crash"});
}

/// Its first line in plain ASCII, without a comment, and with one space between words.
std::string plain(std::string_view raw) {
  llvm::StringRef line = raw.substr(0, std::min<std::size_t>(raw.find_first_of(";\r\n"), LongestText));
  std::string words;
  for (const char c : line.split("//").first)
    if (llvm::isPrint(c) && c != ' ')
      words += c;
    else if (!words.ends_with(' '))
      words += ' ';
  return std::string(trimmed(words));
}

Finding findingOf(const Checked& checked, const Diagnostic& diagnostic) {
  constexpr std::uint32_t LinesSearched = 8;
  const SourceFile& file = *checked.snapshot.file;
  Finding finding{diagnostic.function ? checked.snapshot.analysis.functions[*diagnostic.function].name : "",
                  diagnostic.code, plain(file.slice(diagnostic.range))};
  // Each build of a binary may pick other registers.
  if (checked.input.member && checked.snapshot.language == Language::Assembly) {
    finding.text.resize(std::min(finding.text.find(' '), finding.text.size()));
    return finding;
  }
  const std::uint32_t line = file.lineOf(diagnostic.range.begin);
  for (std::uint32_t back = 1; back <= std::min(line, LinesSearched) && finding.after.empty(); ++back)
    finding.after = plain(file.slice(file.lineRange(line - back)));
  return finding;
}

} // namespace

Baseline::Baseline(std::string path, bool willWrite) : path_(std::move(path)), willWrite_(willWrite) {
  const ReadResult read = FileSystem().read(normalPath(path_), MostBytes);
  if (read.failure == ReadResult::Failure::Missing && willWrite)
    return;
  if (!read.file)
    throw Unreadable{read.reason};
  text_ = concat(read.byteOrderMark ? ByteOrderMark : "", read.file->text());
  if (willWrite && read.file->text().empty())
    return;
  try {
    const Json root = Json::parse(read.file->text());
    if (const int version = root.at("wavelensBaseline"); version != Version)
      throw Unreadable{
          concat("it is a baseline of version ", version, ", and this wavelens reads version ", Version)};
    for (const Json& entry : root.at("findings"))
      unmatched_[{entry.at("file"), entry.value("gpu", "")}].push_back(
          {entry.value("function", ""), entry.at("code"), entry.value("text", ""), entry.value("after", "")});
  } catch (const Json::exception& error) {
    throw Unreadable{
        concat("it is not a baseline: ", llvm::StringRef(error.what()).split("] ").second.str())};
  }
}

Baseline::Subject Baseline::subjectOf(const Checked& checked) const {
  const Input& input = checked.input;
  const std::string file =
      input.path == "-"
          ? input.fileName()
          : fs::path(normalPath(input.path)).lexically_relative(folderOf(normalPath(path_))).string();
  // What JSON cannot hold must be lost in the same way each time.
  return {Json::parse(dump(file)),
          input.memberName().empty() && !input.runLine ? "" : checked.snapshot.analysis.target.cpu};
}

std::vector<Diagnostic> Baseline::sift(const Checked& checked) {
  const std::vector<Diagnostic>& all = checked.snapshot.diagnostics;
  std::map<const Diagnostic*, Finding> open;
  for (const Diagnostic& diagnostic : all)
    if (canBeAccepted(diagnostic))
      open.emplace(&diagnostic, findingOf(checked, diagnostic));
  const Subject subject = subjectOf(checked);

  const std::scoped_lock lock(mutex_);
  checked_.insert(subject);
  functionPatterns_ = checked.snapshot.options.functionPatterns;
  hidden_ += open.size();
  if (willWrite_)
    for (auto& [diagnostic, finding] : std::exchange(open, {}))
      fresh_[subject].push_back(std::move(finding));
  std::multiset<Finding> known(unmatched_[subject].begin(), unmatched_[subject].end());
  for (const bool isExact : {true, false})
    std::erase_if(open, [&](const auto& entry) {
      const Finding& finding = entry.second;
      const auto same =
          known.lower_bound(isExact ? finding : Finding{finding.function, finding.code, finding.text});
      if (same == known.end() || *same != Finding{finding.function, finding.code, finding.text,
                                                  isExact ? finding.after : same->after})
        return false;
      known.erase(same);
      return true;
    });
  unmatched_[subject].assign(known.begin(), known.end());
  hidden_ -= open.size();

  std::vector<Diagnostic> left;
  std::ranges::copy_if(all, std::back_inserter(left),
                       [&](const Diagnostic& d) { return !canBeAccepted(d) || open.contains(&d); });
  return left;
}

void Baseline::write() {
  Findings all = fresh_;
  for (const auto& [subject, findings] : unmatched_) {
    std::error_code ignored;
    if (fs::exists(normalPath(subject.first, folderOf(normalPath(path_))), ignored))
      std::ranges::copy_if(findings, std::back_inserter(all[subject]), [&](const Finding& finding) {
        return !checked_.contains(subject) || !isPicked(functionPatterns_, finding.function);
      });
  }
  // One finding on each line, in a fixed order, so that two branches' changes merge.
  std::vector<std::string> lines;
  for (auto& [subject, findings] : all) {
    std::ranges::sort(findings);
    for (const Finding& finding : findings) {
      Json entry{{"file", subject.first}, {"gpu", subject.second}, {"function", finding.function},
                 {"code", finding.code},  {"text", finding.text},  {"after", finding.after}};
      for (const char* key : {"gpu", "function", "after"})
        if (entry[key].get_ref<const std::string&>().empty())
          entry.erase(key);
      lines.push_back("\n  " + dump(entry, -1));
    }
  }
  const std::string text =
      concat("{\"wavelensBaseline\": ", Version, ", \"findings\": [", join(lines, ","), "\n]}\n");
  const std::error_code error =
      text_ ? replaceFile(normalPath(path_), *text_, text)
            : llvm::errorToErrorCode(llvm::writeToOutput(normalPath(path_), [&](llvm::raw_ostream& stream) {
                stream << text;
                return llvm::Error::success();
              }));
  if (error)
    throw Unreadable{concat("it could not be written: ", error.message())};
}

std::string Baseline::summary() const {
  if (willWrite_)
    return concat("Accepted ", counted(hidden_, "finding"), " into ", path_, '.');
  std::size_t gone = 0;
  for (const auto& [subject, findings] : unmatched_)
    if (checked_.contains(subject))
      gone += std::ranges::count_if(
          findings, [&](const Finding& f) { return isPicked(functionPatterns_, f.function); });
  return concat("Left out ", counted(hidden_, "finding"), " that ", path_, " accepts",
                gone > 0 ? concat("; ", gone, " more no longer occur, and --write-baseline drops them") : "",
                '.');
}

} // namespace wavelens::cli
