#include "backend/codegen/function_info.h"

#include "text/strings.h"

#include <llvm/CodeGen/MIRYamlMapping.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/Target/TargetMachine.h>

namespace wavelens::codegen {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

std::string scalarOf(llvm::yaml::Node* node) {
  llvm::SmallString<64> storage;
  auto* scalar = llvm::dyn_cast_or_null<llvm::yaml::ScalarNode>(node);
  return scalar ? scalar->getValue(storage).str() : std::string();
}

void flatten(llvm::yaml::Node* node, const std::string& key, Entries& entries) {
  if (auto* map = llvm::dyn_cast_or_null<llvm::yaml::MappingNode>(node)) {
    for (llvm::yaml::KeyValueNode& pair : *map) {
      const std::string inner = concat(key, key.empty() ? "" : ".", scalarOf(pair.getKey()));
      flatten(pair.getValue(), inner, entries);
    }
  } else if (auto* list = llvm::dyn_cast_or_null<llvm::yaml::SequenceNode>(node)) {
    for (llvm::yaml::Node& item : *list)
      flatten(&item, key, entries);
  } else {
    entries.emplace_back(key, scalarOf(node));
  }
}

} // namespace

FunctionInfo::FunctionInfo(const llvm::MachineFunction& function) {
  std::unique_ptr<llvm::yaml::MachineFunctionInfo> info(function.getTarget().convertFuncInfoToYAML(function));
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::yaml::Output output(stream);
  output.setWriteDefaultValues(true);
  output << info;
  llvm::SourceMgr sources;
  llvm::yaml::Stream documents(text, sources);
  flatten(documents.begin()->getRoot(), "", entries_);
}

std::string_view FunctionInfo::text(std::string_view key) const {
  const auto found = std::ranges::find(entries_, key, &Entries::value_type::first);
  return found == entries_.end() ? std::string_view() : found->second;
}

std::uint64_t FunctionInfo::number(std::string_view key) const { return parseInteger(text(key)).value_or(0); }

RegRange FunctionInfo::registers(std::string_view key) const {
  const RegRange range = registersNamed(text(key)).value_or(RegRange{});
  // Stand-ins such as $private_rsrc_reg are no registers.
  return isSgpr(range.first) || isVgpr(range.first) ? range : RegRange{};
}

} // namespace wavelens::codegen
