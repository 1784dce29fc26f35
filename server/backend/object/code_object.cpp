#include "backend/object/code_object.h"

#include "backend/object/function_info.h"
#include "target/gpu.h"
#include "target/newer_llvm.h"
#include "text/strings.h"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>
#include <llvm/Support/Endian.h>
#include <llvm/TargetParser/TargetParser.h>

#include <set>

namespace wavelens::object {
namespace {

namespace elf = llvm::ELF;
using ElfFile = llvm::object::ELFFile<llvm::object::ELF64LE>;
using SectionHeader = ElfFile::Elf_Shdr;
using ElfSymbol = ElfFile::Elf_Sym;

constexpr std::size_t DescriptorSize = sizeof(llvm::amdhsa::kernel_descriptor_t);

[[noreturn]] void damaged(llvm::Error error) {
  throw Unreadable{"this ELF file is cut off or damaged: " + llvm::toString(std::move(error))};
}

template <typename Value>
Value take(llvm::Expected<Value> value) {
  if (!value)
    damaged(value.takeError());
  return std::move(*value);
}

std::string_view specifierOf(std::uint32_t type) {
  static const std::map<std::uint32_t, std::string_view> Specifiers = {
      {elf::R_AMDGPU_ABS32_LO, "@abs32@lo"},
      {elf::R_AMDGPU_ABS32_HI, "@abs32@hi"},
      {elf::R_AMDGPU_ABS32, "@abs32@lo"},
      {elf::R_AMDGPU_ABS64, "@abs64"},
      {elf::R_AMDGPU_REL32_LO, "@rel32@lo"},
      {elf::R_AMDGPU_REL32_HI, "@rel32@hi"},
      {elf::R_AMDGPU_REL64, "@rel64"},
      {elf::R_AMDGPU_GOTPCREL, "@gotpcrel"},
      {elf::R_AMDGPU_GOTPCREL32_LO, "@gotpcrel32@lo"},
      {elf::R_AMDGPU_GOTPCREL32_HI, "@gotpcrel32@hi"}};
  const auto found = Specifiers.find(type);
  return found == Specifiers.end() ? "" : found->second;
}

/// From code object v4, two bits say unsupported, any, off or on. Before, and outside HSA, one says not off.
std::string featuresOf(const ElfFile::Elf_Ehdr& header, const std::string& cpu) {
  const bool hasTwoBits = header.e_ident[elf::EI_OSABI] == elf::ELFOSABI_AMDGPU_HSA &&
                          header.e_ident[elf::EI_ABIVERSION] >= elf::ELFABIVERSION_AMDGPU_HSA_V4;
  const unsigned supported = llvm::AMDGPU::getArchAttrAMDGCN(llvm::AMDGPU::parseArchAMDGCN(cpu));
  std::vector<std::string> features;
  const auto add = [&](std::string_view name, unsigned support, unsigned on, unsigned off, unsigned notOff) {
    if ((supported & support) == 0)
      return;
    if (hasTwoBits && (header.e_flags & on) == on)
      features.push_back(concat("+", name));
    else if (hasTwoBits ? (header.e_flags & on) == off : (header.e_flags & notOff) == 0)
      features.push_back(concat("-", name));
  };
  add("sramecc", llvm::AMDGPU::FEATURE_SRAMECC, elf::EF_AMDGPU_FEATURE_SRAMECC_ON_V4,
      elf::EF_AMDGPU_FEATURE_SRAMECC_OFF_V4, elf::EF_AMDGPU_FEATURE_SRAMECC_V3);
  add("xnack", llvm::AMDGPU::FEATURE_XNACK, elf::EF_AMDGPU_FEATURE_XNACK_ON_V4,
      elf::EF_AMDGPU_FEATURE_XNACK_OFF_V4, elf::EF_AMDGPU_FEATURE_XNACK_V3);
  return join(features, ",");
}

/// LLVM takes a number that it has no name for to be impossible, so those are sorted out first.
std::string cpuOf(const llvm::object::ELFObjectFileBase& file) {
  const unsigned machine = file.getPlatformFlags() & elf::EF_AMDGPU_MACH;
  if (machine == elf::EF_AMDGPU_MACH_NONE)
    throw Unreadable{"this code object does not say which GPU it is for"};
  // These were gfx940 and gfx941.
  if (machine == elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X40 ||
      machine == elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X4B)
    return "gfx942";
  const std::set<unsigned> reserved = {
      elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X27, elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X4D,
      elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X50, elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X56,
      elf::EF_AMDGPU_MACH_AMDGCN_RESERVED_0X57};
  if (machine < elf::EF_AMDGPU_MACH_AMDGCN_FIRST || machine > elf::EF_AMDGPU_MACH_AMDGCN_LAST ||
      (machine > elf::EF_AMDGPU_MACH_AMDGCN_GFX1251 && machine < elf::EF_AMDGPU_MACH_AMDGCN_GFX9_4_GENERIC) ||
      reserved.contains(machine))
    throw Unreadable{concat("this code object is for a GPU that LLVM 22 does not know (", hex(machine), ")")};
  return file.tryGetCPUName()->str();
}

class Reader {
public:
  Reader(const ElfFile& file, std::string cpu) : file_(file), headers_(take(file.sections())) {
    object_.target.cpu = std::move(cpu);
  }

  CodeObject read() {
    readTarget();
    if (headers_.empty())
      throw Unreadable{"this code object has no section headers, so its code cannot be found"};
    for (const SectionHeader& header : headers_)
      readSection(header);
    // A stripped file still has its dynamic symbols.
    for (const unsigned type : {elf::SHT_SYMTAB, elf::SHT_DYNSYM})
      if (const auto* table = std::ranges::find(headers_, type, &SectionHeader::sh_type);
          table != headers_.end()) {
        readSymbols(*table);
        break;
      }
    for (const SectionHeader& header : headers_)
      if (header.sh_type == elf::SHT_RELA || header.sh_type == elf::SHT_REL)
        readRelocations(header);
    noteNewerLlvm();
    return std::move(object_);
  }

private:
  bool isLinked() const { return file_.getHeader().e_type != elf::ET_REL; }
  std::string_view contentsOf(const SectionHeader& header) const {
    return llvm::toStringRef(take(file_.getSectionContents(header)));
  }
  const SectionHeader& headerAt(std::uint32_t index) const { return *take(file_.getSection(index)); }

  void readTarget() {
    const ElfFile::Elf_Ehdr& header = file_.getHeader();
    Target& target = object_.target;
    target.features = featuresOf(header, target.cpu);
    const unsigned abi = header.e_ident[elf::EI_ABIVERSION];
    const unsigned system = header.e_ident[elf::EI_OSABI];
    if (system == elf::ELFOSABI_AMDGPU_HSA && abi > elf::ELFABIVERSION_AMDGPU_HSA_V6)
      throw Unreadable{concat("this is code object v", abi + 2, ", which LLVM 22 does not know")};
    if (system == elf::ELFOSABI_AMDGPU_HSA && abi != elf::ELFABIVERSION_AMDGPU_HSA_V2) {
      // LLVM 22 does not assemble v3, whose descriptors are those of v4.
      object_.version = std::max(abi + 2, 4U);
      target.triple = "amdgcn-amd-amdhsa";
    } else if (system == elf::ELFOSABI_AMDGPU_PAL) {
      target.triple = "amdgcn-amd-amdpal";
    } else {
      // Code object v2 has amd_kernel_code_t, which lives on in Mesa.
      target.triple = system == elf::ELFOSABI_NONE ? "amdgcn-amd-unknown" : "amdgcn-amd-mesa3d";
    }
  }

  void readSection(const SectionHeader& header) {
    const llvm::StringRef name = take(file_.getSectionName(header));
    if (header.sh_type == elf::SHT_PROGBITS && (header.sh_flags & elf::SHF_EXECINSTR) != 0) {
      codeSections_[&header - headers_.begin()] = object_.sections.size();
      object_.sections.push_back({assemblyName(name), header.sh_addr, contentsOf(header)});
    } else if (header.sh_type == elf::SHT_NOTE) {
      llvm::Error error = llvm::Error::success();
      for (const auto& note : file_.notes(header, error))
        addNote(note.getName(), note.getType(), note.getDescAsStringRef(header.sh_addralign), object_);
      if (error)
        damaged(std::move(error));
    } else if (name == ".comment") {
      object_.isNewer |= isFromNewerLlvm(contentsOf(header));
    } else if (name == ".amdgpu.info") {
      functionInfo_ = &header;
    } else if (name == ".AMDGPU.config") {
      for (std::string_view rest = contentsOf(header); rest.size() >= 8; rest.remove_prefix(8))
        object_.config.emplace_back(llvm::support::endian::read32le(rest.data()),
                                    llvm::support::endian::read32le(rest.data() + 4));
    }
  }

  void noteNewerLlvm() {
    if (functionInfo_)
      object_.metadata.push_back(functionInfoBlocks(contentsOf(*functionInfo_), functionInfoSymbols_));
    // llc names itself nowhere, but leaves the module's maximums without any function's own counts.
    const auto isOwnCount = [](const auto& constant) { return contains(constant.first, ".numbered_sgpr"); };
    object_.isNewer |= object_.constants.contains("amdgpu.max_num_named_barrier") &&
                       std::ranges::none_of(object_.constants, isOwnCount);
    // It uses the upper halves of VGPRs on GFX12 too, which would else be read as v128 and up.
    const Gpu& gpu = Gpu::of(object_.target);
    if (object_.isNewer && gpu.has("true16") && !gpu.has("real-true16"))
      object_.target.features += object_.target.features.empty() ? "+real-true16" : ",+real-true16";
  }

  /// Local symbols of the objects in a linked file may share a name.
  std::string uniqueName(const ElfSymbol& symbol, llvm::StringRef name) {
    const auto [known, isNew] = names_.try_emplace({name, symbol.st_shndx, symbol.st_value});
    if (!isNew)
      return known->second;
    known->second = assemblyName(name);
    while (!taken_.insert(known->second).second)
      known->second = assemblyName(concat(name, ".", ++renamed_));
    return known->second;
  }

  void readSymbols(const SectionHeader& table) {
    const llvm::StringRef strings = take(file_.getStringTableForSymtab(table));
    // Global symbols are last in the table, and have the first right to their names.
    for (const ElfSymbol& symbol : llvm::reverse(take(file_.symbols(&table)))) {
      const llvm::StringRef name = take(symbol.getName(strings));
      if (symbol.isAbsolute())
        object_.constants[assemblyName(name)] = symbol.st_value;
      if (name.empty() || symbol.isUndefined() || symbol.isReserved() || symbol.getType() == elf::STT_SECTION)
        continue;
      const SectionHeader& section = headerAt(symbol.st_shndx);
      const std::uint64_t offset = symbol.st_value - (isLinked() ? section.sh_addr : 0);
      const bool isFunction =
          symbol.getType() == elf::STT_FUNC || symbol.getType() == elf::STT_AMDGPU_HSA_KERNEL;
      if (symbol.getType() == elf::STT_OBJECT && name.ends_with(".kd")) {
        addDescriptor(name.drop_back(3), contentsOf(section), offset);
        continue;
      }
      if (isLinked() && (isFunction || !object_.symbols.contains(symbol.st_value)))
        object_.symbols[symbol.st_value] = uniqueName(symbol, name);
      if (const auto code = codeSections_.find(symbol.st_shndx);
          code != codeSections_.end() && offset <= section.sh_size) {
        auto& labels = object_.sections[code->second].labels;
        labels.emplace_hint(labels.lower_bound(offset), offset,
                            Label{uniqueName(symbol, name), isFunction, symbol.isExternal(), symbol.st_size});
      }
    }
    std::ranges::reverse(object_.descriptors);
  }

  void addDescriptor(std::string_view kernel, std::string_view section, std::uint64_t offset) {
    if (offset > section.size() || section.size() - offset < DescriptorSize)
      throw Unreadable{
          concat("this code object is damaged: the descriptor of ", assemblyName(kernel), " is cut off")};
    const std::string_view bytes = section.substr(offset, DescriptorSize);
    object_.descriptors.push_back({assemblyName(kernel), bytes});
    const unsigned properties =
        llvm::support::endian::read16le(&bytes[llvm::amdhsa::KERNEL_CODE_PROPERTIES_OFFSET]);
    object_.waveSizes[assemblyName(kernel)] =
        (properties & llvm::amdhsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32) != 0 ? 32 : 64;
  }

  void readRelocations(const SectionHeader& header) {
    if (header.sh_type == elf::SHT_RELA)
      for (const auto& entry : take(file_.relas(header)))
        addRelocation(header, entry, entry.r_addend);
    else
      for (const auto& entry : take(file_.rels(header)))
        addRelocation(header, entry, std::nullopt);
  }

  CodeSection* codeAt(const SectionHeader& table, std::uint64_t place) {
    if (!isLinked()) {
      const auto found = codeSections_.find(table.sh_info);
      return found == codeSections_.end() ? nullptr : &object_.sections[found->second];
    }
    const auto found = std::ranges::find_if(
        object_.sections, [&](const CodeSection& code) { return place - code.address < code.bytes.size(); });
    return found == object_.sections.end() ? nullptr : &*found;
  }

  /// Without an addend of its own, an entry's addend is the word that it applies to.
  void addRelocation(const SectionHeader& table, const ElfFile::Elf_Rel& entry,
                     std::optional<std::int64_t> addend) {
    CodeSection* code = codeAt(table, entry.r_offset);
    const std::uint32_t type = entry.getType(/*isMips64EL=*/false);
    if (functionInfo_ && !isLinked() && &headerAt(table.sh_info) == functionInfo_)
      return addFunctionInfoSymbol(entry.r_offset, targetOf(table, entry), addend.value_or(0));
    if (!code && !isLinked())
      return;
    Relocation relocation = targetOf(table, entry);
    if (!code) {
      const auto pointee = object_.symbols.find(addend.value_or(0));
      if (type == elf::R_AMDGPU_ABS64 && addend.value_or(0) == 0)
        object_.slots[entry.r_offset] = relocation.symbol;
      else if (type == elf::R_AMDGPU_RELATIVE64 && pointee != object_.symbols.end())
        object_.slots[entry.r_offset] = pointee->second;
      return;
    }
    const std::uint64_t offset = entry.r_offset - (isLinked() ? code->address : 0);
    if (relocation.symbol.empty() || offset >= code->bytes.size() || code->bytes.size() - offset < 4)
      return;
    const auto word = static_cast<std::int32_t>(llvm::support::endian::read32le(&code->bytes[offset]));
    relocation.specifier = specifierOf(type);
    relocation.addend = addend.value_or(type == elf::R_AMDGPU_REL16 ? 0 : word);
    code->relocations[offset] = std::move(relocation);
  }

  void addFunctionInfoSymbol(std::uint64_t offset, const Relocation& target, std::int64_t addend) {
    if (target.section < 0 && !target.symbol.empty())
      functionInfoSymbols_[offset] = target.symbol;
    if (target.section >= 0)
      for (auto [label, end] = object_.sections[target.section].labels.equal_range(addend); label != end;
           ++label)
        if (label->second.isFunction)
          functionInfoSymbols_[offset] = label->second.name;
  }

  Relocation targetOf(const SectionHeader& table, const ElfFile::Elf_Rel& entry) {
    const SectionHeader& symbols = headerAt(table.sh_link);
    const ElfSymbol* symbol = take(file_.getRelocationSymbol(entry, &symbols));
    if (!symbol)
      return {};
    if (symbol->getType() != elf::STT_SECTION)
      return {.symbol =
                  uniqueName(*symbol, take(symbol->getName(take(file_.getStringTableForSymtab(symbols)))))};
    const auto code = codeSections_.find(symbol->st_shndx);
    return {.symbol = assemblyName(take(file_.getSectionName(headerAt(symbol->st_shndx)))),
            .section = code == codeSections_.end() ? -1 : static_cast<int>(code->second)};
  }

  const ElfFile& file_;
  ElfFile::Elf_Shdr_Range headers_;
  CodeObject object_;
  /// From the index of a section header to one of CodeObject::sections.
  std::map<std::size_t, std::size_t> codeSections_;
  std::map<std::tuple<std::string_view, unsigned, std::uint64_t>, std::string> names_;
  std::set<std::string> taken_;
  std::size_t renamed_ = 0;
  const SectionHeader* functionInfo_ = nullptr;
  std::map<std::uint64_t, std::string> functionInfoSymbols_;
};

} // namespace

std::string assemblyName(std::string_view name) {
  const auto isPlain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; };
  if (!name.empty() && !llvm::isDigit(name[0]) && name != "." && std::ranges::all_of(name, isPlain))
    return std::string(name);
  std::string quoted(name);
  std::ranges::replace_if(
      quoted, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\' || c == 0x7F; }, '_');
  return concat('"', quoted, '"');
}

CodeObject readCodeObject(std::string_view bytes) {
  const auto file = take(llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(bytes, "")));
  const auto* amdgpu = llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(file.get());
  const unsigned machine = llvm::cast<llvm::object::ELFObjectFileBase>(*file).getEMachine();
  if (!amdgpu || machine != elf::EM_AMDGPU) {
    const llvm::StringRef name = file->getArch() == llvm::Triple::UnknownArch
                                     ? "another machine"
                                     : llvm::Triple::getArchTypeName(file->getArch());
    throw Unreadable{concat("an ELF file for ", name, ", not an AMDGPU code object")};
  }
  return Reader(amdgpu->getELFFile(), cpuOf(*amdgpu)).read();
}

} // namespace wavelens::object
