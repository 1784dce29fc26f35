#include "features/value_text.h"

#include "analysis/function_names.h"
#include "analysis/values.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Kind = Value::Kind;

std::string plus(std::int64_t offset) {
  return offset == 0 ? "" : concat(offset < 0 ? " - " : " + ", std::abs(offset));
}

std::string describeConstant(std::uint32_t bits) {
  const auto number = static_cast<std::int32_t>(bits);
  return number >= 0 && number < 10 ? concat("constant ", number)
                                    : concat("constant ", number, " (", hex(bits), ')');
}

std::string describeLoaded(const Function& function, Input pointer, std::int64_t offset) {
  const std::string names = describeInputLoad(function, {NoInstruction, pointer, offset, 4});
  const std::string_view source =
      pointer == Input::KernargPointer ? "the kernel arguments" : "the dispatch packet";
  return concat(names, names.empty() ? "" : ", from ", "byte ", offset, " of ", source);
}

std::string describeInput(const Function& function, Reg reg) {
  const EntryRegister* entry = entryStateOf(function).holding(reg);
  if (!entry && entryStateOf(function).isComplete && (isSgpr(reg) || !isScalar(reg)))
    return concat("nothing: ", nameOf(reg), " is not preloaded");
  if (!entry || entry->input == Input::StackPointer || entry->input == Input::FramePointer)
    return concat(nameOf(reg), " on entry");
  const unsigned word = indexOf(reg) - indexOf(entry->registers.first);
  if (entry->input == Input::PreloadedKernarg) {
    const Setting* skipped =
        function.declared.descriptor
            ? function.declared.descriptor->root.find(".amdhsa_user_sgpr_kernarg_preload_offset")
            : nullptr;
    return describeLoaded(function, Input::KernargPointer,
                          ((skipped ? skipped->number.value_or(0) : 0) + word) * 4);
  }
  if (entry->registers.count == 1)
    return entry->name;
  return entry->registers.count == 2 ? concat(entry->name, word == 0 ? ", low half" : ", high half")
                                     : concat(entry->name, ", word ", word);
}

std::string describeAddress(const Analysis& analysis, Value value) {
  const Program& program = *analysis.program;
  if (value.is(Kind::External))
    return shortNameOf(analysis, program.symbols[value.id].name) + plus(value.signedOffset());
  for (const Symbol& symbol : program.symbols)
    if (symbol.section == value.id && symbol.address == value.offset && !symbol.name.empty())
      return shortNameOf(analysis, symbol.name);
  const InstructionId at = program.instructionAt(program.sections[value.id], value.offset);
  return at == NoInstruction ? concat("byte ", value.offset, " of the section")
                             : program.describe(program.instructions[at].site);
}

std::string describeSrsrc(Value value) {
  const std::string name =
      value.id >= Value::FlatLow
          ? concat("flat scratch base, ", value.id == Value::FlatLow ? "low" : "high", " half")
          : concat("SRSRC word ", value.id);
  const std::string_view state =
      value.has(Value::NoWaveOffset) ? ", without the wave offset" : ", with the wave offset added";
  return concat(name, plus(value.signedOffset()),
                value.isScratchBase() && !value.has(Value::Shifted) ? state : "",
                value.has(Value::Damaged) ? "; something else on some paths" : "");
}

} // namespace

std::string describeValue(const Analysis& analysis, const Function& function, Value value) {
  const auto reg = static_cast<Reg>(value.id);
  switch (value.kind) {
  case Kind::Constant:
    return describeConstant(value.offset);
  case Kind::Entry:
    return concat(describeInput(function, reg), value.has(Value::PerLane) ? " / wave size" : "",
                  plus(value.signedOffset()));
  case Kind::Carried:
    return concat(describeInput(function, reg), ", plus a carry");
  case Kind::Derived:
    if (value.isStackAddress())
      return "an address in the stack, at no fixed offset";
    return concat(describeInput(function, reg), " + an amount that is not fixed");
  case Kind::Aligned:
    return concat("s32 on entry, rounded up to ",
                  counted((1U << value.alignment) / valuesOf(function).conventions.stackScale, "byte"),
                  " per lane", plus(value.signedOffset()));
  case Kind::Srsrc:
    return describeSrsrc(value);
  case Kind::Code:
  case Kind::External:
    return concat("address of ", describeAddress(analysis, value), ", low half");
  case Kind::CodeSet:
  case Kind::SomeCode:
    return "one of several addresses in the code, low half";
  case Kind::CodeHigh:
    return "an address, high half";
  case Kind::GotSlot:
    return concat("address of the GOT entry of ",
                  shortNameOf(analysis, analysis.program->symbols[value.id].name), ", low half");
  case Kind::Relative:
    return concat("distance to ", shortNameOf(analysis, analysis.program->symbols[value.id].name));
  case Kind::Loaded: {
    const EntryRegister* pointer = entryStateOf(function).holding(reg);
    const bool isNamed =
        pointer && pointer->registers.first == reg &&
        (pointer->input == Input::KernargPointer || pointer->input == Input::DispatchPointer);
    return isNamed ? describeLoaded(function, pointer->input, value.signedOffset()) : "";
  }
  case Kind::FrameBase:
    return concat("start of the frame, above the space for dynamic VGPRs", plus(value.signedOffset()));
  default:
    return {};
  }
}

std::string describeWhole(const Analysis& analysis, const Function& function, std::span<const Value> words) {
  const Value first = words.front();
  const auto all = [&](auto holds) {
    for (unsigned word = 0; word < words.size(); ++word)
      if (!holds(words[word], word))
        return false;
    return true;
  };
  if (words.size() == 4 &&
      all([](Value v, unsigned word) { return v.is(Kind::Srsrc) && v.id == word && !v.has(Value::Damaged); }))
    return first.has(Value::NoWaveOffset) ? "the SRSRC, without the wave offset" : "the SRSRC";
  if (words.size() == 2 && (first.is(Kind::Code) || first.is(Kind::External)) && words[1].is(Kind::CodeHigh))
    return concat("address of ", describeAddress(analysis, first));
  const EntryRegister* entry =
      first.is(Kind::Entry) ? entryStateOf(function).holding(static_cast<Reg>(first.id)) : nullptr;
  const auto isNextWord = [&](Value v, unsigned word) {
    return word == 0 || v.isEntryOf(entry->registers[word]) || v == Value::of(Kind::Carried, first.id + word);
  };
  if (entry && entry->input != Input::PreloadedKernarg && indexOf(entry->registers.first) == first.id &&
      entry->registers.count == words.size() && all(isNextWord))
    return entry->name + plus(first.signedOffset());
  return {};
}

} // namespace wavelens
