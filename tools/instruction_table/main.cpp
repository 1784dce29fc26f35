// Writes the table that server/reference/instruction_table.h declares.
#include "machine.h"
#include "reference/instruction_table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/TargetParser/TargetParser.h>

#include <fstream>
#include <map>

namespace wavelens::table {
namespace {

/// GPUs that write their instructions alike.
struct Generation {
  std::string specimen;
  /// The starts of its GPUs' names. The first generation that fits has a GPU.
  std::vector<llvm::StringRef> names;
  /// What ends the names of its opcodes, best first.
  std::vector<llvm::StringRef> encodings;
};

const std::vector<Generation> Generations{
    {"gfx1250", {"gfx125"}, {"gfx1250", "gfx12"}},
    {"gfx1200", {"gfx12"}, {"gfx12"}},
    {"gfx1100", {"gfx11"}, {"gfx11"}},
    {"gfx1030", {"gfx10"}, {"gfx10"}},
    {"gfx950", {"gfx94", "gfx95", "gfx9-4"}, {"gfx940", "gfx90a", "gfx9", "vi"}},
    {"gfx90a", {"gfx90a"}, {"gfx90a", "gfx9", "vi"}},
    {"gfx908", {"gfx9"}, {"gfx9", "vi", ""}},
    {"gfx803", {"gfx8"}, {"gfx80", "vi", ""}},
    {"gfx700", {"gfx7"}, {"gfx7", "ci", "gfx6", "si", ""}},
    {"gfx600", {"gfx6"}, {"gfx6", "si", ""}},
};

struct OpcodeName {
  /// Without the encoding.
  std::string stem;
  std::vector<llvm::StringRef> encodings;
};

OpcodeName split(llvm::StringRef name) {
  OpcodeName result;
  for (const llvm::StringRef part : llvm::split(name, '_'))
    if (part.starts_with("gfx") || part == "vi" || part == "si" || part == "ci")
      result.encodings.push_back(part);
    else
      result.stem += part.str() + '_';
  if (result.encodings.empty())
    result.encodings.emplace_back();
  // `_gfx6_gfx7` serves both, but `_vi_gfx9` only the later.
  if (result.encodings.front() == "vi")
    result.encodings.erase(result.encodings.begin(), result.encodings.end() - 1);
  return result;
}

std::uint8_t suffixOf(llvm::StringRef name) {
  const std::string_view suffix = name.contains("_sdwa")      ? "_sdwa"
                                  : name.contains("_e64_dpp") ? "_e64_dpp"
                                  : name.contains("_dpp")     ? "_dpp"
                                  : name.contains("_e64")     ? "_e64"
                                  : name.contains("_e32")     ? "_e32"
                                                              : "";
  return llvm::find(Suffixes, suffix) - Suffixes.begin();
}

/// An alias is nearly always the name that the opcode had first, which LLVM keeps as the opcode's own.
std::string likelyAlias(llvm::StringRef opcodeName) {
  std::vector<std::string> parts;
  for (const llvm::StringRef part : llvm::split(opcodeName, '_')) {
    const bool isVariant =
        llvm::is_contained({"RTN", "OFFEN", "IDXEN", "BOTHEN", "OFFSET", "ADDR64", "SADDR", "IMM", "SGPR",
                            "ST", "SVS", "TFE", "VBUFFER", "NORTN", "V1", "V2", "V3", "V4", "V5"},
                           part) &&
        !opcodeName.starts_with("DS_");
    if (isVariant || part.upper() != part)
      break;
    parts.push_back(part.lower());
  }
  return llvm::join(parts, "_");
}

/// The other aliases differ from their mnemonic in one part. These are guesses, which the assembler confirms.
std::string otherSpelling(std::string mnemonic) {
  static constexpr std::pair<std::string_view, std::string_view> Parts[]{
      {"image_bvh", "bvh"},         {"_rsub_", "_subrev_"},         {"_t_", "_tru_"},
      {"gpr_read_b32", "gpr_read"}, {"gpr_write_b32", "gpr_write"}, {"add3_u", "add3_nc_u"},
      {"_xad_", "_xor_add_"},       {"tr16_b128", "tr_b128"},       {"tr8_b64", "tr_b64"},
      {"_p2_f32", "_p2_new_f32"}};
  for (const auto& [part, other] : Parts)
    if (const std::size_t at = mnemonic.find(part); at != std::string::npos)
      return mnemonic.replace(at, part.size(), other);
  return mnemonic;
}

class Table {
public:
  Table() : layoutOfOpcode_(machine_.instructions->getNumOpcodes()) {
    findGpus();
    for (unsigned opcode = 0; opcode < layoutOfOpcode_.size(); ++opcode)
      if (!machine_.instructions->get(opcode).isPseudo())
        opcodeNames_[opcode] = split(machine_.instructions->getName(opcode));
    for (std::size_t generation = 0; generation < Generations.size(); ++generation)
      readOpcodes(Generations[generation], gpusOfGeneration_[generation]);
    probeSuffix(0);
    std::erase_if(mnemonics_, [](const auto& entry) { return entry.second.gpus[0] == 0; });
    for (std::size_t suffix = 1; suffix < Suffixes.size(); ++suffix)
      probeSuffix(suffix);
    for (const auto& [second, firsts] : pairs_)
      for (const auto& [first, gpus] : firsts)
        if (mnemonics_.contains(first))
          mnemonics_[second].gpus[0] |= mnemonics_[first].gpus[0] & gpus;
  }

  void write(std::ostream& out) const {
    out << "#include \"reference/instruction_table.h\"\nnamespace wavelens::table {\n";
    out << "static const char* const gpus[] = {\"" << llvm::join(gpus_, "\",\"") << "\"};\n";
    writeMnemonics(out);
    std::vector<std::string> layouts(layouts_.size());
    for (const auto& [layout, number] : layouts_)
      layouts[number] = layout;
    out << "static const char* const layouts[] = {\"" << llvm::join(layouts, "\",\n\"") << "\"};\n";
    out << "static const std::uint16_t layoutOfOpcode[] = {";
    for (const std::size_t layout : layoutOfOpcode_)
      out << layout << ',';
    out << "};\nconstinit const std::span<const char* const> Gpus{gpus};\n"
           "constinit const std::span<const Mnemonic> Mnemonics{mnemonics};\n"
           "constinit const std::span<const Form> Forms{forms};\n"
           "const char* layoutOf(std::uint16_t opcode) { return layouts[layoutOfOpcode[opcode]]; }\n}\n";
  }

private:
  using Modifiers = std::string;
  struct Entry {
    std::array<GpuSet, Suffixes.size()> gpus{};
    /// The GPUs worth asking, since the assembler is slow to reject a word that it has never heard of.
    GpuSet candidates = 0;
    std::string canonical;
    std::map<std::pair<unsigned, Modifiers>, GpuSet> forms;
  };

  void findGpus() {
    llvm::SmallVector<llvm::StringRef> all;
    llvm::AMDGPU::fillValidArchListAMDGCN(all);
    for (const llvm::StringRef name : all)
      if (name.starts_with("gfx"))
        gpus_.push_back(name.str());
    llvm::sort(gpus_, [](const std::string& a, const std::string& b) {
      const auto age = [](llvm::StringRef name) {
        const llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(name);
        return std::tuple(version.Major, version.Minor, name.contains("generic"), version.Stepping, name);
      };
      return age(a) < age(b);
    });
    if (gpus_.size() > std::numeric_limits<GpuSet>::digits)
      llvm::reportFatalUsageError("GpuSet has too few bits for LLVM's GPUs");
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
      const auto generation = llvm::find_if(Generations, [&](const Generation& candidate) {
        return llvm::any_of(candidate.names,
                            [&](llvm::StringRef start) { return gpus_[gpu].starts_with(start); });
      });
      gpusOfGeneration_[generation == Generations.end() ? 0 : generation - Generations.begin()] |= GpuSet{1}
                                                                                                   << gpu;
    }
  }

  void readOpcodes(const Generation& generation, GpuSet gpus) {
    std::map<std::string, std::pair<std::size_t, unsigned>> bestOfStem;
    const auto subtarget = machine_.subtarget(generation.specimen);
    for (const auto& [opcode, name] : opcodeNames_) {
      const auto encoding = std::find_first_of(generation.encodings.begin(), generation.encodings.end(),
                                               name.encodings.begin(), name.encodings.end());
      if (encoding == generation.encodings.end())
        continue;
      const std::pair ranked(static_cast<std::size_t>(encoding - generation.encodings.begin()), opcode);
      auto& best = bestOfStem.try_emplace(name.stem, ranked).first->second;
      best = std::min(best, ranked);
    }
    seenForms_.clear();
    for (const auto& [stem, best] : bestOfStem)
      readOpcode(best.second, *subtarget, gpus);
  }

  void readOpcode(unsigned opcode, const llvm::MCSubtargetInfo& subtarget, GpuSet gpus) {
    Spelling spelling = spell(machine_, subtarget, opcode, Depth::Operands);
    if (spelling.mnemonics.empty())
      return;
    layoutOfOpcode_[opcode] = layouts_.try_emplace(spelling.operands, layouts_.size()).first->second;
    const std::string& mnemonic = spelling.mnemonics.front();
    mnemonics_[mnemonic].candidates = ~GpuSet{0};
    if (spelling.mnemonics.size() > 1) {
      pairs_[spelling.mnemonics.back()][mnemonic] |= gpus;
      return;
    }
    const llvm::StringRef name = machine_.instructions->getName(opcode);
    // An image instruction has an opcode for each width of its address and its data.
    if (name.starts_with("IMAGE_"))
      spelling.classes.clear();
    if (!seenForms_.emplace(mnemonic, suffixOf(name), spelling.operands, spelling.modifiers, spelling.classes)
             .second)
      return;
    const Modifiers modifiers =
        llvm::join(spell(machine_, subtarget, opcode, Depth::AllModifiers).modifiers, " ");
    for (const std::string& spelt : {mnemonic, likelyAlias(name), otherSpelling(mnemonic)}) {
      Entry& entry = mnemonics_[spelt];
      entry.forms[{opcode, modifiers}] |= gpus;
      entry.candidates |= gpus;
      if (entry.canonical.empty() || spelt == mnemonic)
        entry.canonical = mnemonic;
    }
  }

  /// A probe of one GPU from each generation rules most would-be aliases out.
  void probeSuffix(std::size_t suffix) {
    for (const bool specimens : {true, false}) {
      for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu)
        if (specimens ==
            llvm::any_of(Generations, [&](const Generation& g) { return g.specimen == gpus_[gpu]; }))
          probeGpu(gpu, suffix);
      for (auto& [name, entry] : mnemonics_)
        if (entry.gpus[0] == 0 && entry.candidates != ~GpuSet{0})
          entry.candidates = 0;
    }
  }

  void probeGpu(std::size_t gpu, std::size_t suffix) {
    const GpuSet bit = GpuSet{1} << gpu;
    std::vector<std::string> words;
    std::vector<Entry*> entries;
    for (auto& [name, entry] : mnemonics_)
      if (suffix == 0 ? !name.empty() && (entry.candidates & bit) != 0
                      : name.starts_with("v_") && (entry.gpus[0] & bit) != 0) {
        words.push_back(name + std::string(Suffixes[suffix]));
        entries.push_back(&entry);
      }
    const std::vector<bool> accepted = probe(machine_, gpus_[gpu], words);
    for (std::size_t i = 0; i < entries.size(); ++i)
      entries[i]->gpus[suffix] |= accepted[i] ? bit : 0;
  }

  void writeMnemonics(std::ostream& out) const {
    out << "static const Form forms[] = {\n";
    for (const auto& [name, entry] : mnemonics_)
      for (const auto& [form, gpus] : entry.forms)
        out << '{' << gpus << "U," << form.first << ','
            << +suffixOf(machine_.instructions->getName(form.first)) << ",\"" << form.second << "\"},\n";
    out << "};\nstatic const Mnemonic mnemonics[] = {\n";
    std::size_t first = 0;
    for (const auto& [name, entry] : mnemonics_) {
      out << "{\"" << name << "\",\"" << (entry.canonical.empty() ? name : entry.canonical) << "\",{";
      for (const GpuSet gpus : entry.gpus)
        out << gpus << "U,";
      out << "}," << first << ',' << first + entry.forms.size() << "},\n";
      first += entry.forms.size();
    }
    out << "};\n";
  }

  Machine machine_;
  std::vector<std::string> gpus_;
  std::vector<GpuSet> gpusOfGeneration_ = std::vector<GpuSet>(Generations.size());
  std::map<unsigned, OpcodeName> opcodeNames_;
  std::map<std::string, Entry> mnemonics_;
  /// The assembler knows the second half of a VOPD instruction only after a first.
  std::map<std::string, std::map<std::string, GpuSet>> pairs_;
  std::set<std::tuple<std::string, std::uint8_t, std::string, std::set<std::string>,
                      std::vector<const llvm::MCRegisterClass*>>>
      seenForms_;
  std::map<std::string, std::size_t> layouts_{{"", 0}};
  std::vector<std::size_t> layoutOfOpcode_;
};

} // namespace
} // namespace wavelens::table

int main(int argc, char** argv) {
  if (argc != 2) {
    llvm::errs() << "usage: instruction-table OUTPUT.cpp\n";
    return 2;
  }
  const wavelens::table::Table table;
  std::ofstream out(argv[1]);
  table.write(out);
  return out.flush() ? 0 : 1;
}
