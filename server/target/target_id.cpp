// The spellings of a target.
#include "target/target_id.h"

#include "target/gpu.h"
#include "text/strings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Triple.h"

namespace wavelens {
namespace {

using llvm::StringRef;

constexpr std::string_view DroppedGpus[] = {"gfx940", "gfx941"};

std::string genericGpu(StringRef major, StringRef minor) {
  if (std::string name = concat("gfx", major, '-', minor, "-generic"); Gpu::isKnown(name))
    return name;
  if (std::string name = concat("gfx", major, "-generic");
      (minor.empty() || minor == "0") && Gpu::isKnown(name))
    return name;
  std::string prefix = concat("gfx", major, minor);
  for (const std::string& name : Gpu::names())
    if (name.starts_with(prefix))
      return name;
  return prefix;
}

/// `version` is the "11.00" of "amdgpu11.00".
void readVersion(StringRef version, TargetId& id) {
  const auto [major, minor] = version.split('.');
  if (minor.size() >= 2) {
    id.cpu = concat("gfx", major, minor);
    return;
  }
  id.familyPrefix = concat("gfx", major, minor);
  id.familyCpu = genericGpu(major, minor);
}

/// Where the dash before a target id's GPU is.
std::size_t endOfTriple(StringRef spelling) {
  std::size_t dash = spelling.find_insensitive("-gfx");
  if (dash != StringRef::npos)
    return dash;
  constexpr int Components = 4;
  dash = 0;
  for (int i = 0; i < Components && dash != StringRef::npos; ++i)
    dash = spelling.find('-', dash + 1);
  return dash;
}

std::string otherArchitecture(StringRef name) {
  const bool known = llvm::Triple(name).getArch() != llvm::Triple::UnknownArch ||
                     llvm::Triple::getArchTypeForLLVMName(name) != llvm::Triple::UnknownArch;
  return known ? name.str() : "";
}

} // namespace

TargetId parseTriple(std::string_view spelling) {
  const std::string lower = lowerCase(trimmed(spelling));
  const StringRef architecture = StringRef(lower).split('-').first;
  StringRef version = architecture;
  const bool isNewSpelling =
      version.consume_front("amdgpu") && (version.empty() || llvm::isDigit(version[0]));
  if (!isNewSpelling && architecture != "amdgcn")
    return {.otherArchitecture = otherArchitecture(architecture)};

  const std::size_t end = endOfTriple(lower);
  TargetId id = end == StringRef::npos ? TargetId{} : parseCpu(lower.substr(end + 1));
  StringRef rest = StringRef(lower).slice(architecture.size(), end);
  if (end != StringRef::npos)
    rest = rest.rtrim('-');
  id.triple = concat("amdgcn", rest);
  if (isNewSpelling && !version.empty() && id.cpu.empty())
    readVersion(version, id);
  return id;
}

TargetId parseCpu(std::string_view spelling) {
  const std::string lower = lowerCase(trimmed(spelling));
  // Code object v3 wrote "gfx900+xnack".
  const StringRef name = StringRef(lower).take_until([](char c) { return c == ':' || c == '+'; });
  TargetId id;
  if (name != "generic" && name != "generic-hsa")
    id.cpu = name;
  const StringRef settings = StringRef(lower).drop_front(name.size());
  for (const std::string_view feature : {"sramecc", "xnack"}) {
    if (settings.contains(concat(':', feature, '-')))
      id.features.push_back(concat('-', feature));
    else if (settings.contains(feature))
      id.features.push_back(concat('+', feature));
  }
  return id;
}

std::string normalTriple(const std::string& triple) { return llvm::Triple::normalize(triple); }

std::vector<std::string> splitFeatures(std::string_view list) {
  std::vector<std::string> features;
  for (StringRef feature : llvm::split(list, ',')) {
    feature = feature.trim();
    if (!feature.empty())
      features.push_back(concat(feature[0] == '+' || feature[0] == '-' ? "" : "+", feature));
  }
  return features;
}

std::string_view successorOf(std::string_view cpu) {
  return llvm::is_contained(DroppedGpus, cpu) ? "gfx942" : "";
}

std::string explainUnknownGpu(std::string_view cpu) {
  if (const std::string_view successor = successorOf(cpu); !successor.empty())
    return concat("LLVM no longer supports ", cpu, ", an early form of ", successor, "; the file is read as ",
                  successor);
  std::vector<std::string> similar;
  for (std::size_t length = cpu.size(); length > std::string_view("gfx").size() && similar.empty(); --length)
    for (const std::string& name : Gpu::names())
      if (name.starts_with(cpu.substr(0, length)))
        similar.push_back(name);
  return concat("'", cpu, "' is not a GPU that LLVM 22 knows; ",
                similar.empty() ? "its names look like gfx942" : "it has " + listed(similar));
}

std::string gpuNamedIn(std::string_view path) {
  const std::string lower = lowerCase(path);
  for (std::size_t at = lower.rfind("gfx"); at != std::string::npos; at = lower.rfind("gfx", at - 1)) {
    const auto isHere = [&](std::string_view name) {
      return lower.compare(at, name.size(), name) == 0 && !llvm::isDigit(lower[at + name.size()]);
    };
    if (const auto found = llvm::find_if(Gpu::names(), isHere); found != Gpu::names().end())
      return *found;
    if (const auto* found = llvm::find_if(DroppedGpus, isHere); found != std::end(DroppedGpus))
      return std::string(successorOf(*found));
    if (at == 0)
      break;
  }
  return {};
}

} // namespace wavelens
