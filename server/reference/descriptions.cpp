#include "reference/descriptions.h"

#include "reference/mnemonics.h"
#include "text/strings.h"

namespace wavelens::reference {
namespace {

constexpr Term TypeLetters[]{{"b", "value"},
                             {"i", "signed integer"},
                             {"u", "unsigned integer"},
                             {"iu", "integer"},
                             {"f fp", "float"},
                             {"xf", "float of reduced precision"},
                             {"bf", "float with a wide exponent"}};

constexpr Term Comparisons[]{
    {"eq", "src0 == src1"},
    {"ne", "src0 != src1"},
    {"lg", "src0 < src1 or src0 > src1"},
    {"lt", "src0 < src1"},
    {"le", "src0 <= src1"},
    {"gt", "src0 > src1"},
    {"ge", "src0 >= src1"},
    {"neq", "not (src0 == src1)"},
    {"nlg", "not (src0 < src1 or src0 > src1)"},
    {"nlt", "not (src0 < src1)"},
    {"nle", "not (src0 <= src1)"},
    {"ngt", "not (src0 > src1)"},
    {"nge", "not (src0 >= src1)"},
    {"o", "neither source is NaN"},
    {"u", "either source is NaN"},
    {"f", "false, which never holds"},
    {"t tru", "true, which always holds"},
    {"class", "src0 is in one of the classes that src1 selects, such as NaN or zero"}};

constexpr Term ConversionParts[]{
    {"pk pk8 pk16 pk32 2xpk16", "several packed values"},
    {"pkaccum", "into one byte of the destination"},
    {"rtz", "rounding toward zero"},
    {"pkrtz", "two values, rounding toward zero"},
    {"flr floor", "rounding down"},
    {"rpi nearest", "rounding half up"},
    {"sr", "rounding stochastically"},
    {"norm", "as a normalised value"},
    {"pknorm", "two normalised values"},
    {"scale scalef32", "with a scale"},
    {"off", "as an offset in sixteenths"},
    {"hi", "from the high half"},
    {"ubyte0 ubyte1 ubyte2 ubyte3", "from the unsigned byte that the mnemonic numbers"}};

constexpr Term Spaces[]{{"global", "global memory"},
                        {"cluster", "global memory, shared among the workgroups of a cluster"},
                        {"flat", "a flat address, which may lie in global memory, LDS or scratch"},
                        {"scratch", "scratch, each lane's private memory"},
                        {"buffer", "a buffer, through its descriptor"},
                        {"tbuffer", "a buffer, in the format that the instruction gives"},
                        {"ds", "LDS"},
                        {"image", "an image, without a sampler"},
                        {"s", "memory, once for the whole wave"},
                        {"s_buffer", "a buffer, once for the whole wave"},
                        {"s_scratch", "scratch, once for the whole wave"}};

constexpr Term Sizes[]{{"byte", "a byte"},
                       {"ubyte", "an unsigned byte"},
                       {"sbyte", "a signed byte"},
                       {"short", "16 bits"},
                       {"ushort", "an unsigned 16-bit integer"},
                       {"sshort", "a signed 16-bit integer"},
                       {"dword", "32 bits"},
                       {"dwordx2", "64 bits"},
                       {"dwordx3", "96 bits"},
                       {"dwordx4", "128 bits"},
                       {"dwordx8", "256 bits"},
                       {"dwordx16", "512 bits"},
                       {"x", "one channel"},
                       {"xy", "two channels"},
                       {"xyz", "three channels"},
                       {"xyzw", "four channels"},
                       {"block", "the VGPRs of a block of 32 that M0 selects"}};

constexpr Term AccessParts[]{{"format", "Each channel is converted by the format."},
                             {"d16", "Each value takes half a register."},
                             {"hi", "It is the high half."},
                             {"lds", "The other end is LDS, not a register."},
                             {"async", "It runs asynchronously."},
                             {"addtid", "The address follows from the lane's number."},
                             {"read2 write2 2addr", "It does so at two offsets."},
                             {"read2st64 write2st64", "It does so at two offsets, in steps of 64 elements."},
                             {"stride64", "They count steps of 64 elements."},
                             {"tr tr4 tr6 tr8 tr16", "The matrix is transposed across the lanes."},
                             {"monitor", "The address is then watched for writes."},
                             {"mip", "The mip level is given."},
                             {"pck", "The texel is not converted."},
                             {"sgn", "Its sign is extended."},
                             {"src2", "The data comes from a second LDS address."},
                             {"rtn", "It returns the old value."}};

constexpr Term AtomicTypes[]{{"smin smax min_int max_int", "signed integer"},
                             {"umin umax min_uint max_uint", "unsigned integer"},
                             {"fmin fmax fcmpswap min_flt max_flt add_flt", "float"}};

constexpr Term SampleParts[]{{"c", "a depth comparison"},
                             {"b", "a bias on the level of detail"},
                             {"l", "a given level of detail"},
                             {"lz", "level of detail 0"},
                             {"d", "given derivatives"},
                             {"cd", "coarse derivatives"},
                             {"cl", "a clamp on the level of detail"},
                             {"o", "texel offsets"},
                             {"g16", "derivatives of 16 bits"}};

constexpr Term Variants[]{
    {"legacy dx9", "It keeps the old rules for zeros, infinities and NaNs."},
    {"clamp", "An infinite result becomes the largest finite one."},
    {"num", "A NaN source is ignored where another is a number."},
    {"saveexec", "It combines the source with EXEC into EXEC, and saves the old EXEC."},
    {"wrexec", "It combines the source with EXEC, into both EXEC and the destination."}};

/// "32-bit float" for "f32"; empty for a word that is no type.
std::string typeNamed(std::string_view word) {
  if (word == "f8f6f4")
    return "8-, 6- or 4-bit float";
  const std::size_t digits = std::min(word.find_first_of("0123456789"), word.size());
  const std::string_view kind = Glossary(TypeLetters).meaningOf(word.substr(0, digits));
  const std::optional<std::int64_t> bits = parseInteger(word.substr(digits));
  if (word == "bf16")
    return "bfloat16";
  return kind.empty() || !bits ? "" : concat(*bits, "-bit ", kind);
}

struct Parts {
  std::vector<std::string_view> words;
  std::vector<std::string> types;
  /// "16x16x4" of a matrix instruction.
  std::string_view shape;
  /// Sentences for the words that were taken out.
  std::string notes;

  explicit Parts(std::string_view mnemonic) {
    for (std::string_view word : wordsOf(mnemonic, '_')) {
      if (std::count(word.begin(), word.end(), 'x') >= 2 && word.front() <= '9') {
        shape = word.substr(0, word.find_first_not_of("0123456789x"));
        shape.remove_suffix(shape.ends_with('x'));
        word.remove_prefix(shape.size());
      }
      const bool countsBlocks = !shape.empty() && (word.empty() || word.front() <= '9');
      if (std::string type = typeNamed(word == "bf16f32" ? "bf16" : word); !type.empty())
        types.push_back(std::move(type));
      else if (!countsBlocks && word != "zero")
        words.push_back(word);
    }
  }

  bool take(std::string_view word) { return std::erase(words, word) > 0; }
  bool takeFirst(std::string_view word) {
    const bool found = !words.empty() && words.front() == word;
    words.erase(words.begin(), words.begin() + found);
    return found;
  }
  void takeNotes(const Glossary& glossary) {
    std::erase_if(words, [&](std::string_view word) {
      const std::string_view note = glossary.meaningOf(word);
      notes += note.empty() ? "" : concat(' ', note);
      return !note.empty();
    });
  }
  std::vector<std::string> meanings(const Glossary& glossary) const {
    std::vector<std::string> found;
    for (const std::string_view word : words)
      if (const std::string_view meaning = glossary.meaningOf(word); !meaning.empty())
        found.emplace_back(meaning);
    return found;
  }
  std::string operation() const { return join({words.begin(), words.end()}, "_"); }
  std::string ofTypes() const {
    if (types.size() < 2 || std::count(types.begin(), types.end(), types.front()) == std::ssize(types))
      return types.empty() ? "" : concat(" (", types.front(), ')');
    return concat(" (", types.front(), " from ", types[1],
                  types.back() == types[1] ? "" : " and " + types.back(), ')');
  }
};

std::string describeComparison(const Parts& parts, bool isScalar) {
  const std::string_view test = Glossary(Comparisons).meaningOf(parts.words.back());
  const std::string_view kind = parts.words.front();
  if (test.empty())
    return {};
  return concat("Tests ", test, parts.ofTypes(), kind == "cmpk" ? ", with a 16-bit constant," : "",
                isScalar              ? " and sets SCC."
                : kind.ends_with('x') ? " in each lane, and turns the lanes off in EXEC where it fails."
                                      : " in each lane, giving a lane mask.",
                kind.starts_with("cmps") ? " Any NaN signals." : "");
}

std::string describeConversion(const Parts& parts) {
  std::string text = "Converts";
  if (parts.types.size() > 1)
    text += concat(" from ", parts.types[1]);
  if (!parts.types.empty())
    text += concat(" to ", parts.types.front());
  // Despite its name, this one converts a single value.
  if (parts.operation() == "cvt_pk" && !parts.types.empty() && parts.types.front() == typeNamed("u8"))
    return text + ", and puts that into the byte of the third source that the second selects.";
  for (const std::string& detail : parts.meanings(ConversionParts))
    text += concat(", ", detail);
  return text + '.';
}

std::string describeAlu(Parts parts, bool isScalar) {
  const bool isDual = parts.takeFirst("dual");
  const bool isPacked = parts.takeFirst("pk");
  const bool isUniform = parts.takeFirst("s");
  if (!parts.types.empty() && parts.types.front().starts_with("16") && parts.take("legacy"))
    parts.notes += " It treats the destination's high half as GFX8 did.";
  parts.takeNotes(Variants);
  if (parts.words.empty())
    return {};
  if (parts.words.front().starts_with("cmp"))
    return describeComparison(parts, isScalar);
  if (parts.words.front() == "cvt")
    return describeConversion(parts);
  std::string_view meaning = (isScalar ? ScalarOperations : VectorOperations).meaningOf(parts.operation());
  if (meaning.empty())
    meaning = Arithmetic.meaningOf(parts.operation());
  if (meaning.empty())
    return {};
  return concat(meaning, parts.ofTypes(), '.', parts.notes,
                parts.shape.empty() ? "" : concat(" M, N and K are ", parts.shape, '.'),
                isPacked ? " It does so for each of two packed values." : "",
                isUniform ? " The source and the result are scalar." : "",
                isDual ? " It is issued together with the instruction on the other side of the two colons."
                       : "");
}

std::string describeAccess(Parts parts, std::string_view space) {
  const std::string_view verb = parts.words.front();
  const bool loads = verb == "load" || verb.starts_with("read");
  const bool stores = verb == "store" || verb.starts_with("write");
  const std::vector<std::string> sizes = parts.meanings(Sizes);
  const bool isWide = parts.take("x2");
  parts.takeNotes(AccessParts);
  if (loads || stores) {
    std::string what = sizes.empty() ? "data" : sizes.front();
    if (!parts.types.empty())
      what = concat(parts.types.front().starts_with('8') ? "an " : "a ", parts.types.front());
    return concat(loads ? "Loads " : "Stores ", what, loads ? " from " : " to ", space, '.', parts.notes);
  }
  if (parts.takeFirst("atomic"))
    parts.notes += " A modifier (glc, sc0 or th) makes it return the old value.";
  parts.take("num");
  const std::string_view effect = AtomicOperations.meaningOf(parts.operation());
  if (effect.empty())
    return {};
  const std::string_view kind = Glossary(AtomicTypes).meaningOf(parts.operation());
  const std::string type = !parts.types.empty()
                               ? parts.types.front()
                               : concat(isWide ? "64-bit " : "", kind.empty() ? "value" : kind);
  return concat("Atomically ", effect, type.starts_with('u') ? " an " : " a ", type, " in ", space, '.',
                parts.notes);
}

std::string describeMemory(Parts parts) {
  Parts plain = parts;
  plain.take("rtn");
  if (const std::string_view meaning = MemoryOperations.meaningOf(plain.operation()); !meaning.empty())
    return concat(meaning, '.');
  std::string prefix(parts.words.front());
  parts.takeFirst(prefix);
  if (prefix == "s")
    prefix += parts.takeFirst("buffer") ? "_buffer" : parts.takeFirst("scratch") ? "_scratch" : "";
  const std::string_view space = Glossary(Spaces).meaningOf(prefix);
  if (space.empty() || parts.words.empty())
    return {};
  if (const bool samples = parts.takeFirst("sample"); samples || parts.takeFirst("gather4")) {
    const std::vector<std::string> extras = parts.meanings(SampleParts);
    return concat(samples ? "Samples an image through a sampler"
                          : "Gathers one channel of the four texels that a sample would blend",
                  extras.empty() ? "" : ", with ", listed(extras), '.');
  }
  return describeAccess(std::move(parts), space);
}

std::string describe(std::string_view mnemonic) {
  Parts parts(mnemonic);
  if (parts.words.empty())
    return {};
  const Parts whole = parts;
  const bool isScalar = parts.takeFirst("s");
  const std::string text = isScalar || parts.takeFirst("v") ? describeAlu(parts, isScalar) : "";
  return text.empty() ? describeMemory(whole) : text;
}

} // namespace

bool ignoresWaitOperand(std::string_view mnemonic, const Gpu& gpu) {
  return mnemonic == "s_waitcnt" && gpu.isAtLeast(Generation::Gfx12);
}

std::string describeMnemonic(std::string_view mnemonic, const Gpu* gpu) {
  if (gpu && ignoresWaitOperand(lowerCase(mnemonic), *gpu))
    return "On this GPU it ignores its operand and waits until all of the wave's work has finished, as "
           "s_wait_idle does.";
  const table::Mnemonic* known = table::lookUp(mnemonic).mnemonic;
  return known ? describe(known->canonical) : "";
}

std::string describeMachineOpcode(std::string_view name) {
  // An opcode is a mnemonic, or a pseudo-instruction's family, and then what tells its forms apart.
  for (std::size_t end = name.size(); end != std::string_view::npos && end > 0;
       end = name.rfind('_', end - 1)) {
    if (const std::string_view meaning = PseudoOpcodes.meaningOf(name.substr(0, end)); !meaning.empty())
      return std::string(meaning);
    if (std::string text = describeMnemonic(name.substr(0, end)); !text.empty())
      return text;
  }
  return {};
}

} // namespace wavelens::reference
