// A HIP program without headers, compiled by Clang into each form that wavelens reads.
#pragma once

#include "cli/process.h"
#include "engine/snapshot.h"

namespace wavelens::testing {

class Hip {
public:
  enum class Form : std::uint8_t { Assembly, Ir, Mir, Object, LinkedObject };
  static constexpr std::array Forms{Form::Assembly, Form::Ir, Form::Mir, Form::Object, Form::LinkedObject};

  /// The source is saved as k.hip.
  Hip(std::string_view source, std::string_view cpu, const std::string& debugFlag = "-gline-tables-only");

  const Folder& folder() const { return folder_; }
  /// Writes the form into the folder, and gives its name there.
  std::string compile(Form form) const;
  SnapshotRef analysed(Form form) const;

private:
  void run(std::string_view tool, std::vector<std::string> arguments) const;

  Folder folder_;
  std::string cpu_;
};

} // namespace wavelens::testing
