// The instructions that wait, and the fields of their operands.
#pragma once

#include "isa/registers.h"

namespace wavelens {

class Gpu;
struct OpcodeInfo;

/// Before GFX12, `Load` is vmcnt, `Store` is vscnt and `Ds` is lgkmcnt.
enum class Counter : std::uint8_t {
  Load,
  Store,
  Sample,
  Bvh,
  Export,
  Ds,
  Km,
  Async,
  Tensor,
  /// xcnt: accesses that may yet be replayed, because their addresses are not translated.
  Translation,
  /// Fields of s_wait_alu: VALU instructions that are under way, and accesses that have not read their VGPRs.
  VaVdst,
  VmVsrc,
};
constexpr std::array AllCounters{Counter::Load,   Counter::Store,       Counter::Sample, Counter::Bvh,
                                 Counter::Export, Counter::Ds,          Counter::Km,     Counter::Async,
                                 Counter::Tensor, Counter::Translation, Counter::VaVdst, Counter::VmVsrc};

struct WaitInfo {
  enum class Form : std::uint8_t {
    None,
    /// s_waitcnt, with three counts.
    Waitcnt,
    /// Its last operand is the count of `counter`; or that in its high byte, and the count of `Ds` in its
    /// low.
    Single,
    WithDs,
    Everything,
    /// s_barrier, which waits for the counters on some GPUs.
    Barrier,
    /// For the ALUs; see Dependency.
    Dependencies,
    /// For something that we do not count.
    Other,
  };

  Form form = Form::None;
  Counter counter = Counter::Load;
};

WaitInfo describeWait(const OpcodeInfo& info);
/// As from GFX12: "loadcnt".
std::string_view splitNameOf(Counter counter);
unsigned largestCount(const Gpu& gpu, Counter counter);

/// The fields of the operand of `s_waitcnt`, whose layout differs between generations.
struct WaitcntFields {
  unsigned vmcnt = 0;
  unsigned expcnt = 0;
  unsigned lgkmcnt = 0;
};

WaitcntFields decodeWaitcnt(const Gpu& gpu, unsigned operand);
unsigned encodeWaitcnt(const Gpu& gpu, WaitcntFields fields);

/// The fields of the operand of `s_waitcnt_depctr` and `s_wait_alu`.
enum class Dependency : std::uint8_t { VaVdst, VaSdst, VaVcc, VmVsrc, SaSdst };

/// Whether the operand waits for this field at all.
bool waitsFor(unsigned operand, Dependency field);
/// The count that the operand gives this field.
unsigned decodeDependency(unsigned operand, Dependency field);
/// The operand that waits for this field to be at most `count`, and for nothing else.
unsigned encodeDependency(Dependency field, unsigned count = 0);

} // namespace wavelens
