// The figures of a build, function by function: from its files, or from a saved report.
#pragma once

#include "cli/command_line.h"
#include "cli/output.h"

#include <array>

namespace wavelens {
class Engine;
}

namespace wavelens::cli {

struct ComparedFigure {
  /// For `--fail-on`.
  std::string_view name;
  std::string_view heading;
  bool moreIsBetter = false;
};

inline constexpr std::array ComparedFigures{ComparedFigure{"vgprs", "VGPRs"},
                                            ComparedFigure{"agprs", "AGPRs"},
                                            ComparedFigure{"sgprs", "SGPRs"},
                                            ComparedFigure{"scratch", "scratch"},
                                            ComparedFigure{"spills", "spills"},
                                            ComparedFigure{"lds", "LDS"},
                                            ComparedFigure{"occupancy", "occupancy", true},
                                            ComparedFigure{"conflicts", "bank conflicts"},
                                            ComparedFigure{"cycles", "loop cycles"},
                                            ComparedFigure{"warnings", "warnings"}};

struct Amount {
  std::uint64_t value = 0;
  /// The truth may be worse.
  bool isOpen = false;

  bool operator==(const Amount&) const = default;
};

struct BuiltFunction {
  /// From the folder that holds all of the build.
  std::string file;
  std::string gpu;
  std::string symbol;
  /// In the order of ComparedFigures; nothing where it is not known.
  std::array<std::optional<Amount>, ComparedFigures.size()> figures;
};

struct Build {
  std::vector<BuiltFunction> functions;
  /// What could not be read, or has errors, so that its figures may be wrong.
  std::vector<Trouble> troubles;
};

/// A path that ends in .json is a saved report.
Build readBuild(const std::string& path, const Invocation& invocation, Engine& engine);

} // namespace wavelens::cli
