// The findings that a project has accepted for now, so that only new ones fail its build. A finding is known
// by its file, function, code and text, and not by its line. docs/ci.md describes the stored format.
#pragma once

#include "cli/output.h"

#include <mutex>

namespace wavelens::cli {

/// Any thread may call its members. All throw Unreadable.
class Baseline {
public:
  struct Finding {
    std::string function;
    std::string code;
    /// What the finding marks, and the line before that, which tells equal ones apart.
    std::string text;
    std::string after;

    auto operator<=>(const Finding&) const = default;
  };

  /// One that is to be written need not exist yet.
  Baseline(std::string path, bool willWrite);

  /// The result's diagnostics that are not in the baseline. One that is to be written takes them in first.
  std::vector<Diagnostic> sift(const Checked& checked);
  /// Keeps what it had for the files and functions that were not checked, unless the file is gone.
  void write();
  /// For people: what was left out or written.
  std::string summary() const;

private:
  /// The file's path from the baseline's folder, and the GPU where a file has several results.
  using Subject = std::pair<std::string, std::string>;
  using Findings = std::map<Subject, std::vector<Finding>>;

  Subject subjectOf(const Checked& checked) const;

  const std::string path_;
  const bool willWrite_;
  std::optional<std::string> text_;
  std::mutex mutex_;
  /// Those of the file that no result has matched so far.
  Findings unmatched_;
  Findings fresh_;
  std::set<Subject> checked_;
  std::vector<std::string> functionPatterns_;
  std::size_t hidden_ = 0;
};

} // namespace wavelens::cli
