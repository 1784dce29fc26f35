// Metadata notes as the directives that would make them.
#include "backend/object/code_object.h"
#include "text/strings.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Support/Endian.h>

namespace wavelens::object {
namespace {

using llvm::msgpack::DocNode;
using llvm::msgpack::Type;

std::optional<DocNode> childOf(DocNode node, llvm::StringRef key) {
  if (!node.isMap())
    return std::nullopt;
  const auto found = node.getMap().find(key);
  return found == node.getMap().end() ? std::nullopt : std::optional(found->second);
}

/// Metadata 2.x has a bit for each stage in its registers, which is set for wave32.
std::optional<unsigned> waveSizeInRegisters(DocNode pipeline, std::string_view stage) {
  constexpr unsigned ComputeDispatchInitiator = 0x2E00;
  constexpr unsigned SpiPsInControl = 0xA1B6;
  constexpr unsigned VgtShaderStagesEn = 0xA2D5;
  static const std::map<std::string_view, std::pair<unsigned, unsigned>> Bits = {
      {".cs", {ComputeDispatchInitiator, 15}},
      {".ps", {SpiPsInControl, 15}},
      {".hs", {VgtShaderStagesEn, 21}},
      {".gs", {VgtShaderStagesEn, 22}},
      {".vs", {VgtShaderStagesEn, 23}}};
  std::optional<DocNode> registers = childOf(pipeline, ".registers");
  const auto bit = Bits.find(stage);
  if (!registers || !registers->isMap() || registers->getMap().empty() || bit == Bits.end())
    return std::nullopt;
  const auto value = registers->getMap().find(pipeline.getDocument()->getNode(bit->second.first));
  const bool isSet = value != registers->getMap().end() && value->second.getKind() == Type::UInt &&
                     (value->second.getUInt() >> bit->second.second & 1) != 0;
  return isSet ? 32 : 64;
}

void addStageWaveSize(DocNode pipeline, DocNode stageName, DocNode stage, CodeObject& object) {
  std::optional<unsigned> size =
      stageName.isString() ? waveSizeInRegisters(pipeline, stageName.getString()) : std::nullopt;
  if (const std::optional<DocNode> stated = childOf(stage, ".wavefront_size");
      stated && stated->getKind() == Type::UInt)
    size = stated->getUInt() == 32 ? 32 : 64;
  if (!size)
    return;
  for (const llvm::StringRef key : {".entry_point", ".entry_point_symbol"})
    if (const std::optional<DocNode> name = childOf(stage, key); name && name->isString())
      object.waveSizes[assemblyName(name->getString())] = *size;
}

void addPalWaveSizes(DocNode root, CodeObject& object) {
  std::optional<DocNode> pipelines = childOf(root, "amdpal.pipelines");
  if (!pipelines || !pipelines->isArray())
    return;
  for (const DocNode pipeline : pipelines->getArray())
    if (std::optional<DocNode> stages = childOf(pipeline, ".hardware_stages"); stages && stages->isMap())
      for (const auto& stage : stages->getMap())
        addStageWaveSize(pipeline, stage.first, stage.second, object);
}

std::string registerPairs(std::string_view contents) {
  std::vector<std::string> words;
  for (; contents.size() >= 8; contents.remove_prefix(8))
    for (const std::size_t at : {0, 4})
      words.push_back(hex(llvm::support::endian::read32le(&contents[at])));
  return concat(".amd_amdgpu_pal_metadata ", join(words, ", "), "\n");
}

} // namespace

void addNote(std::string_view owner, std::uint32_t type, std::string_view contents, CodeObject& object) {
  const Abi abi = object.target.abi();
  if (owner == "AMD" && type == llvm::ELF::NT_AMD_PAL_METADATA && abi == Abi::Pal && contents.size() >= 8)
    object.metadata.push_back(registerPairs(contents));
  if (owner != "AMDGPU" || type != llvm::ELF::NT_AMDGPU_METADATA || abi == Abi::Mesa)
    return;
  llvm::msgpack::Document document;
  if (!document.readFromBlob(contents, /*Multi=*/false) || !document.getRoot().isMap())
    throw Unreadable{"this code object is damaged: its metadata note is not a MessagePack map"};
  addPalWaveSizes(document.getRoot(), object);
  document.setHexMode(abi == Abi::Pal);
  std::string yaml;
  llvm::raw_string_ostream stream(yaml);
  document.toYAML(stream);
  const std::string_view directive = abi == Abi::Pal ? "amdgpu_pal_metadata" : "amdgpu_metadata";
  object.metadata.push_back(concat(".", directive, "\n", yaml, ".end_", directive, "\n"));
}

} // namespace wavelens::object
