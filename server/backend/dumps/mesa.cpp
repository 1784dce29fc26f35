// What RADV prints with RADV_DEBUG=shaders,shaderstats, and radeonsi with AMD_DEBUG: for each shader its NIR,
// then a heading and its code, and later the same heading and its statistics.
#include "backend/assembly/listing.h"
#include "backend/dumps/lines.h"
#include "target/gpu.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace wavelens::dumps {
namespace {

using llvm::StringRef;

/// Mesa's names for GPUs, where they are not LLVM's too.
constexpr std::pair<std::string_view, std::string_view> Families[] = {
    {"polaris12", "gfx803"},   {"vegam", "gfx803"},
    {"vega10", "gfx900"},      {"raven", "gfx902"},
    {"vega12", "gfx904"},      {"vega20", "gfx906"},
    {"raven2", "gfx909"},      {"renoir", "gfx90c"},
    {"arcturus", "gfx908"},    {"mi100", "gfx908"},
    {"aldebaran", "gfx90a"},   {"mi200", "gfx90a"},
    {"navi10", "gfx1010"},     {"navi12", "gfx1011"},
    {"navi14", "gfx1012"},     {"navi21", "gfx1030"},
    {"navi22", "gfx1031"},     {"navi23", "gfx1032"},
    {"vangogh", "gfx1033"},    {"navi24", "gfx1034"},
    {"rembrandt", "gfx1035"},  {"raphael_mendocino", "gfx1036"},
    {"navi31", "gfx1100"},     {"navi32", "gfx1101"},
    {"navi33", "gfx1102"},     {"phoenix", "gfx1103"},
    {"phoenix2", "gfx1103"},   {"strix1", "gfx1150"},
    {"strix_halo", "gfx1151"}, {"krackan1", "gfx1152"},
    {"navi44", "gfx1200"},     {"navi48", "gfx1201"}};

std::string gpuOfFamily(StringRef name) {
  const std::string family = name.lower();
  const auto* known = std::ranges::find(Families, family, [](const auto& pair) { return pair.first; });
  return known != std::end(Families) ? std::string(known->second) : Gpu::isKnown(family) ? family : "";
}

/// For headings such as "Pixel Shader" and "Vertex Shader as ESGS".
std::string stageOf(StringRef heading) {
  const std::string words = heading.lower();
  if (contains(words, "pixel") || contains(words, "fragment"))
    return ".ps";
  if (contains(words, "esgs") || contains(words, "geometry") || contains(words, "mesh"))
    return ".gs";
  if (contains(words, "control") || contains(words, "as ls"))
    return ".hs";
  return contains(words, "vertex") || contains(words, "evaluation") || contains(words, "copy") ? ".vs"
                                                                                               : ".cs";
}

std::string nameOf(StringRef heading) {
  std::string name = heading.take_front(60).lower();
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return name.empty() || llvm::isDigit(name.front()) ? "shader" + name : name;
}

/// What the header of a shader's NIR states.
struct Nir {
  std::optional<Setting> workgroupSize;
  /// In bytes for each lane.
  std::optional<std::int64_t> scratch;
};

class Reader {
public:
  explicit Reader(std::string_view text) : lines_(text) {}

  Dump read() {
    for (StringRef before; !lines_.atEnd();) {
      const StringRef line = lines_.take();
      if (line == "disasm:")
        readCode(before.empty() || before.size() > LongestHeading ? line.drop_back() : before);
      else if (line.starts_with("Shader ") && line.ends_with(" disassembly:"))
        readPart(before, line);
      else if (line == "*** SHADER STATS ***")
        readStatistics(before.rtrim(':'));
      else
        readHeader(line);
      before = line.empty() ? before : line;
    }
    return std::move(dump_);
  }

private:
  static constexpr std::size_t LongestHeading = 200;

  void readHeader(StringRef line) {
    const auto [key, value] = line.split(':');
    if (key == "shader" && value.contains("MESA_SHADER_"))
      nir_ = {};
    else if (key == "scratch")
      nir_.scratch = parseInteger(value.trim());
    else if (isOneOf(key, {"workgroup-size", "workgroup_size", "local-size"}) && !value.contains("variable"))
      nir_.workgroupSize = statedList(lines_, ".threadgroup_dimensions", key, value.trim());
    else if (line.consume_front("name = ") && !gpuOfFamily(line).empty())
      dump_.cpus = {gpuOfFamily(line)};
  }

  /// radeonsi prints a shader's prolog, main part and epilog one after the other.
  void readPart(StringRef before, StringRef line) {
    if (isInParts_ && !before.ends_with(":"))
      return addLines(dump_.shaders.back());
    readCode(before.ends_with(":") && before.size() <= LongestHeading ? before.drop_back()
                                                                      : line.drop_back());
    isInParts_ = true;
  }

  void readCode(StringRef heading) {
    DumpedShader& shader = dump_.shaders.emplace_back(nameOf(heading), lines_.rangeOf(heading));
    shader.stage = stageOf(heading);
    // The NIR of all a graphics pipeline's stages comes before the first one's code.
    const Nir nir = std::exchange(nir_, {});
    if (shader.stage == ".cs" && nir.workgroupSize)
      shader.stated.children.push_back(*nir.workgroupSize);
    if (shader.stage == ".cs" && nir.scratch)
      scratchOfNir_[shader.heading] = *nir.scratch;
    awaitingStatistics_[heading] = dump_.shaders.size() - 1;
    isInParts_ = false;
    addLines(shader);
  }

  /// The program that is being run may print among the lines, so other text ends them only after an end.
  void addLines(DumpedShader& shader) {
    for (bool isAfterEnd = false; !lines_.atEnd(); lines_.take()) {
      const StringRef line = lines_.peek();
      if (line == "disasm:")
        break;
      if (addCodeLine(lines_, line, shader)) {
        isAfterEnd = endsFlow(lines_.slice(shader.lines.back().text));
      } else if (!line.empty() && !line.starts_with(";") &&
                 (isAfterEnd || line.contains("Shader") || line.contains("SHADER") ||
                  startsWithAny(line, {"After ", "ACO ", "/* constant data"}))) {
        break;
      }
    }
    // Mesa's default, and no race is made up by reading wave32 code so.
    shader.waveSize = waveSizeOfCode(lines_, shader).value_or(64);
  }

  void readStatistics(StringRef heading) {
    auto awaiting = awaitingStatistics_.find(heading);
    if (awaiting == awaitingStatistics_.end() && isInParts_)
      awaiting = awaitingStatistics_.find(lines_.slice(dump_.shaders.back().heading));
    isInParts_ = false;
    if (awaiting == awaitingStatistics_.end())
      return;
    DumpedShader& shader = dump_.shaders[awaiting->second];
    awaitingStatistics_.erase(awaiting);
    std::vector<Setting>& stated = shader.stated.children;
    while (lines_.peek().contains(": ")) {
      const auto [key, rest] = lines_.take().split(':');
      const StringRef value = llvm::getToken(rest).first;
      if (key.equals_insensitive("VGPRs"))
        stated.push_back(statedNumber(lines_, ".vgpr_count", key, value));
      else if (key == "LDS size" || (key == "LDS" && rest.ends_with("bytes")))
        stated.push_back(statedNumber(lines_, ".lds_size", key, value));
      else if (key == "Scratch size" || key == "Scratch")
        addScratch(shader, key, value);
    }
  }

  /// It is stated for a wave, whose size the code may not show. It is then wave32 if a lane would else get
  /// less than the NIR needs.
  void addScratch(DumpedShader& shader, StringRef key, StringRef value) const {
    Setting size = statedNumber(lines_, ".scratch_memory_size", key, value);
    const auto needed = scratchOfNir_.find(shader.heading);
    const bool isWaveKnown = waveSizeOfCode(lines_, shader).has_value();
    if (!size.number || (size.number != 0 && !isWaveKnown && needed == scratchOfNir_.end()))
      return;
    if (size.number != 0 && !isWaveKnown && *size.number / 64 < needed->second)
      shader.waveSize = 32;
    size.text = std::to_string(*size.number /= shader.waveSize);
    Setting isOn = size;
    isOn.key = ".scratch_en";
    isOn.number = size.number > 0;
    isOn.text = size.number > 0 ? "true" : "false";
    shader.stated.children.insert(shader.stated.children.end(), {size, isOn});
  }

  Lines lines_;
  Dump dump_{.triple = "amdgcn-mesa-mesa3d"};
  /// The last one.
  Nir nir_;
  /// By the shader's heading.
  std::map<Range, std::int64_t> scratchOfNir_;
  /// The last shader under each heading, as an index into Dump::shaders.
  std::map<StringRef, std::size_t> awaitingStatistics_;
  bool isInParts_ = false;
};

} // namespace

Dump readMesaDump(std::string_view text) {
  const StringRef all = text;
  if (!all.contains("disasm:") && !all.contains(" disassembly:"))
    return {};
  Dump dump = Reader(text).read();
  // Assembly may have a label of that name.
  return std::ranges::any_of(dump.shaders, hasEncodings) || all.contains("MESA_SHADER_") ? dump : Dump{};
}

} // namespace wavelens::dumps
