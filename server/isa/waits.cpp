#include "isa/opcodes.h"
#include "target/gpu.h"
#include "target/llvm_private.h"
#include "text/strings.h"

namespace wavelens {
namespace {

constexpr unsigned WaitsForNothing = 0xFFFF;

llvm::AMDGPU::IsaVersion versionOf(const Gpu& gpu) {
  return {static_cast<unsigned>(gpu.generation) / 10, static_cast<unsigned>(gpu.generation) % 10, 0};
}

} // namespace

std::string_view splitNameOf(Counter counter) {
  constexpr std::array<std::string_view, AllCounters.size()> Names{
      "loadcnt", "storecnt", "samplecnt", "bvhcnt", "expcnt",  "dscnt",
      "kmcnt",   "asynccnt", "tensorcnt", "xcnt",   "va_vdst", "vm_vsrc"};
  return Names[static_cast<std::size_t>(counter)];
}

WaitInfo describeWait(const OpcodeInfo& info) {
  using enum WaitInfo::Form;
  static constexpr std::pair<std::string_view, WaitInfo> Forms[]{
      {"s_waitcnt", {Waitcnt}},
      {"s_waitcnt_vmcnt", {Single, Counter::Load}},
      {"s_waitcnt_vscnt", {Single, Counter::Store}},
      {"s_waitcnt_expcnt", {Single, Counter::Export}},
      {"s_waitcnt_lgkmcnt", {Single, Counter::Ds}},
      {"s_wait_loadcnt_dscnt", {WithDs, Counter::Load}},
      {"s_wait_storecnt_dscnt", {WithDs, Counter::Store}},
      {"s_waitcnt_depctr", {Dependencies}},
      {"s_wait_alu", {Dependencies}},
      {"s_wait_idle", {Everything}},
      {"s_barrier", {Barrier}}};
  if (info.is(Trait::Vinterp))
    return {Single, Counter::Export};
  for (const auto& [mnemonic, wait] : Forms)
    if (mnemonic == info.mnemonic)
      return wait;
  if (!info.mnemonic.starts_with("s_wait"))
    return {};
  for (const Counter counter : AllCounters)
    if (info.mnemonic == concat("s_wait_", splitNameOf(counter)))
      return {Single, counter};
  return {Other};
}

WaitcntFields decodeWaitcnt(const Gpu& gpu, unsigned operand) {
  WaitcntFields fields;
  llvm::AMDGPU::decodeWaitcnt(versionOf(gpu), operand, fields.vmcnt, fields.expcnt, fields.lgkmcnt);
  return fields;
}

unsigned encodeWaitcnt(const Gpu& gpu, WaitcntFields fields) {
  return llvm::AMDGPU::encodeWaitcnt(versionOf(gpu), fields.vmcnt, fields.expcnt, fields.lgkmcnt);
}

unsigned largestCount(const Gpu& gpu, Counter counter) {
  using namespace llvm::AMDGPU;
  constexpr unsigned SixBits = 63;
  const IsaVersion version = versionOf(gpu);
  const WaitcntFields fields = decodeWaitcnt(gpu, ~0U);
  return std::array{fields.vmcnt,
                    SixBits,
                    getSamplecntBitMask(version),
                    getBvhcntBitMask(version),
                    fields.expcnt,
                    fields.lgkmcnt,
                    getKmcntBitMask(version),
                    SixBits,
                    SixBits,
                    SixBits,
                    decodeDependency(WaitsForNothing, Dependency::VaVdst),
                    decodeDependency(WaitsForNothing, Dependency::VmVsrc)}[static_cast<std::size_t>(counter)];
}

unsigned encodeDependency(Dependency field, unsigned count) {
  using namespace llvm::AMDGPU::DepCtr;
  constexpr std::array Encoders{encodeFieldVaVdst, encodeFieldVaSdst, encodeFieldVaVcc, encodeFieldVmVsrc,
                                encodeFieldSaSdst};
  return Encoders[static_cast<std::size_t>(field)](WaitsForNothing, count);
}

unsigned decodeDependency(unsigned operand, Dependency field) {
  const unsigned mask = WaitsForNothing & ~encodeDependency(field);
  return (operand & mask) >> std::countr_zero(mask);
}

bool waitsFor(unsigned operand, Dependency field) {
  return ((operand | encodeDependency(field)) & WaitsForNothing) != WaitsForNothing;
}

} // namespace wavelens
