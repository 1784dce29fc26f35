#include "engine/same_code.h"

#include "text/strings.h"

namespace wavelens {
namespace {

constexpr std::int64_t WordSize = 4;

/// A wait, or an instruction that only takes time.
bool isFiller(const Program& program, const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  if (info.isWait() || info.is(Operation::Nop))
    return true;
  if (!info.is(Operation::Move) || info.shufflesSources())
    return false;
  if (info.is(Trait::Salu))
    return info.has(Role::Sdst) && program.registers(instruction, Role::Sdst).empty();
  return info.is(Trait::Vop1) &&
         program.operand(instruction, Role::Vdst) == program.operand(instruction, Role::Src0);
}

Usage usageOf(const Program& program, const Instruction& instruction, Reg reg) {
  Usage usage;
  program.forEachAccess(instruction, /*waveSize=*/64, [&](const Access& access) {
    usage.read |= access.usage.read && access.registers.contains(reg);
    usage.written |= access.usage.written && access.registers.contains(reg);
  });
  return usage;
}

/// Where a jump or an address leads, in terms that new filler does not change.
struct Destination {
  enum class Kind : std::uint8_t {
    /// The instruction leads nowhere, or to a label, which moves with its code.
    None,
    /// `place` counts the instructions before it, without filler.
    Code,
    /// `place` is a distance in bytes from a symbol outside the code.
    Data,
    /// It is computed in a way that we do not follow.
    Unknown,
  };

  Kind kind = Kind::None;
  std::int64_t place = 0;

  bool operator==(const Destination&) const = default;
};

constexpr Destination Unknown{Destination::Kind::Unknown};

/// A program's instructions without filler, and where each of them leads.
class Skeleton {
public:
  explicit Skeleton(const Program& program) : program_(program) {
    for (InstructionId id = 0; id < program.instructions.size(); ++id)
      if (!isFiller(program, program.instructions[id]))
        ids_.push_back(id);
  }

  std::size_t size() const { return ids_.size(); }
  const Instruction& operator[](std::size_t index) const { return program_.instructions[ids_[index]]; }
  std::size_t sectionAt(std::size_t index) const {
    return &program_.sectionOf(ids_[index]) - program_.sections.data();
  }

  std::vector<Reference> referencesAt(std::size_t index) const {
    std::vector<Reference> references;
    for (const Operand operand : program_.operandsOf((*this)[index]))
      if (operand.kind() == Operand::Kind::Symbolic)
        references.push_back(program_.references[operand.index()]);
    return references;
  }

  /// The instruction that adds a distance to what `s_getpc_b64` gave, if that is at `index`.
  std::optional<std::size_t> additionAfter(std::size_t index) const {
    if (!(*this)[index].info().is(Operation::GetPc))
      return std::nullopt;
    const Reg low = program_.registers((*this)[index], Role::Sdst).first;
    const std::optional<std::size_t> use = nextAccess(index, low);
    const auto adds = [](const OpcodeInfo& info) {
      return info.is(Trait::Salu) && (info.is(Operation::Add) || info.is(Operation::Subtract));
    };
    return use && adds((*this)[*use].info()) && usageOf(program_, (*this)[*use], low).read ? use
                                                                                           : std::nullopt;
  }

  Destination destinationAt(std::size_t index) const {
    const Instruction& instruction = (*this)[index];
    const OpcodeInfo& info = instruction.info();
    if (info.is(Operation::GetPc))
      return fromProgramCounter(index);
    const bool isBranch =
        info.control != Control::Next && info.control != Control::End && info.has(Role::Simm16);
    if (isBranch || info.is(Operation::AddPc)) {
      const std::optional<std::int64_t> number = program_.immediate(program_.operandsOf(instruction).back());
      // A call by number may be made only to learn its own address.
      if (number && info.control != Control::DirectCall)
        return at(sectionAt(index), instruction.address + instruction.size +
                                        (isBranch ? static_cast<std::int16_t>(*number) * WordSize : *number));
      if (number || !isBranch)
        return Unknown;
    }
    for (const Reference& reference : referencesAt(index)) {
      if (reference.symbol == NoSymbol)
        return Unknown;
      const Symbol& symbol = program_.symbols[reference.symbol];
      const bool isAbsolute =
          reference.kind == Reference::Kind::AbsoluteLow || reference.kind == Reference::Kind::AbsoluteHigh;
      // The address of a label inside a function may be the start of a table of jumps.
      if (isAbsolute && symbol.isCode() && !symbol.isFunction)
        return Unknown;
      if ((isBranch || isAbsolute) && reference.addend != 0)
        return from(symbol, reference.addend);
    }
    return {};
  }

private:
  Destination at(std::size_t section, std::int64_t address) const {
    const InstructionId id = program_.instructionAt(program_.sections[section], address);
    if (id == NoInstruction)
      return Unknown;
    return {Destination::Kind::Code, std::ranges::lower_bound(ids_, id) - ids_.begin()};
  }

  Destination from(const Symbol& symbol, std::int64_t distance) const {
    return symbol.isCode() ? at(symbol.section, symbol.address + distance)
                           : Destination{Destination::Kind::Data, distance};
  }

  /// The next instruction that reads or writes a register, unless one that passes control on comes first.
  std::optional<std::size_t> nextAccess(std::size_t index, Reg reg) const {
    constexpr std::size_t Reach = 64;
    for (std::size_t next = index + 1; next < std::min(size(), index + Reach); ++next) {
      if (const Usage usage = usageOf(program_, (*this)[next], reg); usage.read || usage.written)
        return next;
      if ((*this)[next].info().control != Control::Next)
        break;
    }
    return std::nullopt;
  }

  /// The sum of an instruction's immediate sources.
  std::int64_t constantIn(const Instruction& instruction) const {
    return std::int64_t{static_cast<std::int32_t>(program_.immediate(instruction, Role::Src0).value_or(0))} +
           static_cast<std::int32_t>(program_.immediate(instruction, Role::Src1).value_or(0));
  }

  /// The one instruction between the two that gives an addition its distance, as in `s_add_i32 s2, label, 4`.
  std::optional<std::size_t> sourceOfDistance(std::size_t getPc, std::size_t addition, Reg distance) const {
    for (std::size_t index = addition - 1; index > getPc; --index) {
      const Usage usage = usageOf(program_, (*this)[index], distance);
      if (usage.written && !usage.read)
        return referencesAt(index).size() == 1 && (*this)[index].info().is(Operation::Add) &&
                       constantIn((*this)[index]) != 0
                   ? std::optional(index)
                   : std::nullopt;
      // Only taking the absolute value is let pass, which a jump backwards does before it subtracts.
      if (usage.written && (*this)[index].info().has(Role::Src1))
        break;
    }
    return std::nullopt;
  }

  Destination fromProgramCounter(std::size_t getPc) const {
    const Reg low = program_.registers((*this)[getPc], Role::Sdst).first;
    const std::int64_t counter = (*this)[getPc].address + (*this)[getPc].size;
    const std::optional<std::size_t> addition = additionAfter(getPc);
    if (!addition) {
      // PAL's shaders want only the high half.
      const std::optional<std::size_t> next = nextAccess(getPc, low);
      return next && !usageOf(program_, (*this)[*next], low).read ? Destination{} : Unknown;
    }
    const Instruction& add = (*this)[*addition];
    std::optional<std::size_t> source = addition;
    for (const Role role : {Role::Src0, Role::Src1})
      if (const RegRange other = program_.registers(add, role); !other.empty() && other.first != low)
        source = sourceOfDistance(getPc, *addition, other.first);
    if (!source)
      return Unknown;

    const std::vector<Reference> references = referencesAt(*source);
    const std::int64_t constant = constantIn((*this)[*source]);
    if (references.empty()) {
      const std::int64_t address = counter + (add.info().is(Operation::Subtract) ? -constant : constant);
      return isJumpedTo(*addition) ? at(sectionAt(getPc), address) : Unknown;
    }
    if (references[0].symbol == NoSymbol)
      return Unknown;
    const Symbol& symbol = program_.symbols[references[0].symbol];
    if (symbol.isCode() && !symbol.isFunction && !isJumpedTo(*addition))
      return Unknown;
    // A symbol stands for its distance from the literal that holds it.
    return from(symbol, references[0].addend + constant - ((*this)[*source].address + WordSize - counter));
  }

  /// The sum goes straight into a jump or a call, so nothing more is added to it.
  bool isJumpedTo(std::size_t addition) const {
    const std::optional<std::size_t> use =
        nextAccess(addition, program_.registers((*this)[addition], Role::Sdst).first);
    return use && (*this)[*use].info().control != Control::Next;
  }

  const Program& program_;
  std::vector<InstructionId> ids_;
};

bool isSize(std::string_view key) {
  return isOneOf(key, {".amdhsa_private_segment_fixed_size",
                       ".amdhsa_group_segment_fixed_size",
                       ".amdhsa_kernarg_size",
                       ".amdhsa_next_free_vgpr",
                       ".amdhsa_next_free_sgpr",
                       ".amdhsa_inst_pref_size",
                       ".private_segment_fixed_size",
                       ".group_segment_fixed_size",
                       ".kernarg_segment_size",
                       ".vgpr_count",
                       ".agpr_count",
                       ".sgpr_count",
                       ".backend_stack_size",
                       ".scratch_memory_size",
                       "workitem_private_segment_byte_size",
                       "kernarg_segment_byte_size",
                       "workitem_vgpr_count",
                       "wavefront_sgpr_count",
                       "granulated_workitem_vgpr_count",
                       "granulated_wavefront_sgpr_count"});
}

/// These raise the scratch that a wave gets, from none or from a fixed size.
bool grantsScratch(std::string_view key) {
  return isOneOf(key,
                 {".amdhsa_enable_private_segment", ".amdhsa_system_sgpr_private_segment_wavefront_offset",
                  "enable_sgpr_private_segment_wave_byte_offset", ".scratch_en", ".amdhsa_uses_dynamic_stack",
                  ".uses_dynamic_stack", "is_dynamic_callstack"});
}

/// A register of the hardware, which holds sizes among other fields.
bool isPacked(std::string_view key) {
  return parseInteger(key.substr(0, key.find(' '))) || key.starts_with("compute_pgm_r");
}

class SettingComparison {
public:
  explicit SettingComparison(const Program& program)
      : usesAgprs_(std::ranges::any_of(program.operands, [](Operand operand) {
          return !operand.registers().empty() && isAgpr(operand.registers().first);
        })) {}

  bool onlyRaises(const Setting& before, const Setting& after) const {
    if (before.shape != after.shape)
      return false;
    if (before.shape == Setting::Shape::Scalar) {
      if (before.number == after.number)
        return before.number || before.text == after.text;
      // A symbol could move any field of a register; a check that rewrites the number moves only a size.
      return before.number && after.number > before.number &&
             (mayGrow(after.key) || (isPacked(after.key) && before.text != after.text));
    }
    auto old = before.children.begin();
    for (const Setting& child : after.children) {
      const bool isNew = old == before.children.end() || old->key != child.key;
      if (isNew ? !mayGrow(child.key) : !onlyRaises(*old++, child))
        return false;
    }
    return old == before.children.end();
  }

private:
  /// Moving the start of the AGPRs changes which of them are the same registers as high VGPRs.
  bool mayGrow(std::string_view key) const {
    return isSize(key) || grantsScratch(key) || (key == ".amdhsa_accum_offset" && !usesAgprs_);
  }

  bool usesAgprs_;
};

} // namespace

bool hasSameCode(const Program& before, const Program& after) {
  const Skeleton old(before);
  const Skeleton fixed(after);
  if (old.size() != fixed.size() || before.dataHash != after.dataHash)
    return false;
  const auto shiftAt = [&](std::size_t index) {
    return std::int64_t{fixed[index].address} - old[index].address;
  };
  bool hasMoved = false;
  bool countsBytesUnseen = false;
  std::optional<std::size_t> addition;
  for (std::size_t index = 0; index < old.size(); ++index) {
    // A distance between labels changes with the code between them, and is judged by where it leads.
    const bool holdsDistance = index == addition || old[index].info().is(Operation::AddPc);
    if (old[index].opcode != fixed[index].opcode || old.sectionAt(index) != fixed.sectionAt(index) ||
        old.referencesAt(index) != fixed.referencesAt(index))
      return false;
    // The words lack what the layout fills in, and the operands have it.
    const auto operandsAgree = [&](bool inNumbers) {
      return std::ranges::equal(before.operandsOf(old[index]), after.operandsOf(fixed[index]),
                                [&](Operand a, Operand b) {
                                  return a.registers() == b.registers() &&
                                         (!inNumbers || before.immediate(a) == after.immediate(b));
                                });
    };
    const bool isSame = std::ranges::equal(before.encodingOf(old[index]), after.encodingOf(fixed[index])) &&
                        operandsAgree(true);
    if (!isSame && !(holdsDistance && operandsAgree(false)))
      return false;
    const Destination destination = old.destinationAt(index);
    if (destination != fixed.destinationAt(index))
      return false;
    if (const std::optional<std::size_t> next = old.additionAfter(index))
      addition = next;
    hasMoved |= shiftAt(index) != 0 || !isSame;
    countsBytesUnseen |= destination == Unknown;
  }
  return !(hasMoved && countsBytesUnseen);
}

bool onlyRaisesSizes(const Program& before, const Program& after) {
  const SettingComparison comparison(before);
  return std::ranges::equal(before.declarations, after.declarations,
                            [&](const Declaration& old, const Declaration& fixed) {
                              return old.kind == fixed.kind && comparison.onlyRaises(old.root, fixed.root);
                            });
}

} // namespace wavelens
