#include "backend/decoder.h"

#include "isa/opcodes.h"
#include "target/gpu.h"
#include "text/strings.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace wavelens {
namespace {

constexpr std::size_t WordSize = 4;
constexpr std::size_t LongestKept = 16;
/// About 8 MiB. After so many we start again with none.
constexpr std::size_t MostKept = 1 << 15;

/// Whether other words after this encoding could make a longer instruction of it. The load of a matrix
/// instruction's scales is one by itself, and a first source may say that a word for DPP or SDWA follows.
bool mayStartLonger(const Decoding& decoding, std::string_view bytes) {
  return contains("\xE9\xEA\xF9\xFA", bytes.substr(decoding.size - WordSize, 1)) ||
         llvmInstructions().getName(decoding.instruction.getOpcode()).contains("_LD_SCALE");
}

} // namespace

/// The disassembler has a context of its own, since it defines symbols there.
struct Decoder::Parts {
  explicit Parts(const Gpu& gpu)
      : subtarget(gpu.subtarget()), hasLoneCmpx(gpu.isAtLeast(Generation::Gfx10)),
        disassembler(gpu.isAtLeast(Generation::Gfx8) ? amdgpuTarget().createMCDisassembler(subtarget, context)
                                                     : nullptr) {}

  /// The instruction's size, or 0.
  std::size_t decode(std::string_view bytes, llvm::MCInst& instruction) const;

  const llvm::MCSubtargetInfo& subtarget;
  bool hasLoneCmpx;
  const llvm::Triple& triple = subtarget.getTargetTriple();
  std::unique_ptr<llvm::MCAsmInfo> syntax{amdgpuTarget().createMCAsmInfo(llvmRegisters(), triple, {})};
  llvm::MCContext context{triple, syntax.get(), &llvmRegisters(), &subtarget};
  /// LLVM has none for GFX6 and GFX7.
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::unique_ptr<llvm::MCInstPrinter> printer{
      amdgpuTarget().createMCInstPrinter(triple, 0, *syntax, llvmInstructions(), llvmRegisters())};
  /// By encoding.
  llvm::StringMap<Decoding> kept;
  Decoding last;
};

Decoder::Decoder(const Gpu& gpu) : parts_(std::make_unique<Parts>(gpu)) {}

Decoder::~Decoder() = default;

std::size_t Decoder::Parts::decode(std::string_view bytes, llvm::MCInst& instruction) const {
  std::uint64_t size = 0;
  const bool isDecoded =
      disassembler && disassembler->getInstruction(instruction, size, llvm::arrayRefFromStringRef(bytes), 0,
                                                   llvm::nulls()) == llvm::MCDisassembler::Success;
  // The long form of v_cmpx has no destination from GFX10. Older compilers left 0 in that field, where LLVM
  // now wants EXEC.
  constexpr std::size_t LongSize = 8, LongestSize = 12;
  constexpr char ExecField = 0x7E, LongCompare = '\xD4';
  if (!isDecoded && hasLoneCmpx && bytes.size() >= LongSize && bytes[3] == LongCompare && bytes[0] == 0) {
    instruction.clear();
    const std::size_t mended = decode(ExecField + std::string(bytes.substr(1, LongestSize - 1)), instruction);
    return mended != 0 && llvmInstructions().getName(instruction.getOpcode()).starts_with("V_CMPX") ? mended
                                                                                                    : 0;
  }
  return isDecoded && llvm::all_of(instruction, std::mem_fn(&llvm::MCOperand::isValid)) ? size : 0;
}

const Decoding* Decoder::decode(std::string_view bytes) const {
  llvm::StringMap<Decoding>& kept = parts_->kept;
  for (std::size_t size = WordSize; size <= std::min(bytes.size(), LongestKept); size += WordSize)
    if (const auto found = kept.find(bytes.substr(0, size)); found != kept.end())
      return &found->second;
  Decoding& decoding = parts_->last = {};
  decoding.size = parts_->decode(bytes, decoding.instruction);
  if (decoding.size == 0)
    return nullptr;
  if (decoding.size > LongestKept || mayStartLonger(decoding, bytes))
    return &decoding;
  if (kept.size() == MostKept)
    kept.clear();
  return &kept.try_emplace(bytes.substr(0, decoding.size), std::move(decoding)).first->second;
}

const std::string& Decoder::print(const Decoding& decoding) const {
  if (decoding.text.empty()) {
    llvm::SmallString<128> text;
    llvm::raw_svector_ostream stream(text);
    parts_->printer->printInst(&decoding.instruction, 0, "", parts_->subtarget, stream);
    decoding.text = text.str().trim();
  }
  return decoding.text;
}

} // namespace wavelens
