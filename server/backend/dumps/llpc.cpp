// What `amdllpc -v` prints of its ELF file, as AMDVLK does in a pipeline dump: each section under a line such
// as ".note (size = 812 bytes)", with the code in .AMDGPU.disasm and PAL's metadata in .note.
#include "backend/dumps/lines.h"
#include "target/gpu.h"
#include "target/target_id.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <span>

namespace wavelens::dumps {
namespace {

using llvm::StringRef;

constexpr StringRef CodeSection = ".AMDGPU.disasm (size = ";

bool isSectionHeading(StringRef line) { return line.contains(" (size = ") && line.ends_with(" bytes)"); }

bool isBlockLabel(StringRef name) { return startsWithAny(name, {"BB", ".L", "_L"}); }

/// ".cs" for "_amdgpu_cs_main"; empty for any other name.
std::string stageOf(StringRef name) {
  const bool isEntry = name.consume_front("_amdgpu_") && name.substr(2).starts_with("_main");
  return isEntry && isOneOf(name.take_front(2), {"cs", "ps", "vs", "gs", "hs", "es", "ls"})
             ? concat('.', std::string_view(name.take_front(2)))
             : "";
}

class Reader {
public:
  explicit Reader(std::string_view text) : lines_(text) {}

  Dump read() {
    while (!lines_.atEnd()) {
      const StringRef line = lines_.take();
      // Each ELF file starts with its null section, and has its code and its note in either order.
      if (line.starts_with("(null) (size = ") || line.starts_with("// LLPC final ELF info"))
        endPipeline();
      else if (line.starts_with(CodeSection))
        readCode();
      else if (line.starts_with("PalMetadata "))
        readMetadata();
      else
        readTarget(line);
    }
    endPipeline();
    return std::move(dump_);
  }

private:
  /// From the note's target id, or from the attributes in the IR.
  void readTarget(StringRef line) {
    std::string cpu;
    if (line.starts_with("amdgcn-") || line.starts_with("amdgpu"))
      cpu = parseTriple(line.take_until([](char c) { return c == '\0' || c == ' '; })).cpu;
    else if (line.starts_with("attributes #"))
      cpu = line.split(R"("target-cpu"=")").second.split('"').first;
    if (Gpu::isKnown(cpu) && cpu.starts_with("gfx"))
      dump_.cpus = {cpu};
  }

  void readCode() {
    if (dump_.shaders.size() > firstOfPipeline_)
      endPipeline();
    while (!lines_.atEnd() && !isSectionHeading(lines_.peek()) && !lines_.peek().starts_with("====")) {
      DumpedShader next;
      if (!addCodeLine(lines_, lines_.take(), next))
        continue;
      const DumpedLine& line = next.lines.back();
      const StringRef text = lines_.slice(line.text);
      if (line.isLabel && !isBlockLabel(text))
        dump_.shaders.push_back({.name = text.str(), .heading = line.text, .stage = stageOf(text)});
      else if (dump_.shaders.size() > firstOfPipeline_)
        dump_.shaders.back().lines.push_back(line);
    }
  }

  /// A map opens with a brace at the end of its key's line, and closes at the end of its last entry's.
  void readMetadata() {
    std::vector<StringRef> open;
    while (!lines_.atEnd() && !lines_.peek().empty() && !isSectionHeading(lines_.peek())) {
      const StringRef line = lines_.take();
      const auto [word, rest] = llvm::getToken(line);
      const StringRef key = word.rtrim(':');
      const StringRef value = rest.take_until([](char c) { return c == '{' || c == '}'; }).trim();
      const StringRef group = open.size() >= 2 ? open[open.size() - 2] : "";
      if ((group == ".hardware_stages" || group == ".shader_functions") && !value.empty())
        entries_[open.back().str()].children.push_back(value.starts_with("[")
                                                           ? statedList(lines_, key.str(), key, value)
                                                           : statedNumber(lines_, key.str(), key, value));
      if (key.starts_with("COMPUTE_NUM_THREAD_"))
        threadCounts_.push_back(statedNumber(lines_, "", key, value));
      for (const char c : line) {
        if (c == '{')
          open.push_back(key);
        else if (c == '}' && !open.empty())
          open.pop_back();
      }
    }
  }

  /// The stage whose entry point the metadata says a function is.
  std::string statedStageOf(const std::string& name) const {
    for (const std::string_view stage : {".cs", ".ps", ".vs", ".gs", ".hs", ".es", ".ls"})
      for (const std::string_view key : {".entry_point_symbol", ".entry_point"})
        if (const auto entry = entries_.find(stage);
            entry != entries_.end() && entry->second.find(key) && entry->second.find(key)->text == name)
          return std::string(stage);
    return {};
  }

  void endPipeline() {
    for (DumpedShader& shader : std::span(dump_.shaders).subspan(firstOfPipeline_)) {
      if (std::string stage = statedStageOf(shader.name); !stage.empty())
        shader.stage = std::move(stage);
      std::vector<Setting>& stated = shader.stated.children;
      stated = std::move(entries_[shader.stage.empty() ? shader.name : shader.stage].children);
      if (shader.stage == ".cs" && threadCounts_.size() == 3 &&
          !shader.stated.find(".threadgroup_dimensions"))
        stated.push_back({.shape = Setting::Shape::List,
                          .key = ".threadgroup_dimensions",
                          .keySite = threadCounts_.front().keySite,
                          .children = threadCounts_});
      const Setting* wave = shader.stated.find(".wavefront_size");
      shader.waveSize =
          wave && wave->number ? (wave->number == 32 ? 32 : 64) : waveSizeOfCode(lines_, shader).value_or(64);
    }
    firstOfPipeline_ = dump_.shaders.size();
    entries_.clear();
    threadCounts_.clear();
  }

  Lines lines_;
  Dump dump_{.triple = "amdgcn-unknown-amdpal"};
  /// An index into Dump::shaders.
  std::size_t firstOfPipeline_ = 0;
  /// By the key of a stage, or the name of a function.
  std::map<std::string, Setting, std::less<>> entries_;
  std::vector<Setting> threadCounts_;
};

} // namespace

Dump readLlpcDump(std::string_view text) {
  return StringRef(text).contains(CodeSection) ? Reader(text).read() : Dump{};
}

} // namespace wavelens::dumps
