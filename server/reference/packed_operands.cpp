// The packed operands of scalar instructions. LLVM knows where their fields lie on each GPU.
#include "reference/packed.h"

#include "isa/waits.h"
#include "reference/descriptions.h"
#include "reference/glossary.h"
#include "target/llvm_private.h"
#include "text/strings.h"

#include <llvm/ADT/StringRef.h>
namespace wavelens::reference {
namespace {

namespace amdgpu = llvm::AMDGPU;

constexpr unsigned HardwareRegisterIds = 64;
constexpr unsigned MessageIds = 256;

constexpr Term HardwareRegisterTerms[]{
    {"MODE", "rounding, denormals and exception masks"},
    {"STATUS STATE_PRIV", "the wave's state flags"},
    {"TRAPSTS EXCP_FLAG_PRIV EXCP_FLAG_USER", "the exceptions that have happened"},
    {"HW_ID HW_ID1 HW_ID2", "where the wave runs"},
    {"GPR_ALLOC", "the wave's register allocation"},
    {"LDS_ALLOC", "the workgroup's LDS allocation"},
    {"IB_STS IB_STS2", "the wave's counters"},
    {"SH_MEM_BASES", "the apertures of scratch and LDS"},
    {"FLAT_SCR_LO FLAT_SCR_HI SCRATCH_BASE_LO SCRATCH_BASE_HI", "where the wave's scratch starts"},
    {"SHADER_CYCLES SHADER_CYCLES_LO SHADER_CYCLES_HI", "the shader clock"},
    {"XCC_ID", "the die that the wave runs on"}};

std::string limitOf(unsigned value, unsigned most) {
  return value == most ? "does not wait"
         : value == 0  ? "waits for all"
                       : concat("waits until at most ", value, " are in flight");
}

Decoded decodeWaitcnt(unsigned value, const Gpu& gpu) {
  const WaitcntFields counts = wavelens::decodeWaitcnt(gpu, value), most = wavelens::decodeWaitcnt(gpu, ~0U);
  Decoded decoded{"s_waitcnt"};
  for (const auto& [name, field] : {std::pair("vmcnt", &WaitcntFields::vmcnt),
                                    {"expcnt", &WaitcntFields::expcnt},
                                    {"lgkmcnt", &WaitcntFields::lgkmcnt}})
    decoded.fields.push_back({name, "", counts.*field, limitOf(counts.*field, most.*field)});
  return decoded;
}

Decoded decodeTwoCounters(std::string_view mnemonic, unsigned value) {
  constexpr unsigned Width = 6;
  Decoded decoded{std::string(mnemonic),
                  {fieldOf(contains(mnemonic, "load") ? "loadcnt" : "storecnt", value, 8, Width, ""),
                   fieldOf("dscnt", value, 0, Width, "")}};
  for (Field& field : decoded.fields)
    field.meaning = limitOf(field.value, (1U << Width) - 1);
  return decoded;
}

Decoded decodeDependencies(std::string_view mnemonic, unsigned value, const Gpu& gpu) {
  Decoded decoded{std::string(mnemonic)};
  int next = 0;
  llvm::StringRef name;
  unsigned field = 0;
  for (bool isDefault = false;
       amdgpu::DepCtr::decodeDepCtr(value, next, name, field, isDefault, gpu.subtarget());)
    decoded.fields.push_back(
        {name.str(), "", field, std::string(isDefault ? "does not wait" : Modifiers.meaningOf(name))});
  return decoded;
}

std::string delayOf(std::uint64_t id) {
  constexpr unsigned FirstTranscendental = 5;
  constexpr unsigned Accumulator = 8;
  constexpr unsigned LastScalar = 11;
  if (id == 0)
    return "NO_DEP: needs no earlier result";
  if (id < FirstTranscendental)
    return concat("VALU_DEP_", id, ": needs the vector ALU result ", id, " back");
  if (id < Accumulator)
    return concat("TRANS32_DEP_", id - 4, ": needs the transcendental result ", id - 4, " back");
  if (id == Accumulator)
    return "FMA_ACCUM_CYCLE_1: waits one cycle for an accumulator";
  return id <= LastScalar ? concat("SALU_CYCLE_", id - Accumulator, ": waits ",
                                   counted(id - Accumulator, "cycle"), " for the scalar ALU")
                          : "invalid";
}

Decoded decodeDelay(unsigned value) {
  Field first = fieldOf("instid0", value, 0, 4, "");
  Field skip =
      fieldOf("instskip", value, 4, 3,
              "SAME: instid1 is for the same instruction|NEXT: instid1 is for the instruction after");
  Field second = fieldOf("instid1", value, 7, 4, "");
  first.meaning = delayOf(first.value);
  second.meaning = delayOf(second.value);
  if (skip.value > 1)
    skip.meaning =
        concat("SKIP_", skip.value - 1, ": instid1 is for the instruction ", skip.value, " further on");
  return {"s_delay_alu", {first, skip, second}};
}

Decoded decodeHardwareRegister(unsigned value, const Gpu& gpu) {
  Field id = fieldOf("id", value, 0, 6, "");
  Field size = fieldOf("size", value, 11, 5, "");
  llvm::StringRef name = amdgpu::Hwreg::getHwreg(id.value, gpu.subtarget());
  id.meaning = name.empty() ? "no register that LLVM names" : name.str();
  name.consume_front("HW_REG_");
  name.consume_front("WAVE_");
  if (const std::string_view meaning = Glossary(HardwareRegisterTerms).meaningOf(name); !meaning.empty())
    id.meaning += concat(": ", meaning);
  size.meaning = counted(size.value + 1, "bit");
  return {"hwreg", {id, fieldOf("offset", value, 6, 5, "the first bit"), size}};
}

Decoded decodeMessage(unsigned value, const Gpu& gpu) {
  std::uint16_t message = 0;
  std::uint16_t operation = 0;
  std::uint16_t stream = 0;
  amdgpu::SendMsg::decodeMsg(value, message, operation, stream, gpu.subtarget());
  Decoded decoded{"sendmsg",
                  {{"message", "", message, amdgpu::SendMsg::getMsgName(message, gpu.subtarget()).str()}}};
  if (amdgpu::SendMsg::msgRequiresOp(message, gpu.subtarget())) {
    decoded.fields.push_back({"operation", "", operation,
                              amdgpu::SendMsg::getMsgOpName(message, operation, gpu.subtarget()).str()});
    decoded.fields.push_back({"stream", "", stream, "of the geometry stage"});
  }
  return decoded;
}

std::vector<std::string_view>
namesUpTo(unsigned count, llvm::StringRef (*nameOf)(std::uint64_t, const llvm::MCSubtargetInfo&),
          const Gpu& gpu) {
  std::vector<std::string_view> names;
  for (unsigned id = 0; id < count; ++id)
    if (const llvm::StringRef name = nameOf(id, gpu.subtarget()); !name.empty())
      names.push_back(name);
  return names;
}

} // namespace

std::optional<Decoded> decodeOperand(std::string_view mnemonic, std::uint16_t value, const Gpu& gpu) {
  if (ignoresWaitOperand(mnemonic, gpu))
    return Decoded{"s_waitcnt", {{"operand", "", value, "ignored: it waits for everything"}}};
  if (mnemonic == "s_waitcnt")
    return decodeWaitcnt(value, gpu);
  if (mnemonic == "s_wait_loadcnt_dscnt" || mnemonic == "s_wait_storecnt_dscnt")
    return decodeTwoCounters(mnemonic, value);
  if (mnemonic == "s_waitcnt_depctr" || mnemonic == "s_wait_alu")
    return decodeDependencies(mnemonic, value, gpu);
  if (mnemonic == "s_delay_alu")
    return decodeDelay(value);
  if (startsWithAny(mnemonic, {"s_getreg", "s_setreg"}))
    return decodeHardwareRegister(value, gpu);
  if (mnemonic.starts_with("s_sendmsg"))
    return decodeMessage(value, gpu);
  return std::nullopt;
}

std::vector<std::string_view> hardwareRegisters(const Gpu& gpu) {
  return namesUpTo(HardwareRegisterIds, amdgpu::Hwreg::getHwreg, gpu);
}

std::vector<std::string_view> messages(const Gpu& gpu) {
  return namesUpTo(MessageIds, amdgpu::SendMsg::getMsgName, gpu);
}

} // namespace wavelens::reference
