// The faults of a kernel's resources, its alignment and its symbols.
#include "analysis/launch_faults.h"

#include "analysis/declaration_index.h"
#include "analysis/occupancy.h"
#include "analysis/provenance.h"
#include "analysis/register_counts.h"
#include "target/resources.h"
#include "text/strings.h"

#include <algorithm>
#include <set>

namespace wavelens {
namespace {

using Rule = LaunchFault::Rule;
using Certainty = LaunchFault::Certainty;

constexpr std::int64_t LargestWorkgroup = 1024;
constexpr unsigned CodeAlignment = 256;
constexpr unsigned DescriptorAlignment = 64;

bool isDefined(const Symbol* symbol) { return symbol && (symbol->site.range.size() > 0 || symbol->isCode()); }

/// The entries of `amdhsa.kernels` that are about no function of the file, each with the function to tell it
/// on: the one of its `.name`, else a kernel that has no entry, else the first.
std::multimap<FunctionId, const Setting*> strayEntriesOf(const Analysis& analysis) {
  std::set<const Setting*> attached;
  std::map<std::string_view, FunctionId> unlisted;
  for (const Function& function : analysis.functions) {
    attached.insert(function.declared.metadata);
    if (function.declared.descriptor && !function.declared.metadata)
      unlisted.emplace(function.name, function.id);
  }
  std::multimap<FunctionId, const Setting*> strays;
  for (const Declaration& block : analysis.program->declarations) {
    const Setting* kernels = block.root.find("amdhsa.kernels");
    for (const Setting& entry : kernels ? std::span(kernels->children) : std::span<const Setting>{}) {
      if (attached.contains(&entry) || !entry.find(".symbol") || !entry.find(".name"))
        continue;
      auto owner = unlisted.find(entry.find(".name")->text);
      owner = owner == unlisted.end() && unlisted.size() == 1 ? unlisted.begin() : owner;
      strays.emplace(owner == unlisted.end() ? NoFunction : owner->second, &entry);
    }
  }
  return strays;
}

class Finder {
public:
  explicit Finder(const Function& function)
      : function_(function), analysis_(*function.analysis), program_(function.program()),
        declared_(function.declared), launch_(analysis_.launches.of(function.name)) {}

  std::vector<LaunchFault> find() {
    if (function_.isEntryPoint() && function_.stage == Stage::Cs && !declared_.descriptorIsBroken) {
      checkLds();
      checkWorkgroup();
    }
    if (function_.compiled || analysis_.target.abi() != Abi::Hsa)
      return std::move(faults_);
    if (assemblesWhole(analysis_)) {
      checkSymbols();
      checkPlacement();
    }
    if (function_.kind == FunctionKind::Kernel && declared_.metadata && !declared_.metadataIsBroken)
      findArgumentFaults(function_, faults_);
    return std::move(faults_);
  }

private:
  LaunchFault& add(Rule rule, Site site, std::string message, Certainty certainty = Certainty::Certain) {
    return faults_.emplace_back(LaunchFault{rule, site, std::move(message), certainty});
  }
  /// The declarations of IR and MIR are not in the file.
  Site siteOf(const Setting* setting) const {
    return !setting || function_.compiled        ? function_.site
           : setting->valueSite.range.size() > 0 ? setting->valueSite
                                                 : setting->keySite;
  }
  const Setting* inMetadata(std::string_view key) const {
    return declared_.metadata && !declared_.metadataIsBroken ? declared_.metadata->find(key) : nullptr;
  }

  void checkLds() {
    const std::uint64_t own = ldsSizeOf(function_).value_or(0), added = launch_.dynamicLds.value_or(0);
    const unsigned most = mostLds(*function_.gpu);
    if (own + added <= most)
      return;
    const Stated stated = declared_.ldsSize.primary ? declared_.ldsSize.primary : declared_.ldsSize.metadata;
    add(Rule::Lds, siteOf(stated.setting),
        concat("it needs ", own + added, " bytes of LDS",
               added > 0 ? concat(", with the ", added, " of --dynamic-lds") : "", ", and a workgroup on ",
               function_.gpu->name, " can have ", most));
  }

  /// The work-items that the metadata asks for, if it does and they are possible.
  std::optional<std::int64_t> requiredWorkItems(const Setting* required, const Setting* most) {
    if (!required || required->children.size() != 3)
      return std::nullopt;
    std::int64_t items = 1;
    bool isStated = false;
    for (const Setting& side : required->children) {
      items *= std::clamp<std::int64_t>(side.number.value_or(1), 0, UINT16_MAX);
      isStated |= side.number.value_or(0) != 0;
    }
    if (!isStated)
      return std::nullopt;
    const std::int64_t limit = most ? most->number.value_or(LargestWorkgroup) : LargestWorkgroup;
    if (items >= 1 && items <= std::min(limit, LargestWorkgroup))
      return items;
    add(Rule::Workgroup, siteOf(required),
        items == 0 ? concat(required->key, " has a side of 0; write 1 for a dimension that is not used")
                   : concat(required->key, " asks for ", items, " work-items, and ",
                            items > LargestWorkgroup ? concat("a workgroup has at most ", LargestWorkgroup)
                                                     : concat(most->key, " allows ", limit)),
        looksCompiled(function_) ? Certainty::Possible : Certainty::Certain);
    return std::nullopt;
  }

  /// All waves of a workgroup run at once, on the SIMDs of one compute unit or workgroup processor.
  void checkWorkgroup() {
    const Setting* most = inMetadata(".max_flat_workgroup_size");
    const Setting* required =
        inMetadata(declared_.pipeline ? ".threadgroup_dimensions" : ".reqd_workgroup_size");
    if (most && most->number && *most->number < 1) {
      add(Rule::Workgroup, siteOf(most), concat(most->key, " allows no work-item"));
      return;
    }
    std::optional<std::int64_t> items = requiredWorkItems(required, most);
    if (const auto& size = launch_.workgroupSize)
      items = (*size)[0] * (*size)[1] * (*size)[2];
    const Stated& vgprs = declared_.vgprs.primary;
    if (!vgprs || dynamicVgprBlock(function_) != 0 || (!items && (!most || !most->number)))
      return;
    const Gpu& gpu = function_.gpu->hasWave32
                         ? variantOf(*function_.gpu, function_.waveSize, isInCuMode(function_))
                         : *function_.gpu;
    const unsigned room = wavesByVgprs(gpu, std::min<std::uint64_t>(vgprs.value, UINT16_MAX), 0) *
                          simdsPerWorkgroup(gpu) * function_.waveSize;
    if (items.value_or(most ? std::min(most->number.value_or(0), LargestWorkgroup) : 0) <= room)
      return;
    const std::string fits =
        concat("with ", vgprs.value, " VGPRs a workgroup on ", gpu.name, " can have ", room, " work-items");
    LaunchFault& fault =
        items ? add(Rule::Workgroup, siteOf(launch_.workgroupSize ? vgprs.setting : required),
                    concat(fits, ", and ", launch_.workgroupSize ? "--workgroup-size" : required->key,
                           " asks for ", *items))
              : add(Rule::Workgroup, siteOf(most),
                    concat(fits, ", so a larger launch fails though ", most->key, " allows it"),
                    Certainty::Possible);
    if (siteOf(vgprs.setting) != fault.site)
      fault.related = {siteOf(vgprs.setting), "the VGPRs of each wave"};
  }

  void checkSymbol(const Setting& entry, bool isOwn) {
    const Setting& name = *entry.find(".symbol");
    const Symbol* symbol = symbolNamed(analysis_, name.text);
    const bool hasDescriptor = isOwn && declared_.descriptor;
    if (hasDescriptor && declared_.descriptor->kind != Declaration::Kind::Descriptor)
      return;
    if (name.text.ends_with(".kd") && (isDefined(symbol) || (symbol && symbol->isDeclared))) {
      const std::string code = name.text.substr(0, name.text.size() - 3);
      const Symbol* label = symbolNamed(analysis_, code);
      if (label && !isDefined(label) && label->assignments.empty() && !label->isDeclared)
        add(Rule::Symbol, siteOf(&name),
            concat("the descriptor '", name.text, "' is for '", code, "', and there is no such label"));
      return;
    }
    add(Rule::Symbol, siteOf(&name),
        concat(".symbol is '", name.text, "', which is no kernel descriptor of this file",
               hasDescriptor ? concat("; the descriptor is '", function_.name, ".kd'") : ""),
        looksCompiled(function_) || (isOwn && !hasDescriptor && !isDefined(symbol) && !hasAnyDescriptor())
            ? Certainty::Possible
            : Certainty::Certain);
  }

  bool hasAnyDescriptor() const {
    return std::ranges::count(program_.declarations, Declaration::Kind::Descriptor, &Declaration::kind) > 0;
  }

  void checkSymbols() {
    if (inMetadata(".symbol"))
      checkSymbol(*declared_.metadata, true);
    const auto& strays = analysis_.results.get("stray metadata", [&] { return strayEntriesOf(analysis_); });
    for (auto [stray, end] = strays.equal_range(function_.id); stray != end; ++stray)
      checkSymbol(*stray->second, true);
    // These are no fault of this function, but the loader refuses the whole file for them.
    if (function_.id == 0 && hasAnyDescriptor())
      for (auto [stray, end] = strays.equal_range(NoFunction); stray != end; ++stray)
        checkSymbol(*stray->second, false);
  }

  void checkAlignment(Rule rule, const Symbol& label, Site site, std::string_view what, unsigned alignment) {
    const std::string cure = concat("; put .p2align ", std::countr_zero(alignment), " before it");
    if (label.address % alignment != 0)
      add(rule, site,
          concat("its ", what, " is ", counted(label.address % alignment, "byte"), " past a multiple of ",
                 alignment, cure));
    // The listing of a code object does not say how its sections were aligned.
    else if (label.sectionAlignment < alignment && label.isExported && declared_.metadata &&
             !program_.countsAreRounded)
      add(rule, site,
          concat("nothing aligns its ", what, " to ", alignment, " bytes, so the linker may put it anywhere",
                 cure),
          Certainty::Likely);
  }

  /// A kernel that neither is global nor has metadata is not yet meant to be loaded.
  void checkPlacement() {
    if (!declared_.descriptor || declared_.descriptor->kind != Declaration::Kind::Descriptor)
      return;
    const Symbol* code = symbolNamed(analysis_, function_.name);
    const Symbol* descriptor = symbolNamed(analysis_, function_.name + ".kd");
    if (!code || !descriptor || (!code->isGlobal && !declared_.metadata))
      return;
    checkAlignment(Rule::CodeAlignment, *code, function_.site, "code", CodeAlignment);
    checkAlignment(Rule::DescriptorAlignment, *descriptor, declared_.descriptor->site, "descriptor",
                   DescriptorAlignment);
    if (descriptor->isExported || !declared_.metadata)
      return;
    // The descriptor takes the binding and the visibility that the kernel has at that point.
    const std::string cause = !code->isGlobal    ? concat("add .globl ", function_.name)
                              : code->isExported ? "put the kernel's .globl before .amdhsa_kernel"
                                                 : "make the kernel .protected, not hidden";
    add(Rule::Linkage, function_.site,
        concat("the loader cannot find '", descriptor->name, "', which is not global; ", cause),
        looksCompiled(function_) || program_.countsAreRounded ? Certainty::Possible : Certainty::Certain);
  }

  const Function& function_;
  const Analysis& analysis_;
  const Program& program_;
  const Declared& declared_;
  LaunchOptions launch_;
  std::vector<LaunchFault> faults_;
};

} // namespace

const std::vector<LaunchFault>& launchFaultsOf(const Function& function) {
  return function.results.get("launch faults", [&] { return Finder(function).find(); });
}

const LaunchFault* whyNoLaunch(const Function& function) {
  const std::vector<LaunchFault>& faults = launchFaultsOf(function);
  const auto found = std::ranges::find(faults, Certainty::Certain, &LaunchFault::certainty);
  return found == faults.end() || !function.isEntryPoint() ? nullptr : &*found;
}

} // namespace wavelens
