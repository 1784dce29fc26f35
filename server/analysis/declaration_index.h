// Ties descriptors and metadata entries to the functions that they are about, and reads their figures.
#pragma once

#include "analysis/analysis.h"

#include <unordered_map>

namespace wavelens {

/// What the declarations say that a function is.
struct Listing {
  std::optional<FunctionKind> kind;
  /// It is among PAL's `.shader_functions`.
  bool isShaderFunction = false;
};

class DeclarationIndex {
public:
  explicit DeclarationIndex(const Program& program);

  bool names(std::string_view function) const { return entries_.contains(function); }
  /// Sets the function's descriptor, metadata entry, pipeline and stage.
  Listing attach(Function& function) const;
  /// A PAL stage that names no symbol is about the file's shader, if there is just one of each.
  void attachUnnamedStage(std::vector<Function>& functions) const;
  /// The pairs of `.amd_amdgpu_pal_metadata`, if the file uses that form.
  const Setting* palPairs() const { return palPairs_; }

private:
  struct Entry {
    const Declaration* descriptor = nullptr;
    const Declaration* block = nullptr;
    const Setting* metadata = nullptr;
    const Setting* pipeline = nullptr;
    std::optional<Stage> stage;
  };

  void addPipeline(const Declaration& block, const Setting& pipeline);
  void addPairs(const Declaration& block);
  static void apply(const Entry& entry, Function& function);

  std::unordered_map<std::string_view, Entry> entries_;
  std::vector<Entry> unnamedStages_;
  const Setting* palPairs_ = nullptr;
};

/// The number of a stage's first resource register, as PAL counts; the second follows it. Mesa's are four
/// times these.
std::uint32_t resourceRegisterOf(Stage stage);

/// The number under a key; the map may be null.
std::optional<std::int64_t> numberOf(const Setting* map, std::string_view key);
/// What a map of PAL's registers says of one of them.
Stated registerValue(const Setting* map, std::uint32_t number);

/// Sets the function's wave size and the figures of Function::declared.
void readDeclared(Function& function, const DeclarationIndex& index);

} // namespace wavelens
