// A kernel's descriptor goes to the hardware and its metadata to the runtime, and nothing makes them agree.
#include "checks/checks.h"

#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "fixes/setting_edits.h"
#include "target/resources.h"
#include "text/strings.h"

namespace wavelens {
namespace {

void compare(const Checker& checker, const Function& function, const Twins& twins, std::string_view directive,
             std::uint64_t inDescriptor) {
  const Declaration& descriptor = *function.declared.descriptor;
  const bool isUnreadable = !twins.primary && descriptor.root.find(directive);
  if (!twins.metadata || twins.metadata.value == inDescriptor || isUnreadable)
    return;
  const Setting& setting = *twins.metadata.setting;
  const std::string agreed = spelledLike(setting.text, inDescriptor);
  Diagnostic& found =
      checker.warn(setting.valueSite, concat(setting.key, " is ", setting.text, ", but the descriptor of ",
                                             function.name, " gives ", agreed, " (", directive,
                                             twins.primary ? "" : " is not set", "); make the two agree"));
  found.dependsOnGpu = &twins == &function.declared.waveSize && !twins.primary;
  checker.relate(found, twins.primary ? twins.primary.setting->valueSite : descriptor.site,
                 "the descriptor's value");
  SettingEdits ofMetadata(checker.program);
  ofMetadata.set(twins.metadata, inDescriptor);
  // Loads may reach into what only the larger size covers.
  if (&twins == &function.declared.kernargSize)
    ofMetadata.distrust();
  SettingEdits ofDescriptor(checker.program);
  ofDescriptor.setOrAdd(twins.primary, descriptor, directive, twins.metadata.value);
  ofDescriptor.distrust();
  // The code is assembled for the descriptor's wave size, which is no size that may simply grow.
  if (&twins == &function.declared.waveSize) {
    ofDescriptor.giveUp();
    ofMetadata.markUnsafe();
  }
  ofMetadata.offer(found, concat("Set ", setting.key, " to ", agreed));
  ofDescriptor.offer(found, concat("Set ", directive, " to ", twins.metadata.value));
  // The code may need the larger size, and cannot need the smaller, so the fix that raises one comes first.
  if (inDescriptor < twins.metadata.value)
    std::ranges::reverse(found.fixes);
}

void compareDynamicStack(const Checker& checker, const Function& function) {
  const Declared& declared = function.declared;
  const bool isSet = declared.dynamicStack.primary.value != 0;
  const bool isNeeded = stackOf(function).isDynamic();
  // A flag that is needed and not set is `dynamic-stack-undeclared`.
  if (isSet || !isNeeded)
    compare(checker, function, declared.dynamicStack, ".amdhsa_uses_dynamic_stack", isSet ? 1 : 0);
  if (!isSet || !isNeeded || declared.metadata->find(".uses_dynamic_stack"))
    return;
  Diagnostic& found = checker.warn(
      declared.metadata->keySite,
      concat("the descriptor of ", function.name,
             " declares a dynamic stack and its metadata does not; add .uses_dynamic_stack: true"));
  found.dependsOnGpu = false;
  SettingEdits edits(checker.program);
  edits.add(*declared.metadata, ".uses_dynamic_stack", "true");
  edits.offer(found, "Add .uses_dynamic_stack: true");
}

void compareVgprs(const Checker& checker, const Function& function) {
  const Twins& vgprs = function.declared.vgprs;
  const Gpu& gpu = *function.gpu;
  const HighestRegisters& needed = countsOf(function).needed;
  const unsigned granule = vgprEncodingGranule(gpu, function.waveSize);
  const std::uint64_t allocated =
      (std::max<std::uint64_t>(vgprs.primary.value, 1) + granule - 1) / granule * granule;
  // A descriptor that is too small for the code is `register-budget`.
  const bool isTooSmall = totalVgprs(gpu, needed[RegisterFile::Vgprs].count,
                                     needed[RegisterFile::Agprs].count) > vgprs.primary.value;
  if (!vgprs.primary || vgprs.metadata.value <= allocated || isTooSmall)
    return;
  Diagnostic& found =
      checker.warn(vgprs.metadata.setting->valueSite,
                   concat(".vgpr_count is ", vgprs.metadata.value, ", but the descriptor of ", function.name,
                          " allocates ", allocated, " VGPRs (.amdhsa_next_free_vgpr ", vgprs.primary.value,
                          "); make the two agree"));
  checker.relate(found, vgprs.primary.setting->valueSite, "the descriptor's value");
  SettingEdits edits(checker.program);
  edits.set(vgprs.metadata, vgprs.primary.value);
  edits.offer(found, concat("Set .vgpr_count to ", vgprs.primary.value));
}

} // namespace

void checkMetadata(const Checker& checker) {
  const Function& function = checker.function;
  const Declared& declared = function.declared;
  if (function.first == function.end || !declared.descriptor ||
      declared.descriptor->kind != Declaration::Kind::Descriptor || !declared.metadata ||
      declared.descriptorIsBroken || declared.metadataIsBroken)
    return;
  // A size of 0 means that the descriptor does not state one.
  if (declared.kernargSize.primary.value != 0)
    compare(checker, function, declared.kernargSize, ".amdhsa_kernarg_size",
            declared.kernargSize.primary.value);
  // A size that is too small for the code is `scratch-too-small`, whose fix sets both.
  if (declared.scratchSize.primary.value >= stackOf(function).backendStackSize)
    compare(checker, function, declared.scratchSize, ".amdhsa_private_segment_fixed_size",
            declared.scratchSize.primary.value);
  compare(checker, function, declared.ldsSize, ".amdhsa_group_segment_fixed_size",
          declared.ldsSize.primary.value);
  compare(checker, function, declared.waveSize, ".amdhsa_wavefront_size32", function.waveSize);
  compareDynamicStack(checker, function);
  compareVgprs(checker, function);
}

} // namespace wavelens
