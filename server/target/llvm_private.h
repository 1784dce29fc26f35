// The functions of LLVM's AMDGPU library that we call. LLVM does not install the headers that declare them.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/TargetParser/TargetParser.h>

#include <optional>

#if LLVM_VERSION_MAJOR != 22
#error "These declarations are those of LLVM 22. docs/architecture.md says how to move to another release."
#endif

namespace llvm {
class MCInstrDesc;
class MCSubtargetInfo;
struct AMDGPUSubtarget {
  enum Generation : unsigned { SouthernIslands = 5 };
};
} // namespace llvm

namespace llvm::AMDGPU {

enum class OpName : std::uint8_t;
OpName getOperandIdxName(std::uint16_t opcode, std::int16_t index);
std::int16_t getNamedOperandIdx(std::uint16_t opcode, OpName name);
/// For each of the four fields of s_set_vgpr_msb, the operand that it applies to; twice for a dual
/// instruction.
std::pair<const OpName*, const OpName*> getVGPRLoweringOperandTables(const MCInstrDesc& description);

bool isSISrcFPOperand(const MCInstrDesc& description, unsigned operand);
bool isKImmOperand(const MCInstrDesc& description, unsigned operand);

void decodeWaitcnt(const IsaVersion& version, unsigned operand, unsigned& vm, unsigned& exp, unsigned& lgkm);
unsigned encodeWaitcnt(const IsaVersion& version, unsigned vm, unsigned exp, unsigned lgkm);
bool isDPMACCInstruction(unsigned opcode);
unsigned getSamplecntBitMask(const IsaVersion& version);
unsigned getBvhcntBitMask(const IsaVersion& version);
unsigned getKmcntBitMask(const IsaVersion& version);
unsigned getLdsDwGranularity(const MCSubtargetInfo& gpu);
unsigned getMaxNumUserSGPRs(const MCSubtargetInfo& gpu);
int getTotalNumVGPRs(bool unified, int agprs, int vgprs);

namespace IsaInfo {
unsigned getVGPREncodingGranule(const MCSubtargetInfo* gpu, std::optional<bool> wave32);
unsigned getVGPRAllocGranule(const MCSubtargetInfo* gpu, unsigned dynamicBlock, std::optional<bool> wave32);
unsigned getSGPRAllocGranule(const MCSubtargetInfo* gpu);
unsigned getNumExtraSGPRs(const MCSubtargetInfo* gpu, bool vcc, bool flatScratch, bool xnack);
unsigned getAddressableNumSGPRs(const MCSubtargetInfo* gpu);
unsigned getAddressableNumVGPRs(const MCSubtargetInfo* gpu, unsigned dynamicBlock);
unsigned getAddressableLocalMemorySize(const MCSubtargetInfo* gpu);
unsigned getMaxWavesPerEU(const MCSubtargetInfo* gpu);
unsigned getEUsPerCU(const MCSubtargetInfo* gpu);
unsigned getLocalMemorySize(const MCSubtargetInfo* gpu);
unsigned getMaxWorkGroupsPerCU(const MCSubtargetInfo* gpu, unsigned workItems);
unsigned getOccupancyWithNumSGPRs(unsigned sgprs, unsigned mostWaves, AMDGPUSubtarget::Generation generation);
unsigned getNumWavesPerEUWithNumVGPRs(const MCSubtargetInfo* gpu, unsigned vgprs, unsigned dynamicBlock);
} // namespace IsaInfo

namespace DepCtr {
unsigned encodeFieldVaVdst(unsigned operand, unsigned value);
unsigned encodeFieldVaSdst(unsigned operand, unsigned value);
unsigned encodeFieldVaVcc(unsigned operand, unsigned value);
unsigned encodeFieldVmVsrc(unsigned operand, unsigned value);
unsigned encodeFieldSaSdst(unsigned operand, unsigned value);
bool decodeDepCtr(unsigned code, int& next, StringRef& name, unsigned& value, bool& isDefault,
                  const MCSubtargetInfo& gpu);
} // namespace DepCtr

namespace Hwreg {
StringRef getHwreg(std::uint64_t id, const MCSubtargetInfo& gpu);
} // namespace Hwreg

namespace SendMsg {
void decodeMsg(unsigned value, std::uint16_t& message, std::uint16_t& operation, std::uint16_t& stream,
               const MCSubtargetInfo& gpu);
StringRef getMsgName(std::uint64_t message, const MCSubtargetInfo& gpu);
StringRef getMsgOpName(std::int64_t message, std::uint64_t operation, const MCSubtargetInfo& gpu);
bool msgRequiresOp(std::int64_t message, const MCSubtargetInfo& gpu);
} // namespace SendMsg

namespace MTBUFFormat {
StringRef getDfmtName(unsigned id);
StringRef getNfmtName(unsigned id, const MCSubtargetInfo& gpu);
StringRef getUnifiedFormatName(unsigned id, const MCSubtargetInfo& gpu);
} // namespace MTBUFFormat

} // namespace llvm::AMDGPU
