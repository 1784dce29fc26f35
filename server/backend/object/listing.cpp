#include "backend/object/listing.h"

#include "backend/object/descriptors.h"
#include "backend/object/frames.h"
#include "backend/object/line_table.h"
#include "backend/object/unnamed_functions.h"
#include "backend/object/wave_size.h"
#include "target/gpu.h"
#include "target/target_id.h"
#include "text/strings.h"

#include <llvm/ADT/StringMap.h>

#include <bit>
#include <set>
#include <span>

namespace wavelens::object {
namespace {

constexpr std::uint32_t WordSize = 4;
/// llc ends each function's pairs in `.AMDGPU.config` with this one, the number of spilled VGPRs.
constexpr std::uint32_t LastConfigRegister = 8;
constexpr unsigned LargestAlignment = 12;
constexpr std::string_view BranchLabel = ".Lbranch";

/// From one function's label to the next one's.
struct Stretch {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool isFunction = false;
  bool hasKernelCode = false;
  /// 0 where nothing states it.
  unsigned waveSize = 0;
  std::vector<Statement> statements;
};

using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// The section holds the pairs of all functions, one after another.
std::vector<Pairs> configsOf(const CodeObject& object) {
  std::vector<Pairs> configs;
  std::set<std::uint32_t> seen;
  for (const auto& pair : object.config) {
    if (configs.empty() || seen.contains(pair.first) || seen.contains(LastConfigRegister)) {
      configs.emplace_back();
      seen.clear();
    }
    seen.insert(pair.first);
    configs.back().push_back(pair);
  }
  return configs;
}

Target withFeature(Target target, std::string_view feature) {
  target.features += concat(target.features.empty() ? "" : ",", "+", feature);
  return target;
}

class Writer {
public:
  Writer(CodeObject object, LineTable lines, unsigned chosenWaveSize)
      : object_(std::move(object)), lines_(std::move(lines)), chosenWaveSize_(chosenWaveSize),
        configs_(configsOf(object_)) {}

  Listing write() {
    const Gpu& gpu = Gpu::of(object_.target);
    if (!gpu.isAtLeast(Generation::Gfx8))
      throw Unreadable{
          concat("LLVM 22 cannot disassemble code for ", object_.target.cpu, "; it can from GFX8 on")};
    std::vector<std::vector<Stretch>> code;
    code.reserve(object_.sections.size());
    for (CodeSection& section : object_.sections) {
      nameUnnamedFunctions(object_, section, decoderFor(gpu.waveSize));
      code.push_back(stretchesOf(section));
      for (const auto& [offset, label] : section.labels)
        if (label.isFunction)
          object_.functions.insert(label.name);
    }
    chooseWaveSize(code);
    writeTarget();
    listing_.text += lines_.fileDirectives();
    for (std::size_t i = 0; i < code.size(); ++i)
      writeSection(object_.sections[i], code[i]);
    if (!object_.descriptors.empty() && object_.version != 0) {
      listing_.text += "\n.rodata\n";
      for (const KernelDescriptor& descriptor : object_.descriptors)
        listing_.text += concat("\n.p2align 6\n", descriptorBlock(descriptor, object_, gpu));
    }
    for (const std::string& block : object_.metadata)
      listing_.text += concat("\n", block);
    return std::move(listing_);
  }

private:
  std::vector<Stretch> stretchesOf(const CodeSection& section) const {
    std::vector<Stretch> stretches(1);
    for (const auto& [offset, label] : section.labels) {
      const auto stated = object_.waveSizes.find(label.name);
      const bool hasKernelCode = object_.version == 0 && startsWithKernelCode(section.bytes.substr(offset));
      if (!label.isFunction && !hasKernelCode && stated == object_.waveSizes.end())
        continue;
      if (offset > stretches.back().begin)
        stretches.push_back({offset});
      stretches.back().isFunction = true;
      stretches.back().hasKernelCode = hasKernelCode;
      if (hasKernelCode)
        stretches.back().waveSize = waveSizeOfKernelCode(section.bytes.substr(offset));
      else if (stated != object_.waveSizes.end())
        stretches.back().waveSize = stated->second;
    }
    for (std::size_t i = 0; i < stretches.size(); ++i) {
      stretches[i].end = i + 1 < stretches.size() ? stretches[i + 1].begin : section.bytes.size();
      stretches[i].hasKernelCode &= stretches[i].end - stretches[i].begin >= KernelCodeSize;
    }
    return stretches;
  }

  const Decoder& decoderFor(unsigned waveSize) {
    const Gpu& gpu = Gpu::of(object_.target);
    const unsigned size = !gpu.hasWave32 || !gpu.hasWave64 ? gpu.waveSize : waveSize;
    return decoders_.try_emplace(size, Gpu::of(withFeature(object_.target, concat("wavefrontsize", size))))
        .first->second;
  }

  void decode(const CodeSection& section, Stretch& stretch, unsigned waveSize) {
    stretch.statements =
        statementsOf(object_, section, stretch.begin + (stretch.hasKernelCode ? KernelCodeSize : 0),
                     stretch.end, decoderFor(waveSize));
  }

  /// Inputs that the code never reads count too and make wave32 look like wave64, but never the reverse.
  std::optional<unsigned> waveSizeByConfigs(const std::vector<std::vector<Stretch>>& code) const {
    std::optional<unsigned> size;
    auto config = configs_.begin();
    for (const std::vector<Stretch>& section : code)
      for (const Stretch& stretch : section)
        if (stretch.isFunction && config != configs_.end() && size != 32)
          if (const std::optional<unsigned> shown =
                  waveSizeByVgprs(stretch.statements, config++->front().second))
            size = shown;
    return size;
  }

  /// Decodes each function for its own wave size. One that shows none goes with the first that does,
  /// else with the user's choice.
  void chooseWaveSize(std::vector<std::vector<Stretch>>& code) {
    const Gpu& gpu = Gpu::of(object_.target);
    const bool hasChoice = gpu.hasWave32 && gpu.hasWave64;
    std::vector<unsigned> sizes;
    for (std::size_t i = 0; i < code.size(); ++i)
      for (Stretch& stretch : code[i]) {
        decode(object_.sections[i], stretch, stretch.waveSize == 0 ? gpu.waveSize : stretch.waveSize);
        if (hasChoice && stretch.waveSize == 0)
          if (const std::optional<unsigned> shown = waveSizeByMasks(stretch.statements)) {
            stretch.waveSize = *shown;
            decode(object_.sections[i], stretch, *shown);
          }
        if (stretch.waveSize != 0)
          sizes.push_back(stretch.waveSize);
      }
    listing_.target = object_.target;
    if (!hasChoice)
      return;
    if (sizes.empty())
      sizes.push_back(chosenWaveSize_ != 0 ? chosenWaveSize_
                                           : waveSizeByConfigs(code).value_or(gpu.waveSize));
    if (sizes.front() != gpu.waveSize) {
      listing_.target = withFeature(listing_.target, concat("wavefrontsize", sizes.front()));
      for (std::size_t i = 0; i < code.size(); ++i)
        for (Stretch& stretch : code[i])
          if (stretch.waveSize == 0)
            decode(object_.sections[i], stretch, sizes.front());
    }
    if (std::ranges::min(sizes) != std::ranges::max(sizes))
      listing_.target = withFeature(listing_.target, "assembler-permissive-wavesize");
  }

  void writeTarget() {
    const Target& target = listing_.target;
    std::string id = concat(target.triple, "--", target.cpu);
    for (const std::string& feature : splitFeatures(object_.target.features))
      if (target.abi() == Abi::Hsa && feature != "+real-true16")
        id += concat(":", feature.substr(1), feature[0]);
    if (target.abi() != Abi::Hsa || target.features != object_.target.features ||
        contains(target.features, "real-true16"))
      listing_.text += concat("; wavelens: --triple=", target.triple, " --mcpu=", target.cpu,
                              target.features.empty() ? "" : " --mattr=", target.features, "\n");
    if (target.abi() == Abi::Hsa)
      listing_.text +=
          concat(".amdgcn_target \"", id, "\"\n.amdhsa_code_object_version ", object_.version, "\n");
  }

  /// Gives each branch's target a label, if it has none and a statement starts there.
  void labelBranches(CodeSection& section, std::vector<Stretch>& stretches) {
    std::vector<std::uint64_t> starts;
    for (const Stretch& stretch : stretches)
      for (const Statement& statement : stretch.statements)
        starts.push_back(statement.offset);
    std::set<std::uint64_t> targets;
    for (const Stretch& stretch : stretches)
      for (const Statement& statement : stretch.statements)
        if (statement.decoded.target && std::ranges::binary_search(starts, *statement.decoded.target))
          targets.insert(*statement.decoded.target);
    for (const std::uint64_t target : targets)
      if (!section.labels.contains(target))
        section.labels.emplace(target, Label{concat(BranchLabel, ++branchLabels_)});
    for (Stretch& stretch : stretches)
      for (Statement& statement : stretch.statements)
        if (statement.decoded.target && targets.contains(*statement.decoded.target))
          nameTarget(statement, section.labels.lower_bound(*statement.decoded.target)->second.name);
  }

  void writeSection(CodeSection& section, std::vector<Stretch>& stretches) {
    labelBranches(section, stretches);
    const std::string opening =
        section.name == ".text" ? ".text\n" : concat(".section ", section.name, ",\"ax\",@progbits\n");
    listing_.text += concat("\n", opening);
    for (const Stretch& stretch : stretches) {
      if (stretch.isFunction && nextConfig_ < configs_.size()) {
        listing_.text += "\n.section .AMDGPU.config\n";
        for (const auto& [number, value] : configs_[nextConfig_++])
          listing_.text += concat("  .long ", hex(number), ", ", value, "\n");
        listing_.text += opening;
      }
      if (stretch.hasKernelCode) {
        writeLabels(section, stretch.begin);
        listing_.text += kernelCodeBlock(section.bytes.substr(stretch.begin), Gpu::of(listing_.target));
      }
      writeStatements(section, stretch);
      for (auto [label, end] = section.labels.equal_range(stretch.begin); label != end; ++label)
        listing_.text += frameAssignment(object_, label->second.name, stretch.statements);
    }
    writeLabels(section, section.bytes.size());
  }

  void writeLabels(const CodeSection& section, std::uint64_t offset) {
    for (auto [entry, end] = section.labels.equal_range(offset); entry != end; ++entry) {
      const Label& label = entry->second;
      listing_.text += label.isFunction ? "\n" : "";
      if (label.isGlobal)
        listing_.text += concat(".globl ", label.name, "\n");
      if (label.isFunction)
        listing_.text += concat(".type ", label.name, ",@function\n");
      listing_.text += concat(label.name, ":\n");
    }
  }

  /// What follows a function's last jump and has no label is padding, if it is all no-ops and zeros.
  static std::size_t lengthWithoutPadding(const CodeSection& section, std::span<const Statement> statements) {
    std::size_t length = statements.size();
    for (; length > 0; --length) {
      const Statement& last = statements[length - 1];
      if (!isPadding(section, last) || section.labels.contains(last.offset))
        break;
    }
    return length == 0 || endsFlow(statements[length - 1]) ? length : statements.size();
  }

  void writeStatements(const CodeSection& section, const Stretch& stretch) {
    const std::size_t length = lengthWithoutPadding(section, stretch.statements);
    for (const Statement& statement : std::span(stretch.statements).first(length)) {
      writeLabels(section, statement.offset);
      listing_.text += lines_.directiveAt(section, statement.offset, &statement == stretch.statements.data());
      writeStatement(section, statement);
    }
    if (length == stretch.statements.size() || stretch.end == section.bytes.size())
      return;
    const std::uint64_t padding = stretch.end - stretch.statements[length].offset;
    const unsigned alignment = std::min<unsigned>(std::countr_zero(stretch.end), LargestAlignment);
    if (padding < std::uint64_t{1} << alignment)
      listing_.text += concat("  .p2align ", alignment, "\n");
    else
      for (const Statement& statement : std::span(stretch.statements).subspan(length))
        writeStatement(section, statement);
  }

  void writeStatement(const CodeSection& section, const Statement& statement) {
    const Decoded& decoded = statement.decoded;
    if (decoded.text.empty()) {
      listing_.text +=
          decoded.size == WordSize
              ? concat("  .long ", hex(wordAt(section, statement.offset)), "\n")
              : concat("  .byte ", hex(static_cast<unsigned char>(section.bytes[statement.offset])), "\n");
      return;
    }
    listing_.text += "  ";
    listing_.instructions.push_back({static_cast<Offset>(listing_.text.size()), sampleOf(statement),
                                     static_cast<std::uint32_t>(listing_.words.size()),
                                     static_cast<std::uint8_t>(decoded.size / WordSize),
                                     !statement.symbol.empty()});
    for (std::uint32_t at = 0; at + WordSize <= decoded.size; at += WordSize)
      listing_.words.push_back(wordAt(section, statement.offset + at));
    listing_.text += decoded.text;
    listing_.text += '\n';
  }

  Offset sampleOf(const Statement& statement) {
    std::string_view text = statement.decoded.text;
    // Branches that differ only in the number of their label share a sample.
    if (statement.symbol.starts_with(BranchLabel) && text.ends_with(statement.symbol))
      text.remove_suffix(statement.symbol.size() - BranchLabel.size());
    const auto [sample, isNew] = samples_.try_emplace(text, listing_.samples.size());
    if (isNew)
      listing_.samples += concat(text, '\n');
    return sample->second;
  }

  CodeObject object_;
  LineTable lines_;
  unsigned chosenWaveSize_;
  std::vector<Pairs> configs_;
  std::size_t nextConfig_ = 0;
  std::size_t branchLabels_ = 0;
  /// By wave size.
  std::map<unsigned, Decoder> decoders_;
  llvm::StringMap<Offset> samples_;
  Listing listing_;
};

} // namespace

Listing listingOf(std::string_view bytes, unsigned chosenWaveSize) {
  try {
    return Writer{readCodeObject(bytes), LineTable(readDwarfLines(bytes)), chosenWaveSize}.write();
  } catch (const Unreadable& unreadable) {
    return {.error = unreadable.reason};
  }
}

} // namespace wavelens::object
