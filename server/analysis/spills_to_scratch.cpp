// A spill slot is a word of the frame that is stored and loaded at a fixed offset. So is some of a local
// variable, and three things tell them apart: the compiler's comments; that a local which stays in memory is
// volatile or has its address taken; and that the compiler lays locals out below the spill slots.
#include "analysis/spill_moves.h"

#include "analysis/frames.h"
#include "program/source_map.h"
#include "text/strings.h"

#include <map>
#include <ranges>

namespace wavelens {
namespace {

constexpr unsigned WordSize = 4;

struct Word {
  unsigned stores = 0;
  unsigned loads = 0;
  /// An access is volatile, or of a kind that no spill is.
  bool isLocal = false;
  /// What the compiler's comments say, if anything.
  std::optional<bool> isMarkedAsSpill;
};

class Finder {
public:
  explicit Finder(const Function& function)
      : function_(function), program_(function.program()), facts_(valuesOf(function)),
        hasComments_(hasCompilerComments(program_, function.site)) {}

  ScratchSpills find() {
    for (const ScratchAccess& access : facts_.accesses)
      if (moves_.empty() || moves_.back().instruction != access.instruction)
        add(access);
    if (moves_.empty())
      return {};
    const bool isInDoubt = mayHaveAddressedLocals();
    const std::uint32_t lowest = isInDoubt ? lowestSpillSlot() : 0;
    ScratchSpills spills;
    unsigned stored = 0;
    for (const SpillMove& move : moves_) {
      const auto words = std::views::iota(move.slot, move.slot + move.registers.count);
      const auto isSpill = [&](std::uint32_t index) {
        const Word& word = words_.at(index);
        return word.isMarkedAsSpill.value_or(index >= lowest && !word.isLocal && word.stores > 0 &&
                                             word.loads > 0);
      };
      if (std::ranges::none_of(words, isSpill))
        continue;
      spills.moves.push_back(move);
      spills.isEstimate |= isInDoubt && !words_.at(move.slot).isMarkedAsSpill;
      stored += move.isReload ? 0 : move.registers.count;
    }
    spills.isEstimate &= statedSpills() != stored;
    return spills;
  }

private:
  void add(const ScratchAccess& access) {
    const Instruction& instruction = program_.instructions[access.instruction];
    const OpcodeInfo& info = instruction.info();
    const std::optional<FrameBytes> bytes = frameBytesOf(function_, access);
    const RegRange data = program_.registers(instruction, info.has(Role::Vdata) ? Role::Vdata : Role::Vdst);
    if (!bytes || bytes->outgoingTo != NoInstruction || data.empty() || bytes->end > UINT32_MAX)
      return;
    const SpillMove& move = moves_.emplace_back(access.instruction, SpillKind::Vgpr, !info.mayStore, data,
                                                static_cast<std::uint32_t>(bytes->begin / WordSize));
    const std::optional<bool> marked = isMarkedAsSpill(access.instruction);
    for (unsigned i = 0; i < data.count; ++i) {
      Word& word = words_[move.slot + i];
      ++(move.isReload ? word.loads : word.stores);
      word.isLocal |= info.memory.isAtomic || bytes->begin % WordSize != 0 ||
                      access.use.size != data.count * WordSize || isVolatile(instruction);
      word.isMarkedAsSpill = std::max(word.isMarkedAsSpill, marked);
    }
  }

  bool isVolatile(const Instruction& instruction) const {
    constexpr std::int64_t Coherent = 1, SystemScope = 3 << 3;
    const std::int64_t bits = function_.gpu->isAtLeast(Generation::Gfx12) ? SystemScope : Coherent;
    return (program_.immediate(instruction, Role::Cpol).value_or(0) & bits) == bits;
  }

  /// The members of a clause have no comments of their own.
  std::optional<bool> isMarkedAsSpill(InstructionId id) const {
    const auto isMarked = [&](InstructionId at) {
      const std::string_view comment = commentOn(program_, at);
      return contains(comment, "Folded Spill") || contains(comment, "Folded Reload");
    };
    if (isMarked(id))
      return true;
    constexpr InstructionId LongestClause = 64;
    for (InstructionId at = id; at > function_.first && id - at < LongestClause;) {
      const Instruction& earlier = program_.instructions[--at];
      const std::int64_t members = program_.immediate(earlier, Role::Simm16).value_or(0) % LongestClause + 1;
      if (earlier.info().is(Operation::Clause) && id - at <= members)
        return std::nullopt;
    }
    return hasComments_ ? std::optional(false) : std::nullopt;
  }

  bool mayHaveAddressedLocals() const {
    const auto isUnfixed = [](const ScratchAccess& access) { return !access.use.position; };
    const auto isCall = [](const CallOrReturn& call) { return call.ending == Block::Ending::Call; };
    const auto isFlat = [](const Instruction& i) { return i.info().memory.space == Space::Flat; };
    const std::span code(program_.instructions);
    return std::ranges::any_of(facts_.accesses, isUnfixed) ||
           std::ranges::any_of(facts_.callsAndReturns, isCall) ||
           std::ranges::any_of(code.subspan(function_.first, function_.end - function_.first), isFlat);
  }

  std::optional<std::int64_t> statedSpills() const {
    const Setting* metadata = function_.declared.metadata;
    const Setting* count = metadata ? metadata->find(".vgpr_spill_count") : nullptr;
    return count ? count->number : std::nullopt;
  }

  /// From the top of the frame down, to the first word of a local or until the metadata's count is reached.
  std::uint32_t lowestSpillSlot() const {
    std::int64_t left = statedSpills().value_or(INT64_MAX);
    for (const auto& [index, word] : words_ | std::views::reverse) {
      left -= word.stores;
      if (!word.isMarkedAsSpill.value_or(!word.isLocal && word.stores > 0 && word.loads > 0 && left >= 0))
        return index + 1;
    }
    return 0;
  }

  const Function& function_;
  const Program& program_;
  const ValueFacts& facts_;
  bool hasComments_;
  /// Every access at a fixed offset.
  std::vector<SpillMove> moves_;
  std::map<std::uint32_t, Word> words_;
};

} // namespace

ScratchSpills findScratchSpills(const Function& function) { return Finder(function).find(); }

} // namespace wavelens
