// LLVM's code generator, set up as llc sets it up for the same target and options. Options are globals of the
// process, so a worker makes one of these.
#pragma once

#include "target/target.h"

#include <memory>
#include <optional>
#include <vector>

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace wavelens::codegen {

/// Where the options start the pipeline.
struct StatedStart {
  /// The first of these that is in the pipeline counts.
  std::vector<std::string> passes;
  bool isAfter = false;
  /// For a pass that runs several times, as in `-start-before=greedy,1`.
  std::optional<unsigned> instance;
};

class Machine {
public:
  /// Options that LLVM 22 does not take are left out.
  Machine(const Target& target, const std::vector<std::string>& flags, bool readsMir);
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  llvm::TargetMachine& get() const { return *machine_; }
  const Target& target() const { return target_; }
  const StatedStart& statedStart() const { return statedStart_; }
  std::string dataLayout() const;
  /// Gives a function the GPU unless it names its own, and adds the features to its own.
  void applyTarget(llvm::Function& function) const;

private:
  Target target_;
  StatedStart statedStart_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

} // namespace wavelens::codegen
