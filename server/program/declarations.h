// What a file says about its code: kernel descriptors and metadata, each as a tree of keys with their places.
#pragma once

#include "program/instruction.h"

namespace wavelens {

/// One key and its value. The items of a list have no key.
struct Setting {
  enum class Shape : std::uint8_t { Scalar, Map, List };

  Shape shape = Shape::Scalar;
  std::string key;
  Site keySite;
  /// A scalar after macro expansion, without quotes.
  std::string text;
  Site valueSite;
  /// Its value, if it is an integer, an expression that has one, or `true` or `false`.
  std::optional<std::int64_t> number;
  std::vector<Setting> children;

  const Setting* find(std::string_view name) const {
    for (const Setting& child : children)
      if (child.key == name)
        return &child;
    return nullptr;
  }
  void forEachSite(auto& visit) {
    visit(keySite);
    visit(valueSite);
    for (Setting& child : children)
      child.forEachSite(visit);
  }
};

struct Declaration {
  enum class Kind : std::uint8_t {
    /// `.amdhsa_kernel`: keys such as ".amdhsa_next_free_vgpr".
    Descriptor,
    /// `.amd_kernel_code_t`: keys such as "workitem_vgpr_count".
    KernelCode,
    HsaMetadata,
    /// The pairs of `.amd_amdgpu_pal_metadata` are keyed by the register's number in decimal.
    PalMetadata,
    /// The pairs of one `.AMDGPU.config` section, keyed by the register's number in decimal.
    Config,
  };

  Kind kind = Kind::Descriptor;
  /// The directive that opens it.
  Site site;
  /// The function that it is about; none for metadata.
  SymbolId function = NoSymbol;
  Setting root;
  /// LLVM rejected it, so a key that seems to be missing may only be misspelt.
  bool isBroken = false;
};

} // namespace wavelens
