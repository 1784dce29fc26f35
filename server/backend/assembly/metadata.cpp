#include "backend/assembly/metadata.h"

#include "backend/assembly/statement_edges.h"
#include "text/strings.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/BinaryFormat/AMDGPUMetadataVerifier.h>
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace wavelens {
namespace {

constexpr unsigned DeepestNesting = 32;

/// The assembler takes its own comments out before it reads the YAML.
std::string withoutComments(std::string_view block) {
  std::string text(block.size(), ' ');
  for (std::string_view rest = block; !rest.empty();) {
    const std::string_view statement = statementAt(skipBlanks(rest));
    statement.copy(&text[statement.data() - block.data()], statement.size());
    rest = afterStatement(rest);
    text[rest.data() - block.data() - 1] = rest.empty() && !block.ends_with('\n') ? text.back() : '\n';
  }
  return text;
}

class YamlReader {
public:
  YamlReader(std::string_view block, SourceMap& sources)
      : block_(block), text_(withoutComments(block)), sources_(sources) {}

  Metadata read() {
    llvm::SourceMgr manager;
    manager.setDiagHandler(
        [](const llvm::SMDiagnostic& d, void* self) { static_cast<YamlReader*>(self)->fail(d); }, this);
    llvm::yaml::Stream stream(text_, manager);
    if (auto document = stream.begin(); document != stream.end())
      fill(result_.root, document->getRoot(), 0);
    return std::move(result_);
  }

private:
  Site siteOf(llvm::StringRef text) {
    return sources_.siteOf(block_.substr(text.data() - text_.data(), text.size()));
  }

  void fail(const llvm::SMDiagnostic& diagnostic) {
    const std::size_t at =
        std::min<std::size_t>(diagnostic.getLoc().getPointer() - text_.data(), text_.size());
    if (!result_.syntaxError)
      result_.syntaxError = {siteOf(statementAt(std::string_view(text_).substr(at))),
                             diagnostic.getMessage().str()};
  }

  void fill(Setting& setting, llvm::yaml::Node* node, unsigned depth) {
    if (!node || depth > DeepestNesting)
      return;
    if (auto* scalar = llvm::dyn_cast<llvm::yaml::ScalarNode>(node)) {
      llvm::SmallString<64> storage;
      setting.text = scalar->getValue(storage);
      setting.valueSite = siteOf(scalar->getRawValue());
      setting.number =
          isOneOf(setting.text, {"true", "false"}) ? setting.text == "true" : parseInteger(setting.text);
    } else if (auto* list = llvm::dyn_cast<llvm::yaml::SequenceNode>(node)) {
      setting.shape = Setting::Shape::List;
      for (llvm::yaml::Node& item : *list) {
        Setting& child = setting.children.emplace_back();
        fill(child, &item, depth + 1);
        child.keySite = child.children.empty() ? child.valueSite : child.children.front().keySite;
      }
    } else if (auto* map = llvm::dyn_cast<llvm::yaml::MappingNode>(node)) {
      setting.shape = Setting::Shape::Map;
      for (llvm::yaml::KeyValueNode& pair : *map) {
        Setting key;
        fill(key, pair.getKey(), depth + 1);
        Setting& child = setting.children.emplace_back(
            Setting{.key = key.text, .keySite = key.valueSite, .valueSite = key.valueSite});
        fill(child, pair.getValue(), depth + 1);
      }
    }
  }

  std::string_view block_;
  std::string text_;
  SourceMap& sources_;
  Metadata result_;
};

llvm::msgpack::DocNode nodeOf(const Setting& setting, llvm::msgpack::Document& document) {
  llvm::msgpack::DocNode node = document.getEmptyNode();
  if (setting.shape == Setting::Shape::Scalar)
    node.fromString(setting.text);
  else if (setting.shape == Setting::Shape::List)
    node = document.getArrayNode();
  else
    node = document.getMapNode();
  for (const Setting& child : setting.children) {
    if (setting.shape == Setting::Shape::List)
      node.getArray().push_back(nodeOf(child, document));
    else
      node.getMap()[child.key] = nodeOf(child, document);
  }
  return node;
}

/// The least that the verifier accepts at each level; each key here is one that it requires.
constexpr std::string_view LeastMetadata = R"(
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: k, .symbol: k.kd, .kernarg_segment_size: 0, .group_segment_fixed_size: 0,
      .private_segment_fixed_size: 0, .kernarg_segment_align: 4, .wavefront_size: 64, .sgpr_count: 0,
      .vgpr_count: 0, .max_flat_workgroup_size: 64, .args: [{ .size: 4, .offset: 0, .value_kind: by_value }] }
)";

/// Puts the file's keys into sound metadata one at a time, so that LLVM's verifier says which one is wrong.
class FaultFinder {
public:
  FaultFinder() { document_.fromYAML(LeastMetadata); }

  std::optional<MetadataFault> find(const Setting& root, Site block) {
    return inMap(root, block, document_.getRoot().getMap());
  }

private:
  bool isSound() {
    return llvm::AMDGPU::HSAMD::V3::MetadataVerifier(/*Strict=*/false).verify(document_.getRoot());
  }

  std::optional<MetadataFault> inMap(const Setting& map, Site site, llvm::msgpack::MapDocNode sound) {
    for (const Setting& child : map.children)
      if (std::optional<MetadataFault> fault = inEntry(child, sound))
        return fault;
    std::vector<std::string> missing;
    for (const auto& [key, value] : sound)
      if (key.getString() != ".args" && !map.find(key.getString()))
        missing.push_back(key.getString().str());
    if (missing.empty())
      return std::nullopt;
    return MetadataFault{site, concat(listed(missing), missing.size() == 1 ? " is" : " are", " missing")};
  }

  std::optional<MetadataFault> inEntry(const Setting& entry, llvm::msgpack::MapDocNode sound) {
    const bool isRequired = sound.find(entry.key) != sound.end();
    if (isRequired && isOneOf(entry.key, {"amdhsa.kernels", ".args"}) &&
        entry.shape == Setting::Shape::List) {
      for (const Setting& item : entry.children)
        if (std::optional<MetadataFault> fault =
                inMap(item, item.keySite, sound[entry.key].getArray()[0].getMap()))
          return fault;
      return std::nullopt;
    }
    const llvm::msgpack::DocNode before = sound[entry.key];
    sound[entry.key] = nodeOf(entry, document_);
    if (!isSound())
      return MetadataFault{entry.valueSite,
                           concat(entry.text.empty() ? "this" : concat('\'', entry.text, '\''),
                                  " is not a valid value of ", entry.key)};
    if (isRequired)
      sound[entry.key] = before;
    else
      sound.erase(document_.getNode(entry.key));
    return std::nullopt;
  }

  llvm::msgpack::Document document_;
};

} // namespace

Metadata readMetadata(std::string_view block, SourceMap& sources) {
  return YamlReader(block, sources).read();
}

std::optional<MetadataFault> findHsaFault(const Setting& root, Site block) {
  return FaultFinder().find(root, block);
}

} // namespace wavelens
