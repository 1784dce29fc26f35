// What keeps a kernel from being loaded or dispatched as it is declared. docs/launching.md gives the source
// of each rule.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

struct LaunchFault {
  enum class Rule : std::uint8_t {
    Lds,
    Workgroup,
    CodeAlignment,
    DescriptorAlignment,
    Symbol,
    Linkage,
    Arguments,
    ArgumentsSize,
    Pointer,
  };
  enum class Certainty : std::uint8_t {
    /// No launch works.
    Certain,
    /// It takes luck to work, as when nothing aligns a section.
    Likely,
    /// Some launches work, or the author may mean it.
    Possible,
  };

  Rule rule = Rule::Lds;
  Site site;
  std::string message;
  Certainty certainty = Certainty::Certain;
  std::optional<std::pair<Site, std::string>> related;
};

const std::vector<LaunchFault>& launchFaultsOf(const Function& function);
/// The first fault that is certain, or null. A kernel that has one has no occupancy.
const LaunchFault* whyNoLaunch(const Function& function);

/// Adds the faults of the list of arguments, and of how the code uses them.
void findArgumentFaults(const Function& kernel, std::vector<LaunchFault>& faults);

} // namespace wavelens
