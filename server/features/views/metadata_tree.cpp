// The descriptors and the metadata that a file produces, as one tree of names and values.
#include "features/views/metadata_tree.h"

#include "analysis/function_names.h"
#include "analysis/stack.h"
#include "reference/glossary.h"
#include "reference/packed.h"
#include "reference/settings.h"
#include "text/strings.h"

#include <map>
#include <tuple>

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

/// A register's setting is keyed by its number, perhaps with its name after that, or by its name alone.
std::optional<std::int64_t> registerNumberOf(std::string_view key) {
  if (const std::optional<std::int64_t> number = parseInteger(key.substr(0, key.find(' '))))
    return number;
  return reference::registerNumbered(key);
}

class TreeBuilder {
public:
  explicit TreeBuilder(const Analysis& analysis)
      : program_(*analysis.program), gpu_(*analysis.gpu), directives_(reference::descriptorDirectives(gpu_)) {
    for (const Function& function : analysis.functions)
      if (const Stated& stated = function.declared.backendStackSize;
          stated && stackOf(function).backendStackSize > stated.value)
        shortStacks_[stated.setting] = &function;
  }

  MetadataNode rootOf(const Declaration& declaration) {
    kind_ = declaration.kind;
    MetadataNode root{std::string(titleOf(kind_))};
    if (declaration.function != NoSymbol)
      root.value = program_.symbols[declaration.function].name;
    root.site = inSource(declaration.site);
    root.children = childrenOf(declaration.root, {}, 1);
    if (kind_ == Declaration::Kind::Descriptor)
      appendDefaults(declaration.root, root.children);
    return root;
  }

private:
  /// The code generator wrote the settings of IR and MIR.
  std::optional<Site> inSource(Site site) const {
    return program_.compilation || site.range.size() == 0 ? std::nullopt : std::optional(site);
  }

  /// `under` is the key that says what the children's keys mean.
  std::vector<MetadataNode> childrenOf(const Setting& parent, std::string_view under, unsigned level) {
    std::vector<MetadataNode> nodes;
    if (level > DeepestLevel)
      return nodes;
    for (const Setting& child : parent.children) {
      MetadataNode node = nodeOf(child, under, level);
      if (parent.shape == Setting::Shape::List) {
        node.name = concat('[', nodes.size(), ']');
        node.value = node.children.empty() ? node.value : identityOf(child);
        node.site = node.children.empty() ? inSource(child.valueSite) : node.children.front().site;
      }
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

  MetadataNode nodeOf(const Setting& setting, std::string_view under, unsigned level) {
    const bool isEntry = setting.key.empty() || isOneOf(under, {".shader_functions", ".shaders"});
    MetadataNode node{setting.key, {}, meaningOf(under, setting.key), inSource(setting.keySite)};
    if (setting.shape == Setting::Shape::Scalar) {
      node.value = valueOf(setting);
      decodeRegister(setting, node);
      explainShortStack(setting, node);
    } else if (isListOfScalars(setting)) {
      std::vector<std::string> items(setting.children.size());
      std::transform(setting.children.begin(), setting.children.end(), items.begin(), valueOf);
      node.value = concat('[', join(items, ", "), ']');
    } else {
      node.children = childrenOf(setting, isEntry ? under : setting.key, level + 1);
    }
    return node;
  }

  /// Hovers and the resource view give the need under this key's name, and the two must not seem to clash.
  void explainShortStack(const Setting& setting, MetadataNode& node) const {
    const auto found = shortStacks_.find(&setting);
    if (found == shortStacks_.end())
      return;
    const Function& function = *found->second;
    node.meaning = concat(function.compiled ? "LLVM 22's figure, which is only the own frame. " : "",
                          shortNameOf(function), " needs ",
                          counted(*stackOf(function).backendStackSize, "byte"), " with its callees.");
  }

  void decodeRegister(const Setting& setting, MetadataNode& node) const {
    if (!setting.number || kind_ == Declaration::Kind::HsaMetadata || setting.key.starts_with('.'))
      return;
    const std::optional<std::int64_t> number = registerNumberOf(setting.key);
    if (!number)
      return;
    const std::optional<reference::Decoded> decoded =
        reference::decodeRegister(*number, *setting.number, gpu_);
    node.name = decoded ? decoded->name : hex(*number);
    node.value = hex(static_cast<std::uint32_t>(*setting.number));
    for (const reference::Field& field : decoded.value_or(reference::Decoded{}).fields)
      node.children.push_back({field.name, concat(field.value), field.meaning, node.site});
  }

  void appendDefaults(const Setting& descriptor, std::vector<MetadataNode>& nodes) const {
    MetadataNode defaults{"Defaults", {}, "What holds on this GPU for the directives that are left out."};
    for (const reference::SettingFacts& facts : directives_)
      if (facts.onlyOn.empty() && !facts.byDefault.empty() && !descriptor.find(facts.name))
        defaults.children.push_back({std::string(facts.name), facts.byDefault, std::string(facts.meaning)});
    if (!defaults.children.empty())
      nodes.push_back(std::move(defaults));
  }

  /// A library repeats the same few keys for thousands of kernels, and each look-up searches a table.
  std::string meaningOf(std::string_view under, std::string_view key) {
    const auto [entry, isNew] = meanings_.try_emplace({kind_, under, key});
    if (isNew)
      entry->second = lookUp(under, key);
    return std::string(entry->second);
  }

  std::string_view lookUp(std::string_view under, std::string_view key) const {
    using reference::MetadataKind;
    if (kind_ == Declaration::Kind::KernelCode)
      return reference::KernelCodeKeys.meaningOf(key);
    const MetadataKind metadata =
        kind_ == Declaration::Kind::HsaMetadata ? MetadataKind::Hsa : MetadataKind::Pal;
    const std::optional<reference::SettingFacts> facts =
        kind_ == Declaration::Kind::Descriptor ? reference::descriptorDirective(key, gpu_)
                                               : reference::metadataKey(metadata, under, key, gpu_);
    return facts ? facts->meaning : std::string_view();
  }

  const Program& program_;
  const Gpu& gpu_;
  const std::vector<reference::SettingFacts> directives_;
  /// Each `.backend_stack_size` that is below its function's need.
  std::map<const Setting*, const Function*> shortStacks_;
  /// Of the declaration in hand.
  Declaration::Kind kind_ = Declaration::Kind::Descriptor;
  std::map<std::tuple<Declaration::Kind, std::string_view, std::string_view>, std::string_view> meanings_;
};

} // namespace

std::vector<MetadataNode> metadataTreeOf(const Snapshot& snapshot) {
  if (!snapshot.analysis.gpu)
    return {};
  TreeBuilder builder(snapshot.analysis);
  std::vector<MetadataNode> roots;
  for (const Declaration& declaration : snapshot.program().declarations)
    roots.push_back(builder.rootOf(declaration));
  return roots;
}

} // namespace wavelens
