// The descriptors and the metadata that a file produces, as one tree of names and values.
#include "features/views/metadata_tree.h"

#include "text/strings.h"

namespace wavelens {
namespace {

/// No schema nests this deep, and the reply must not grow with a file that does.
constexpr unsigned DeepestLevel = 16;

std::string_view titleOf(Declaration::Kind kind) {
  switch (kind) {
  case Declaration::Kind::Descriptor:
    return "Kernel descriptor";
  case Declaration::Kind::KernelCode:
    return "Kernel code header";
  case Declaration::Kind::HsaMetadata:
    return "HSA metadata";
  case Declaration::Kind::PalMetadata:
    return "PAL metadata";
  case Declaration::Kind::Config:
    return "Register settings";
  }
  return {};
}

/// "16", or "16 (0x10)" and "136 (slot + 16)" where the file spells it another way.
std::string valueOf(const Setting& scalar) {
  if (!scalar.number || isOneOf(scalar.text, {"true", "false"}))
    return scalar.text;
  const std::string decimal = concat(*scalar.number);
  return scalar.text.empty() || scalar.text == decimal ? decimal : concat(decimal, " (", scalar.text, ')');
}

bool isListOfScalars(const Setting& setting) {
  return setting.shape == Setting::Shape::List &&
         std::all_of(setting.children.begin(), setting.children.end(),
                     [](const Setting& item) { return item.shape == Setting::Shape::Scalar; });
}

/// What tells one kernel or argument in a list from the next.
std::string identityOf(const Setting& item) {
  for (const std::string_view key : {".name", ".value_kind"})
    if (const Setting* identity = item.find(key))
      return identity->text;
  return {};
}

class TreeBuilder {
public:
  explicit TreeBuilder(const Snapshot& snapshot) : program_(snapshot.program()) {}

  MetadataNode rootOf(const Declaration& declaration) const {
    MetadataNode root{std::string(titleOf(declaration.kind))};
    if (declaration.function != NoSymbol)
      root.value = program_.symbols[declaration.function].name;
    root.site = inSource(declaration.site);
    root.children = childrenOf(declaration.root, 1);
    return root;
  }

private:
  /// The code generator wrote the settings of IR and MIR.
  std::optional<Site> inSource(Site site) const {
    return program_.compilation || site.range.size() == 0 ? std::nullopt : std::optional(site);
  }

  std::vector<MetadataNode> childrenOf(const Setting& parent, unsigned level) const {
    std::vector<MetadataNode> nodes;
    if (level > DeepestLevel)
      return nodes;
    for (const Setting& child : parent.children) {
      MetadataNode node = nodeOf(child, level);
      if (parent.shape == Setting::Shape::List) {
        node.name = concat('[', nodes.size(), ']');
        node.value = node.children.empty() ? node.value : identityOf(child);
        node.site = node.children.empty() ? inSource(child.valueSite) : node.children.front().site;
      }
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

  MetadataNode nodeOf(const Setting& setting, unsigned level) const {
    MetadataNode node{setting.key};
    node.site = inSource(setting.keySite);
    if (setting.shape == Setting::Shape::Scalar) {
      node.value = valueOf(setting);
    } else if (isListOfScalars(setting)) {
      std::vector<std::string> items(setting.children.size());
      std::transform(setting.children.begin(), setting.children.end(), items.begin(), valueOf);
      node.value = concat('[', join(items, ", "), ']');
    } else {
      node.children = childrenOf(setting, level + 1);
    }
    return node;
  }

  const Program& program_;
};

} // namespace

std::vector<MetadataNode> metadataTreeOf(const Snapshot& snapshot) {
  const TreeBuilder builder(snapshot);
  std::vector<MetadataNode> roots;
  for (const Declaration& declaration : snapshot.program().declarations)
    roots.push_back(builder.rootOf(declaration));
  return roots;
}

} // namespace wavelens
