// Buffer descriptors whose constant words make every access fail. The last word differs between generations,
// and the hardware answers a wrong one with zeros and dropped stores, never with a fault.
#include "checks/checks.h"

#include "analysis/arguments.h"
#include "analysis/provenance.h"
#include "analysis/reaching_writes.h"
#include "analysis/values.h"
#include "text/strings.h"

#include <set>

namespace wavelens {
namespace {

using Kind = Value::Kind;

constexpr std::uint32_t AddThreadId = 1U << 23;
constexpr std::uint32_t StrideBits = 0x3FFFU << 16;
/// A word is followed back through this many moves and additions, for this many descriptors of a function.
constexpr unsigned DeepestSearch = 4;
constexpr std::size_t MostSearches = 32;

std::uint32_t formatBitsOn(const Gpu& gpu) {
  return gpu.isAtLeast(Generation::Gfx11)   ? 0x3FU << 12
         : gpu.isAtLeast(Generation::Gfx10) ? 0x7FU << 12
                                            : 0xFU << 15;
}

/// What compilers use for plain loads and stores.
std::uint32_t usualWordOn(const Gpu& gpu) {
  return gpu.isAtLeast(Generation::Gfx11)   ? 0x31004000
         : gpu.isAtLeast(Generation::Gfx10) ? 0x31014000
                                            : 0x20000;
}

/// The stride shares its word with the top of a 48-bit address, so a pointer's high half gives 0 too.
bool isWithoutStride(const Function& function, Value word) {
  if (word.is(Kind::Constant))
    return (word.offset & StrideBits) == 0;
  const std::optional<std::int64_t> offset = argumentOffsetOf(function, word);
  const Argument* argument = offset ? argumentAt(function, *offset) : nullptr;
  return argument && argument->isPointer() && *offset == argument->offset + 4;
}

bool lacksStride(const Function& function, InstructionId at, Reg reg, unsigned depth) {
  const Program& program = function.program();
  const std::vector<Value> values = valuesAt(function, at, {reg, 1}, false);
  if (values.empty() || isWithoutStride(function, values[0]))
    return !values.empty();
  const ReachingWrites reaching = writesReaching(function, at, reg);
  if (reaching.fromEntry || reaching.writes.empty() || reaching.writes.size() > 2 || depth == DeepestSearch)
    return false;
  return std::ranges::all_of(reaching.writes, [&](InstructionId id) {
    const Instruction& write = program.instructions[id];
    const OpcodeInfo& info = write.info();
    if (!info.is(Trait::Salu) || info.is(Trait::Sopk) ||
        (info.semantics.isWide() && !info.is(Operation::Move)))
      return false;
    const unsigned word = indexOf(reg) - indexOf(program.registers(write, Role::Sdst).first);
    const auto lacks = [&](Role role) {
      const RegRange source = program.registers(write, role);
      if (const std::optional<std::int64_t> constant = program.immediate(write, role))
        return word == 0 && (*constant & StrideBits) == 0;
      return word < source.count && lacksStride(function, id, source[word], depth + 1);
    };
    if (info.is(Operation::And))
      return lacks(Role::Src1) || lacks(Role::Src0);
    // An address that is advanced stays an address, also round a loop.
    if (info.is(Operation::AddWithCarry))
      return id == at || (program.immediate(write, Role::Src1).value_or(0) == 0 && lacks(Role::Src0));
    return info.is(Operation::Move) && lacks(Role::Src0);
  });
}

class DescriptorCheck {
public:
  explicit DescriptorCheck(const Checker& checker)
      : checker_(checker), function_(checker.function), gpu_(*function_.gpu) {}

  void check(const BufferUse& use) {
    const Instruction& access = checker_.program.instructions[use.instruction];
    const RegRange descriptor = checker_.program.registers(access, Role::Srsrc);
    // All zeros is how a buffer is left unbound on purpose.
    if (std::ranges::all_of(use.descriptor, [](Value word) { return word.isConstant(0); }))
      return;
    const std::uint64_t key =
        std::uint64_t{indexOf(descriptor.first)} << 32 | use.descriptor[Value::Format].offset;
    if (reported_.contains(key))
      return;
    const auto [word, why] = faultOf(use, access, descriptor);
    if (why.empty())
      return;
    reported_.insert(key);
    const bool isSize = word == Value::Records;
    const std::string cure = isSize || gpu_.isAtLeast(Generation::Gfx125)
                                 ? ""
                                 : concat("; ", hex(usualWordOn(gpu_)), " suits plain accesses");
    Diagnostic& found = checker_.warn(
        access.site,
        concat("on ", gpu_.name, " every load through ", nameOf(descriptor),
               " gives 0 and every store is dropped: its ",
               isSize ? "size is 0" : concat("last word, ", hex(use.descriptor[word].offset), ", ", why),
               cure));
    // An empty buffer is also how a load is turned off, and a compiler passes on what its source says.
    if (looksCompiled(function_) && (isSize || !function_.compiled))
      found.severity = Severity::Information;
    if (reported_.size() <= MostSearches)
      for (const InstructionId write : writesReaching(function_, use.instruction, descriptor[word]).writes)
        checker_.relate(found, checker_.siteOf(write), "the word is set here");
  }

private:
  /// The word to blame, and what it says.
  std::pair<Value::Word, std::string_view> faultOf(const BufferUse& use, const Instruction& access,
                                                   RegRange descriptor) {
    if (!use.descriptor[Value::Format].is(Kind::Constant))
      return {};
    const std::uint32_t word = use.descriptor[Value::Format].offset;
    if (word >> 30 != 0)
      return {Value::Format, "has the type of an image"};
    // These descriptors have another layout, without a format.
    if (gpu_.isAtLeast(Generation::Gfx125) || (word & AddThreadId) != 0)
      return {};
    if (word == 0 && isSwitched(descriptor[Value::Format]))
      return {};
    if ((word & formatBitsOn(gpu_)) == 0 && !access.info().is(Trait::Mtbuf))
      return {Value::Format, "has no format, which marks a buffer as unbound"};
    if (gpu_.isAtLeast(Generation::Gfx10) && word >> 28 == 0 && hasNoStride(use, descriptor))
      return {Value::Format, "checks each offset against the stride, which is 0"};
    // Up to GFX7 an access with a 64-bit address is not checked against the size.
    const bool isChecked = gpu_.isAtLeast(Generation::Gfx8) || !access.info().memory.isIndexed;
    if (use.descriptor[Value::Records].isConstant(0) && isChecked)
      return {Value::Records, "is 0"};
    return {};
  }

  /// Code turns accesses off and on by picking between 0 and the right last word.
  bool isSwitched(Reg last) {
    if (!selected_) {
      selected_.emplace();
      for (InstructionId id = function_.first; id < function_.end; ++id)
        if (const Instruction& instruction = checker_.program.instructions[id];
            instruction.info().is(Operation::Select))
          selected_->add(checker_.program.registers(instruction, Role::Sdst));
    }
    return selected_->has(last);
  }

  bool hasNoStride(const BufferUse& use, RegRange descriptor) {
    return isWithoutStride(function_, use.descriptor[Value::BaseHigh]) ||
           (searches_++ < MostSearches &&
            lacksStride(function_, use.instruction, descriptor[Value::BaseHigh], 0));
  }

  const Checker& checker_;
  const Function& function_;
  const Gpu& gpu_;
  /// By first register and last word.
  std::set<std::uint64_t> reported_;
  std::size_t searches_ = 0;
  /// What the function's scalar selects write.
  std::optional<RegSet> selected_;
};

} // namespace

void checkBufferDescriptors(const Checker& checker) {
  DescriptorCheck check(checker);
  for (const BufferUse& use : valuesOf(checker.function).bufferUses)
    check.check(use);
}

} // namespace wavelens
