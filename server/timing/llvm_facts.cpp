#include "timing/llvm_facts.h"

#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/TargetParser/TargetParser.h>

namespace llvm::AMDGPU {
void decodeWaitcnt(const IsaVersion& version, unsigned operand, unsigned& vm, unsigned& exp, unsigned& lgkm);
unsigned encodeWaitcnt(const IsaVersion& version, unsigned vm, unsigned exp, unsigned lgkm);
unsigned getSamplecntBitMask(const IsaVersion& version);
unsigned getBvhcntBitMask(const IsaVersion& version);
unsigned getKmcntBitMask(const IsaVersion& version);

namespace DepCtr {
unsigned encodeFieldVaVdst(unsigned operand, unsigned value);
unsigned encodeFieldVaSdst(unsigned operand, unsigned value);
unsigned encodeFieldVaVcc(unsigned operand, unsigned value);
unsigned encodeFieldVmVsrc(unsigned operand, unsigned value);
unsigned encodeFieldSaSdst(unsigned operand, unsigned value);
} // namespace DepCtr
} // namespace llvm::AMDGPU

namespace wavelens::timing {
namespace {

constexpr unsigned WaitsForNothing = 0xFFFF;

llvm::AMDGPU::IsaVersion versionOf(const Gpu& gpu) { return {gpu.major, gpu.minor, gpu.stepping}; }

} // namespace

WaitcntFields decodeWaitcnt(const Gpu& gpu, unsigned operand) {
  WaitcntFields fields;
  llvm::AMDGPU::decodeWaitcnt(versionOf(gpu), operand, fields.vmcnt, fields.expcnt, fields.lgkmcnt);
  return fields;
}

unsigned encodeWaitcnt(const Gpu& gpu, WaitcntFields fields) {
  return llvm::AMDGPU::encodeWaitcnt(versionOf(gpu), fields.vmcnt, fields.expcnt, fields.lgkmcnt);
}

SplitCounterLimits splitCounterLimits(const Gpu& gpu) {
  using namespace llvm::AMDGPU;
  const IsaVersion version = versionOf(gpu);
  return {getSamplecntBitMask(version), getBvhcntBitMask(version), getKmcntBitMask(version)};
}

unsigned encodeDependency(Dependency field) {
  using namespace llvm::AMDGPU::DepCtr;
  constexpr std::array Encoders{encodeFieldVaVdst, encodeFieldVaSdst, encodeFieldVaVcc, encodeFieldVmVsrc,
                                encodeFieldSaSdst};
  return Encoders[static_cast<std::size_t>(field)](WaitsForNothing, 0);
}

bool waitsFor(unsigned operand, Dependency field) {
  return ((operand | encodeDependency(field)) & WaitsForNothing) != WaitsForNothing;
}

unsigned passesOf(const Gpu& gpu, Opcode opcode) {
  const llvm::MCSchedModel& model = gpu.subtarget().getSchedModel();
  if (!model.hasInstrSchedModel())
    return 0;
  const unsigned schedulingClass = llvmInstructions().get(static_cast<unsigned>(opcode)).getSchedClass();
  const llvm::MCSchedClassDesc& description = *model.getSchedClassDesc(schedulingClass);
  if (!description.isValid() || description.isVariant())
    return 0;
  return llvm::MCSchedModel::computeInstrLatency(gpu.subtarget(), description);
}

} // namespace wavelens::timing
