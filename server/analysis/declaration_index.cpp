#include "analysis/declaration_index.h"

#include "text/strings.h"

#include <algorithm>

namespace wavelens {
namespace {

struct StageNames {
  Stage stage;
  std::string_view key;
  /// What PAL calls the entry point unless the metadata names another.
  std::string_view symbol;
  std::uint32_t resourceRegister;
};

constexpr std::array<StageNames, 7> Stages{{
    {Stage::Cs, ".cs", "_amdgpu_cs_main", 0x2E12},
    {Stage::Ps, ".ps", "_amdgpu_ps_main", 0x2C0A},
    {Stage::Vs, ".vs", "_amdgpu_vs_main", 0x2C4A},
    {Stage::Gs, ".gs", "_amdgpu_gs_main", 0x2C8A},
    {Stage::Hs, ".hs", "_amdgpu_hs_main", 0x2D0A},
    {Stage::Es, ".es", "_amdgpu_es_main", 0x2CCA},
    {Stage::Ls, ".ls", "_amdgpu_ls_main", 0x2D4A},
}};

std::span<const Setting> childrenOf(const Setting* setting) {
  return setting ? std::span<const Setting>(setting->children) : std::span<const Setting>{};
}

std::string_view kernelNameOf(const Setting& kernel) {
  const Setting* symbol = kernel.find(".symbol");
  if (symbol && symbol->text.ends_with(".kd"))
    return std::string_view(symbol->text).substr(0, symbol->text.size() - 3);
  const Setting* name = kernel.find(".name");
  return name ? std::string_view(name->text) : std::string_view{};
}

} // namespace

std::uint32_t resourceRegisterOf(Stage stage) {
  return Stages[static_cast<std::size_t>(stage)].resourceRegister;
}

DeclarationIndex::DeclarationIndex(const Program& program) {
  for (const Declaration& declaration : program.declarations) {
    if (declaration.function != NoSymbol) {
      Entry& entry = entries_[program.symbols[declaration.function].name];
      // Mesa kernels have both, and the runtime goes by amd_kernel_code_t.
      if (!entry.descriptor || declaration.kind != Declaration::Kind::Config)
        entry.descriptor = &declaration;
    } else if (declaration.kind == Declaration::Kind::HsaMetadata) {
      for (const Setting& kernel : childrenOf(declaration.root.find("amdhsa.kernels"))) {
        Entry& entry = entries_[kernelNameOf(kernel)];
        entry.block = &declaration;
        entry.metadata = &kernel;
      }
    } else if (declaration.kind == Declaration::Kind::PalMetadata) {
      for (const Setting& pipeline : childrenOf(declaration.root.find("amdpal.pipelines")))
        addPipeline(declaration, pipeline);
      addPairs(declaration);
    }
  }
  entries_.erase("");
}

void DeclarationIndex::addPipeline(const Declaration& block, const Setting& pipeline) {
  for (const Setting& function : childrenOf(pipeline.find(".shader_functions")))
    entries_[function.key] = {nullptr, &block, &function, &pipeline};
  const Setting* stages = pipeline.find(".hardware_stages");
  for (const StageNames& names : Stages) {
    const Setting* stage = stages ? stages->find(names.key) : nullptr;
    if (!stage)
      continue;
    const Entry entry{nullptr, &block, stage, &pipeline, names.stage};
    const Setting* symbol = stage->find(".entry_point_symbol");
    if (!symbol && !stage->find(".entry_point"))
      unnamedStages_.push_back(entry);
    symbol = symbol ? symbol : stage->find(".entry_point");
    entries_[symbol ? symbol->text : names.symbol] = entry;
  }
}

void DeclarationIndex::addPairs(const Declaration& block) {
  for (const StageNames& names : Stages) {
    if (!block.root.find(std::to_string(names.resourceRegister)))
      continue;
    palPairs_ = &block.root;
    unnamedStages_.push_back(entries_[names.symbol] = {nullptr, &block, nullptr, nullptr, names.stage});
  }
}

void DeclarationIndex::apply(const Entry& entry, Function& function) {
  function.declared = {entry.descriptor, entry.metadata, entry.pipeline};
  function.declared.descriptorIsBroken = entry.descriptor && entry.descriptor->isBroken;
  function.declared.metadataIsBroken = entry.block && entry.block->isBroken;
  function.declared.statesStage = entry.stage.has_value();
  function.stage = entry.stage.value_or(Stage::Cs);
}

Listing DeclarationIndex::attach(Function& function) const {
  const auto found = entries_.find(function.name);
  if (found == entries_.end()) {
    const auto* named = std::ranges::find(Stages, function.name, &StageNames::symbol);
    if (named == Stages.end())
      return {};
    apply({.stage = named->stage}, function);
    return {FunctionKind::Shader};
  }
  const Entry& entry = found->second;
  apply(entry, function);
  if (entry.descriptor && entry.descriptor->kind == Declaration::Kind::Config) {
    for (const StageNames& names : Stages) {
      if (entry.descriptor->root.find(std::to_string(names.resourceRegister * 4))) {
        function.stage = names.stage;
        function.declared.statesStage = true;
      }
    }
    // llc writes the section before ordinary functions too, so only the code can tell.
    return function.stage == Stage::Cs ? Listing{} : Listing{FunctionKind::Shader};
  }
  if (entry.stage)
    return {FunctionKind::Shader};
  return entry.pipeline ? Listing{.isShaderFunction = true} : Listing{FunctionKind::Kernel};
}

void DeclarationIndex::attachUnnamedStage(std::vector<Function>& functions) const {
  const auto isShader = [](const Function& function) { return function.kind == FunctionKind::Shader; };
  if (unnamedStages_.size() != 1 || std::ranges::count_if(functions, isShader) != 1)
    return;
  if (Function& shader = *std::ranges::find_if(functions, isShader); !shader.declared.metadata)
    apply(unnamedStages_.front(), shader);
}

} // namespace wavelens
