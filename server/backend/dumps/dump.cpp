#include "backend/dumps/lines.h"

#include "text/strings.h"

#include <map>
#include <set>

namespace wavelens {
namespace {

/// A log may hold many pipelines, each with its own `_amdgpu_cs_main`.
void makeNamesUnique(std::vector<DumpedShader>& shaders) {
  std::set<std::string> taken;
  std::map<std::string, unsigned> counts;
  for (DumpedShader& shader : shaders) {
    const std::string stem = shader.name;
    while (!taken.insert(shader.name).second)
      shader.name = concat(stem, '_', ++counts[stem] + 1);
  }
}

} // namespace

std::optional<Dump> readDump(std::string_view text) {
  for (const auto read : {dumps::readMesaDump, dumps::readLlpcDump, dumps::readRgaListing}) {
    Dump dump = read(text);
    std::erase_if(dump.shaders, [](const DumpedShader& shader) {
      return std::ranges::all_of(shader.lines, &DumpedLine::isLabel);
    });
    makeNamesUnique(dump.shaders);
    if (!dump.shaders.empty() || dump.sp3Heading)
      return dump;
  }
  return std::nullopt;
}

} // namespace wavelens
