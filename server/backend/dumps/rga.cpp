// The listings of the Radeon GPU Analyzer and of AMD's own drivers. Most are in SP3, from "shader main" to
// "end", with each instruction's address and words in a comment. Those of its LLVM-based compilers follow
// "Disassembly for NAME".
#include "backend/assembly/statement_edges.h"
#include "backend/dumps/lines.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

namespace wavelens::dumps {
namespace {

using llvm::StringRef;

constexpr StringRef LlvmHeading = "Disassembly for ";

/// Some drivers say GFX10 for both of its generations.
std::vector<std::string> gpusOfAsic(StringRef asic) {
  const std::pair<std::string_view, std::vector<std::string>> families[] = {{"SI", {"gfx600"}},
                                                                            {"CI", {"gfx700"}},
                                                                            {"VI", {"gfx803"}},
                                                                            {"GFX9", {"gfx900", "gfx906"}},
                                                                            {"GFX10", {"gfx1030", "gfx1010"}},
                                                                            {"GFX10_1", {"gfx1010"}},
                                                                            {"GFX10_3", {"gfx1030"}},
                                                                            {"GFX11", {"gfx1100"}},
                                                                            {"GFX11_5", {"gfx1150"}},
                                                                            {"GFX12", {"gfx1200"}}};
  std::string name = asic.upper();
  std::ranges::replace(name, '.', '_');
  for (const auto& [family, gpus] : families)
    if (family == name)
      return gpus;
  return {};
}

/// The "CS" of "type(CS)"; nothing for a line that is no such call.
std::optional<StringRef> argumentOf(StringRef line, StringRef name) {
  if (!line.consume_front(name) || !line.ltrim().starts_with("("))
    return std::nullopt;
  return line.ltrim().drop_front().split(')').first.trim();
}

class Reader {
public:
  explicit Reader(std::string_view text) : lines_(text) {}

  Dump read() {
    while (!lines_.atEnd()) {
      StringRef line = lines_.take();
      if (line.consume_front("shader ") && startsShader())
        readShader(identifierAt(line.ltrim()), true);
      else if (line.consume_front(LlvmHeading))
        readShader(identifierAt(line.ltrim().ltrim('&')), false);
    }
    if (std::ranges::none_of(dump_.shaders, hasEncodings))
      return {.sp3Heading = firstSp3Heading_};
    return std::move(dump_);
  }

private:
  /// A macro of LLVM's assembler may be called `shader` too.
  bool startsShader() const {
    constexpr int Reach = 16;
    Lines ahead = lines_;
    for (int i = 0; i < Reach; ++i)
      if (const StringRef line = ahead.take(); argumentOf(line, "asic") || argumentOf(line, "type"))
        return true;
    return false;
  }

  void readShader(StringRef name, bool isSp3) {
    if (name.empty() || llvm::isDigit(name.front()))
      return;
    DumpedShader& shader = dump_.shaders.emplace_back(name.str(), lines_.rangeOf(name));
    shader.stage =
        name.starts_with("_amdgpu_") && name.substr(10) == "_main" ? "." + name.substr(8, 2).str() : ".cs";
    if (isSp3 && !firstSp3Heading_)
      firstSp3Heading_ = shader.heading;
    while (!lines_.atEnd() && !lines_.peek().starts_with(LlvmHeading)) {
      const StringRef line = lines_.take();
      if (llvm::getToken(line).first == "end")
        break;
      if (!addCodeLine(lines_, line, shader))
        readHeader(line, shader);
    }
    // Drivers have stated wave64 for wave32 code.
    shader.waveSize = waveSizeOfCode(lines_, shader).value_or(shader.waveSize);
  }

  void readHeader(StringRef line, DumpedShader& shader) {
    const StringRef key = identifierAt(line);
    const std::optional<StringRef> value = key.empty() ? std::nullopt : argumentOf(line, key);
    if (!value)
      return;
    if (key == "asic")
      dump_.cpus = gpusOfAsic(*value);
    else if (key == "type" && isOneOf(value->lower(), {"cs", "ps", "vs", "gs", "hs", "es", "ls"}))
      shader.stage = "." + value->lower();
    else if (key == "wave_size")
      shader.waveSize = *value == "32" ? 32 : 64;
    else if (key == "vgpr_count" || key == "sgpr_count")
      shader.stated.children.push_back(statedNumber(lines_, "." + key.str(), key, *value));
  }

  Lines lines_;
  Dump dump_{.triple = "amdgcn-unknown-amdpal"};
  std::optional<Range> firstSp3Heading_;
};

} // namespace

Dump readRgaListing(std::string_view text) {
  return StringRef(text).contains("shader ") || StringRef(text).contains(LlvmHeading) ? Reader(text).read()
                                                                                      : Dump{};
}

} // namespace wavelens::dumps
