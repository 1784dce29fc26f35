// Loads past the end of the kernel's arguments.
#include "checks/checks.h"

#include "analysis/undefined_values.h"
#include "analysis/values.h"
#include "fixes/setting_edits.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// The runtime aligns the arguments to this, so a load that is widened within it touches no other page.
constexpr std::uint64_t KernargAlignment = 16;

/// With no load of three words, people and compilers load four and ignore the last. Gives the words that are
/// only there for that; nothing if the load is not such a one.
std::optional<RegRange> surplusOf(const Program& program, const InputLoad& load, std::uint64_t size) {
  const std::uint64_t aligned = (size + KernargAlignment - 1) / KernargAlignment * KernargAlignment;
  const auto offset = static_cast<std::uint64_t>(load.offset);
  if (offset >= size || offset + load.size > aligned)
    return std::nullopt;
  const RegRange loaded = program.registers(program.instructions[load.instruction], Role::Sdst);
  const unsigned inside = std::min<std::uint64_t>((size - offset + 3) / 4, loaded.count);
  return RegRange{loaded[inside], static_cast<std::uint8_t>(loaded.count - inside)};
}

} // namespace

void checkKernargLoads(const Checker& checker) {
  const Function& function = checker.function;
  const Declared& declared = function.declared;
  const Twins& sizes = declared.kernargSize;
  // Where the two differ, that is `metadata-mismatch`. A descriptor's 0 states nothing.
  const Stated stated = sizes.primary.value > sizes.metadata.value ? sizes.primary : sizes.metadata;
  if (!stated || declared.descriptorIsBroken || declared.metadataIsBroken)
    return;
  std::vector<InputLoad> loads = valuesOf(function).inputLoads;
  std::erase_if(loads, [&](const InputLoad& load) {
    return load.pointer != Input::KernargPointer || load.offset < 0 ||
           static_cast<std::uint64_t>(load.offset) + load.size <= stated.value;
  });
  Surplus surplus;
  for (const InputLoad& load : loads)
    if (const std::optional<RegRange> words = surplusOf(checker.program, load, stated.value);
        words && !words->empty())
      surplus[load.instruction] = *words;
  RegSet used;
  for (const UndefinedRead& read :
       surplus.empty() ? std::vector<UndefinedRead>() : findUndefinedReads(function, surplus))
    if (read.effect != UndefinedRead::Effect::PartOfResult)
      used.add({read.reg, 1});
  std::erase_if(loads, [&](const InputLoad& load) {
    const std::optional<RegRange> words = surplusOf(checker.program, load, stated.value);
    return words && !used.hasAny(*words);
  });
  std::uint64_t needed = 0;
  for (const InputLoad& load : loads)
    needed = std::max<std::uint64_t>(needed, load.offset + load.size);
  for (const InputLoad& load : loads) {
    Diagnostic& found = checker.warn(checker.siteOf(load.instruction),
                                     concat("this loads bytes ", load.offset, " to ",
                                            load.offset + load.size - 1, " of the kernel arguments, but ",
                                            function.name, " declares ", counted(stated.value, "byte"),
                                            "; correct the offset or raise ", stated.setting->key));
    found.dependsOnGpu = function.gpu->scalarOffsetsAreWords;
    checker.relate(found, stated.setting->valueSite, "the declared size");
    SettingEdits edits(checker.program);
    edits.raise(sizes.primary, needed);
    edits.raise(sizes.metadata, needed);
    edits.offer(found, concat("Declare ", needed, " bytes of kernel arguments"));
  }
}

} // namespace wavelens
