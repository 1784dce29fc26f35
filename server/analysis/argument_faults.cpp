// The runtime lays a kernel's arguments out as the metadata says, and the code reads them as it sees fit.
#include "analysis/arguments.h"
#include "analysis/launch_faults.h"
#include "analysis/provenance.h"
#include "analysis/values.h"
#include "text/strings.h"

#include <bit>
#include <set>

#include <llvm/ADT/StringRef.h>

#include <utility>

namespace wavelens {
namespace {

using Rule = LaunchFault::Rule;
using Certainty = LaunchFault::Certainty;

/// A sum is followed this far to the access that it is for.
constexpr InstructionId FurthestUse = 256;

Site offsetSite(const Argument& argument) { return argument.entry->find(".offset")->valueSite; }

std::string bytesOf(const Argument& argument) {
  return concat(argument.name(), " (bytes ", argument.offset, " to ", argument.end() - 1, ')');
}

/// Generators fill gaps with arguments such as "pad" and "_pad2".
bool isPadding(const Argument& argument) {
  return isOneOf(llvm::StringRef(lowerCase(argument.textOf(".name"))).trim("_0123456789"),
                 {"pad", "padding"});
}

/// A struct may be packed, so its size does not tell its alignment.
bool isOneNumber(const Argument& argument) {
  return argument.isPointer() || argument.textOf(".value_kind") == "dynamic_shared_pointer" ||
         isOneOf(argument.textOf(".value_type"),
                 {"i16", "u16", "f16", "i32", "u32", "f32", "i64", "u64", "f64"}) ||
         isOneOf(argument.textOf(".type_name"),
                 {"short", "ushort", "half", "int", "uint", "float", "long", "ulong", "double"});
}

/// Nothing if the argument is aligned.
std::optional<Certainty> misalignmentOf(const Function& kernel, const Argument& argument) {
  const std::int64_t alignment =
      isOneNumber(argument) ? argument.size : std::min<std::int64_t>(argument.size, 4);
  if ((argument.size != 2 && argument.size != 4 && argument.size != 8) || argument.offset % alignment == 0 ||
      looksCompiled(kernel))
    return std::nullopt;
  if (argument.offset % 4 != 0)
    return isOneNumber(argument) || !kernel.program().countsAreRounded ? Certainty::Certain
                                                                       : Certainty::Possible;
  // A scalar load needs only a multiple of 4, so this works as long as the code looks in the same place.
  const auto isBeside = [&](const WideArgumentUse& use) {
    return std::abs(use.offset - argument.offset) == 4;
  };
  return std::ranges::any_of(valuesOf(kernel).wideArgumentUses, isBeside) ? Certainty::Certain
                                                                          : Certainty::Possible;
}

void checkLayout(const Function& kernel, std::vector<LaunchFault>& faults) {
  const Stated& size = kernel.declared.kernargSize.metadata;
  const Argument* furthest = nullptr;
  // One wrong offset or size often puts all later arguments out too, so only the first of the worst is told.
  std::optional<LaunchFault> worst;
  const auto isNews = [&](Certainty certainty) { return !worst || certainty < worst->certainty; };
  for (const Argument& argument : argumentsOf(kernel)) {
    if (furthest && argument.offset < furthest->end() && isNews(Certainty::Certain))
      worst = {Rule::Arguments, offsetSite(argument),
               concat(bytesOf(argument), " overlaps ", bytesOf(*furthest)), Certainty::Certain,
               std::pair(offsetSite(*furthest), "the other argument")};
    if (const std::optional<Certainty> certainty = misalignmentOf(kernel, argument);
        certainty && isNews(*certainty))
      worst = {Rule::Arguments, offsetSite(argument),
               concat(bytesOf(argument), " is not aligned to its ", argument.size, " bytes"), *certainty};
    if (!furthest || argument.end() > furthest->end())
      furthest = &argument;
  }
  if (worst)
    faults.push_back(std::move(*worst));
  // A size that differs from the descriptor's is `metadata-mismatch`.
  const std::uint64_t end = furthest ? furthest->end() : 0;
  const std::uint64_t room = std::max(size.value, kernel.declared.kernargSize.primary.value);
  const bool losesOnlyPadding = std::ranges::all_of(argumentsOf(kernel), [&](const Argument& argument) {
    return std::cmp_less_equal(argument.end(), room) || isPadding(argument);
  });
  if (size && end > room)
    faults.push_back(
        {Rule::ArgumentsSize, size.setting->valueSite,
         concat(bytesOf(*furthest), " passes the ", counted(size.value, "byte"), " of ", size.setting->key),
         losesOnlyPadding ? Certainty::Possible : Certainty::Certain,
         std::pair(offsetSite(*furthest), "the argument")});
  if (const Setting* alignment = kernel.declared.metadata->find(".kernarg_segment_align");
      alignment && alignment->number > 0 &&
      !std::has_single_bit(static_cast<std::uint64_t>(*alignment->number)))
    faults.push_back({Rule::Arguments, alignment->valueSite, concat(alignment->key, " must be a power of 2"),
                      Certainty::Possible});
}

/// The access that takes the high word of a sum as that of its address, a little further down.
InstructionId accessThrough(const Function& kernel, InstructionId addition) {
  const Program& program = kernel.program();
  const RegRange sum = program.operandsOf(program.instructions[addition])[0].registers();
  for (InstructionId id = addition + 1; !sum.empty() && id < std::min(kernel.end, addition + FurthestUse);
       ++id) {
    const Instruction& instruction = program.instructions[id];
    const OpcodeInfo& info = instruction.info();
    const Space space = info.memory.space;
    for (const Role role : {Role::Sbase, Role::Srsrc, Role::Saddr, Role::Vaddr}) {
      const RegRange address = program.registers(instruction, role);
      const bool isPointer = role != Role::Vaddr || space == Space::Global || space == Space::Flat;
      if (isPointer && space != Space::Image && address.count >= 2 && address[1] == sum.last())
        return id;
    }
    bool isReplaced = false;
    kernel.forEachAccess(id, [&](const Access& access) {
      isReplaced |= access.usage.written && access.registers.contains(sum.last());
    });
    if (isReplaced || (info.control != Control::Next && info.control != Control::ConditionalBranch))
      break;
  }
  return NoInstruction;
}

/// Some kernels take a pointer as two integers on purpose, and say so.
bool isNamedAsHalf(const Argument& argument) {
  const std::string name = lowerCase(argument.textOf(".name"));
  return name.ends_with("hi") || name.ends_with("high");
}

void checkPointers(const Function& kernel, std::vector<LaunchFault>& faults) {
  std::set<std::int64_t> reported;
  for (const WideArgumentUse& use : valuesOf(kernel).wideArgumentUses) {
    const Argument* low = argumentAt(kernel, use.offset);
    const Argument* high = argumentAt(kernel, use.offset + 4);
    // Only a pointer to 32-bit constant memory has four bytes.
    const bool isShortPointer = low && low->isPointer() && low->size == 4;
    if (isShortPointer && !high && use.isAddress && low->textOf(".address_space") == "global" &&
        reported.insert(use.offset).second)
      faults.push_back({Rule::Pointer, low->entry->find(".size")->valueSite,
                        concat("the code takes ", low->name(),
                               " as a pointer of 8 bytes, and the runtime copies only 4")});
    if (!low || !high || low == high || isNamedAsHalf(*high) || reported.contains(use.offset) ||
        isShortPointer)
      continue;
    const InstructionId access = use.isAddress ? use.instruction : accessThrough(kernel, use.instruction);
    if (access == NoInstruction)
      continue;
    reported.insert(use.offset);
    // Where padding follows, only the size is stated wrongly, and a host that packs the arguments itself gets
    // by.
    const bool isPadded = isPadding(*high) && !isPadding(*low);
    faults.push_back({Rule::Pointer, kernel.program().instructions[access].site,
                      concat("this takes bytes ", use.offset, " to ", use.offset + 7,
                             " of the arguments as a pointer, and the metadata has ", bytesOf(*low), " and ",
                             bytesOf(*high), " there"),
                      isPadded ? Certainty::Possible : Certainty::Certain,
                      std::pair(offsetSite(*low), "the first of the two")});
  }
}

} // namespace

void findArgumentFaults(const Function& kernel, std::vector<LaunchFault>& faults) {
  const std::size_t before = faults.size();
  checkLayout(kernel, faults);
  const bool isSound =
      std::ranges::count(std::span(faults).subspan(before), Certainty::Certain, &LaunchFault::certainty) == 0;
  // A compiler writes both sides, and takes any registers for a pointer that is `poison`.
  if (isSound && !argumentsOf(kernel).empty() && !looksCompiled(kernel))
    checkPointers(kernel, faults);
}

} // namespace wavelens
