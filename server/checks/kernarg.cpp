// Loads past the end of the kernel's arguments.
#include "checks/checks.h"

#include "analysis/reaching_writes.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// The runtime aligns the arguments to this, so a load that is widened within it touches no other page.
constexpr std::uint64_t KernargAlignment = 16;
constexpr InstructionId FurthestUse = 2000;

/// Whether the code that follows a load reads a register before it writes it.
bool isUsed(const Function& function, InstructionId load, Reg reg) {
  for (InstructionId id = load + 1; id < std::min(function.end, load + FurthestUse); ++id) {
    bool reads = false;
    function.forEachAccess(id, [&](const Access& a) { reads |= a.usage.read && a.registers.contains(reg); });
    if (reads || writeOf(function, id, reg))
      return reads;
  }
  return false;
}

/// With no load of three words, people and compilers load four and ignore the last.
bool isOnlyWidened(const Program& program, const Function& function, const InputLoad& load,
                   std::uint64_t size) {
  const std::uint64_t aligned = (size + KernargAlignment - 1) / KernargAlignment * KernargAlignment;
  const auto offset = static_cast<std::uint64_t>(load.offset);
  if (offset >= size || offset + load.size > aligned)
    return false;
  const RegRange loaded = program.registers(program.instructions[load.instruction], Role::Sdst);
  bool usesAny = false;
  for (unsigned word = 0; word < loaded.count; ++word) {
    const bool used = isUsed(function, load.instruction, loaded[word]);
    if (used && offset + word * 4 >= size)
      return false;
    usesAny |= used;
  }
  return usesAny || offset + load.size - size < 4;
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
  for (const InputLoad& load : valuesOf(function).inputLoads) {
    if (load.pointer != Input::KernargPointer || load.offset < 0 ||
        static_cast<std::uint64_t>(load.offset) + load.size <= stated.value ||
        isOnlyWidened(checker.program, function, load, stated.value))
      continue;
    Diagnostic& found = checker.warn(checker.siteOf(load.instruction),
                                     concat("this loads bytes ", load.offset, " to ",
                                            load.offset + load.size - 1, " of the kernel arguments, but ",
                                            function.name, " declares ", counted(stated.value, "byte"),
                                            "; correct the offset or raise ", stated.setting->key));
    found.dependsOnGpu = function.gpu->scalarOffsetsAreWords;
    checker.relate(found, stated.setting->valueSite, "the declared size");
  }
}

} // namespace wavelens
