// The code generator's passes as a list, and where in it a file stands.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace llvm {
class MachineFunction;
class MachineModuleInfoWrapperPass;
class Pass;
class raw_pwrite_stream;
} // namespace llvm

namespace wavelens::codegen {

class Machine;

constexpr std::string_view FrameLoweringPass = "prologepilog";

/// The name that llc's options know a pass by; empty if it has none.
std::string_view nameOf(const llvm::Pass& pass);

/// A selector, and the index of the first pass to run in the pipeline that has it.
struct Entrance {
  bool globalIsel = false;
  std::uint32_t pass = 0;

  std::uint32_t number() const { return pass * 2 + (globalIsel ? 1 : 0); }
};

/// The passes from an entrance to assembly, after those that only hold state. The caller owns them.
std::vector<llvm::Pass*> passesFrom(Entrance entrance, const Machine& machine,
                                    llvm::MachineModuleInfoWrapperPass& machineModule,
                                    llvm::raw_pwrite_stream& assembly);

class Pipeline {
public:
  explicit Pipeline(const Machine& machine) : machine_(machine) {}

  Entrance entranceOfIr();
  /// Where the options say, if the function can stand there; else where its instructions suggest.
  Entrance entranceOf(const llvm::MachineFunction& function);
  /// The options start the pipeline after this pass.
  bool isStatedAfter(std::string_view pass);
  bool runs(Entrance entrance, std::string_view pass);

private:
  const std::vector<std::string>& names(bool globalIsel);

  const Machine& machine_;
  std::array<std::vector<std::string>, 2> names_;
};

} // namespace wavelens::codegen
