#include "backend/container/layers.h"

#include "backend/container/bundles.h"
#include "backend/container/compressed_bundle.h"
#include "backend/container/text_bundle.h"
#include "backend/object/code_object.h"
#include "backend/object/disassemble.h"
#include "target/target_id.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>

#include <set>

namespace wavelens::container {
namespace {

using llvm::file_magic;
using llvm::object::ELFObjectFileBase;

constexpr std::string_view ElfMagic = "\177ELF";

llvm::MemoryBufferRef bufferOf(std::string_view bytes) { return {bytes, ""}; }
bool isBitcode(std::string_view bytes) { return llvm::identify_magic(bytes) == file_magic::bitcode; }
bool isSectionOfWrappers(std::string_view name) { return isOneOf(name, {".hip_fatbin", ".llvm.offloading"}); }

std::unique_ptr<llvm::Module> openModule(std::string_view bytes, llvm::LLVMContext& context) {
  llvm::Expected<std::unique_ptr<llvm::Module>> module = llvm::getLazyBitcodeModule(bufferOf(bytes), context);
  // LLVM's words name the producer, where that is another version.
  if (!module)
    throw Damaged{"LLVM 22 cannot read this bitcode: " + llvm::toString(module.takeError())};
  return std::move(*module);
}

std::unique_ptr<llvm::object::ObjectFile> openElf(std::string_view bytes) {
  return take(llvm::object::ObjectFile::createELFObjectFile(bufferOf(bytes)), "this ELF file");
}

std::string_view dataOf(const llvm::GlobalVariable& global) {
  const auto* data = global.hasInitializer()
                         ? llvm::dyn_cast<llvm::ConstantDataSequential>(global.getInitializer())
                         : nullptr;
  return data ? data->getRawDataValues() : "";
}

/// Empty for a damaged object, which gets its message when it is read.
std::string gpuOfObject(std::string_view bytes) {
  try {
    const Target target = object::readCodeObject(bytes).target;
    std::string id = target.cpu;
    for (const std::string& feature : splitFeatures(target.features))
      id += concat(':', feature.substr(1), feature[0]);
    return id;
  } catch (const object::Unreadable&) {
    return {};
  }
}

/// That of the first function which states one.
std::string gpuOf(const llvm::Module& module) {
  for (const llvm::Function& function : module)
    if (const llvm::StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
        cpu.starts_with("gfx"))
      return cpu.str();
  return {};
}

void addAs(const Part& part, std::string gpu, Finder& finder) {
  Member member = part.place;
  member.gpu = std::move(gpu);
  finder.add(std::move(member));
}

void findInHostFile(const Part& part, Finder& finder) {
  const auto file = openElf(part.bytes);
  for (const llvm::object::SectionRef section : file->sections()) {
    const std::string_view name = take(section.getName(), "this ELF file");
    // With -fgpu-rdc, each entry of a bundle is a section that is named after it.
    const std::optional<std::string> gpu =
        name.starts_with(BundleMagic) ? gpuOfEntry(name.substr(BundleMagic.size())) : std::nullopt;
    if (section.getSize() == 0 || section.isVirtual() || (!gpu && !isSectionOfWrappers(name)))
      continue;
    finder.attempt(part, [&] {
      const Part inner = part.slice(take(section.getContents(), name));
      if (gpu)
        addAs(inner, *gpu, finder);
      else
        findInWrappers(inner, finder);
    });
  }
}

/// A host's module, as with -flto, has the GPU's code in a variable.
void findInBitcode(const Part& part, Finder& finder) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = openModule(part.bytes, context);
  if (isAmdgpuTriple(module->getTargetTriple().str()))
    return addAs(part, gpuOf(*module), finder);
  for (const auto& [index, global] : llvm::enumerate(module->globals()))
    if (const std::string_view data = dataOf(global); isSectionOfWrappers(global.getSection()))
      findInWrappers({data, part.memberAt({Step::Kind::Global, index, data.size()}, "")}, finder);
}

void findInObject(const Part& part, Finder& finder) {
  if (startsWithWrapper(part.bytes))
    findInWrappers(part, finder);
  else if (isAmdgpuObject(part.bytes))
    addAs(part, gpuOfObject(part.bytes), finder);
  else if (part.bytes.starts_with(ElfMagic))
    findInHostFile(part, finder);
  else if (isBitcode(part.bytes))
    findInBitcode(part, finder);
}

void findInArchive(const Part& part, Finder& finder) {
  const auto archive = take(llvm::object::Archive::create(bufferOf(part.bytes)), "the archive");
  if (archive->isThin())
    throw Damaged{"a thin archive only names its members; check those files instead"};
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child& child : archive->children(error))
    finder.attempt(part, [&] {
      const std::string_view bytes = take(child.getBuffer(), "the archive");
      Part inner = part.slice(bytes.substr(0, part.bytes.end() - bytes.begin()));
      inner.place.archiveMember = take(child.getName(), "the archive");
      finder.attempt(inner, [&] { findInObject(inner, finder); });
    });
  if (error)
    throw Damaged{"the archive is cut off or damaged: " + llvm::toString(std::move(error))};
}

/// `gpu` is what the wrapper states.
Contents contentsOfBitcode(std::string_view bytes, const std::string& gpu) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = openModule(bytes, context);
  if (llvm::Error error = module->materializeAll())
    throw Damaged{"LLVM 22 cannot read this bitcode: " + llvm::toString(std::move(error))};
  Contents contents{.language = Language::Ir};
  // The id is a file's own text, and must not pass for further options.
  if (!gpu.empty() && gpuOf(*module).empty() &&
      llvm::all_of(gpu, [](char c) { return llvm::isAlnum(c) || contains(":+-", {&c, 1}); }))
    contents.bytes = concat("; wavelens: --mcpu=", gpu, '\n');
  llvm::raw_string_ostream stream(contents.bytes);
  module->print(stream, nullptr);
  for (const llvm::Function& function : *module)
    if (!function.isDeclaration())
      contents.functions.push_back(
          {function.getName().str(), function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL});
  return contents;
}

Contents contentsOfObject(std::string_view bytes) {
  Contents contents{.bytes = std::string(bytes)};
  const auto file = openElf(bytes);
  for (const llvm::object::SectionRef section : file->sections())
    contents.codeBytes += section.isText() ? section.getSize() : 0;
  const auto& elf = llvm::cast<ELFObjectFileBase>(*file);
  std::set<std::string, std::less<>> kernels;
  // A stripped file still has its dynamic symbols.
  for (const llvm::object::ELFSymbolRef symbol :
       elf.symbols().empty() ? elf.getDynamicSymbolIterators() : elf.symbols()) {
    const llvm::StringRef name = take(symbol.getName(), "this ELF file");
    const auto section = take(symbol.getSection(), "this ELF file");
    if (name.ends_with(".kd"))
      kernels.insert(name.drop_back(3).str());
    else if (!name.empty() && section != file->section_end() && section->isText() &&
             symbol.getELFType() != llvm::ELF::STT_SECTION)
      contents.functions.push_back({name.str(), symbol.getELFType() != llvm::ELF::STT_NOTYPE});
  }
  // Outside HSA, no symbol tells an entry point from another function.
  for (FunctionSymbol& function : contents.functions)
    function.isKernel = kernels.empty() ? function.isKernel : kernels.contains(function.name);
  return contents;
}

} // namespace

void findMembers(std::string_view file, Finder& finder) {
  const Part whole{file, {.size = file.size()}};
  finder.attempt(whole, [&] {
    if (llvm::identify_magic(file) == file_magic::archive)
      findInArchive(whole, finder);
    else if (languageOfTextBundle(file))
      findInTextBundle(whole, finder);
    else
      findInObject(whole, finder);
  });
}

Contents readMember(std::string_view file, const Member& member) {
  std::string_view bytes = file;
  std::string held;
  for (const Step& step : member.route) {
    if (step.kind == Step::Kind::Slice) {
      bytes = bytes.substr(std::min<std::uint64_t>(step.offset, bytes.size()), step.size);
    } else if (step.kind == Step::Kind::Inflate) {
      bytes = held = CompressedBundle(bytes).unpack(step.offset, step.size);
    } else {
      llvm::LLVMContext context;
      const std::unique_ptr<llvm::Module> module = openModule(bytes, context);
      bytes = held =
          step.offset < module->global_size() ? dataOf(*std::next(module->global_begin(), step.offset)) : "";
    }
    if (bytes.size() != step.size)
      throw Damaged{"the file changed while it was being read"};
  }
  // An entry keeps the line numbers that it has in the file.
  if (const std::optional<Language> language = languageOfTextBundle(file))
    return {concat(std::string(std::count(file.data(), bytes.data(), '\n'), '\n'), bytes), language};
  // LLVM's reader of ELF wants an even address.
  if (!llvm::isAddrAligned(llvm::Align(2), bytes.data()))
    bytes = held = std::string(bytes);
  if (isBitcode(bytes))
    return contentsOfBitcode(bytes, member.gpu);
  if (!bytes.starts_with(ElfMagic))
    throw Damaged{"it is neither a code object nor bitcode, so it may be damaged"};
  return contentsOfObject(bytes);
}

} // namespace wavelens::container
