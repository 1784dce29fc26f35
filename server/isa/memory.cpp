#include "isa/opcodes.h"
#include "text/strings.h"

namespace wavelens {
namespace {

bool says(const OpcodeInfo& info, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(info.mnemonic, part); });
}

Space spaceOf(const OpcodeInfo& info) {
  if (info.is(Trait::Mubuf) || info.is(Trait::Mtbuf))
    return info.has(Role::Srsrc) ? Space::Buffer : Space::None;
  if (info.is(Trait::Flat))
    return info.is(Trait::FlatScratch)          ? Space::Scratch
           : info.mnemonic.starts_with("flat_") ? Space::Flat
                                                : Space::Global;
  if (info.mnemonic.starts_with("image_"))
    return Space::Image;
  if (startsWithAny(info.mnemonic, {"s_load_", "s_store_", "s_atomic_"}))
    return Space::Scalar;
  const bool hasAddress = info.has(Role::Addr) || says(info, {"_addtid_"});
  return info.is(Trait::Ds) && hasAddress && info.is(Operation::Other) &&
                 !says(info, {"_bvh_", "ordered_count"})
             ? Space::Lds
             : Space::None;
}

std::optional<Queue> queueOf(const OpcodeInfo& info, const Memory& memory) {
  const std::string& name = info.mnemonic;
  if (contains(name, "prefetch") || name == "ds_nop")
    return std::nullopt;
  if (name.starts_with("tensor_"))
    return Queue::Tensor;
  if (contains(name, "_async_"))
    return memory.readsData ? Queue::AsyncStore : Queue::AsyncLoad;
  if (memory.isVector) {
    if (contains(name, "bvh"))
      return Queue::Bvh;
    if (says(info, {"image_sample", "image_gather", "image_get_lod", "image_msaa_load"}) ||
        info.is(Trait::Vsample))
      return Queue::Sample;
    return (memory.readsData || name.starts_with("global_wb")) && !info.hasResult() ? Queue::Store
                                                                                    : Queue::Vector;
  }
  if (info.is(Trait::LdsDirect))
    return Queue::LdsDirect;
  if (info.is(Trait::Export))
    return Queue::ColorExport;
  if (info.is(Trait::Ds))
    return info.is(Trait::Gws) || says(info, {"ordered_count", "_gs_reg"}) ? Queue::Gds : Queue::Lds;
  if (name.starts_with("s_sendmsg"))
    return Queue::Message;
  if (info.is(Trait::Smem) ||
      says(info, {"s_get_barrier_state", "s_barrier_signal_isfirst", "s_barrier_leave"}))
    return Queue::Scalar;
  return std::nullopt;
}

std::uint8_t bytesOf(const OpcodeInfo& info, const Memory& memory) {
  // The narrow type of a transposing load is that of its elements.
  if (says(info, {"_tr_", "_tr4_", "_tr6_", "_tr8_", "_tr16_"}))
    return 0;
  for (const auto& [name, bytes] : {std::pair("x4", 16),
                                    {"b128", 16},
                                    {"x3", 12},
                                    {"b96", 12},
                                    {"x2", 8},
                                    {"b64", 8},
                                    {"dword", 4},
                                    {"b32", 4}})
    if (memory.loadsToLds && info.mnemonic.ends_with(name))
      return bytes;
  // A format's size is in the descriptor, and a block's in M0, so one byte or word is all that is certain.
  if (says(info, {"byte", "_b8", "_u8", "_i8", "format"}))
    return 1;
  if (says(info, {"short", "_b16", "_u16", "_i16"}))
    return 2;
  if (says(info, {"cmpswap_x2", "cmpswap_b64"}))
    return 8;
  return says(info, {"_block", "cmpswap"}) ? 4 : 0;
}

Half halfOf(const OpcodeInfo& info) {
  const std::string& name = info.mnemonic;
  if (contains(name, "_d16_hi"))
    return Half::High;
  const bool isNarrow =
      name.ends_with("_b8") || name.ends_with("_b16") || name.ends_with("_byte") || name.ends_with("_short");
  const bool isLow = (isNarrow && says(info, {"_store_", "ds_write_"})) ||
                     (contains(name, "_d16") && !contains(name, "_xy"));
  return isLow ? Half::Low : Half::Whole;
}

} // namespace

Memory describeMemory(const OpcodeInfo& info) {
  Memory memory{spaceOf(info)};
  for (const Trait trait :
       {Trait::Mubuf, Trait::Mtbuf, Trait::Flat, Trait::Mimg, Trait::Vimage, Trait::Vsample})
    memory.isVector |= info.is(trait);
  memory.isAtomic = says(info, {"_atomic"}) ||
                    (memory.space == Space::Lds &&
                     !startsWithAny(info.mnemonic, {"ds_read", "ds_load", "ds_write", "ds_store_"}));
  memory.readsData = memory.isAtomic || says(info, {"_store", "ds_write"});
  memory.queue = queueOf(info, memory);
  memory.loadsToLds =
      memory.isVector && (info.is(Trait::Valu) || says(info, {"_lds_"}) || contains(info.name, "_LDS_"));
  memory.addressesByM0 = (memory.loadsToLds && !says(info, {"buffer_load"})) || info.is(Trait::Vintrp) ||
                         says(info, {"_addtid_b32"});
  if (memory.space == Space::None)
    return memory;
  memory.isIndexed =
      contains(info.name, "IDXEN") || contains(info.name, "BOTHEN") || contains(info.name, "ADDR64");
  memory.hasStatusWord = contains(info.name, "_TFE");
  memory.offsetUnit =
      memory.space == Space::Scalar && (info.name.ends_with("_si") || info.name.ends_with("_ci")) ? 4 : 1;
  memory.bytes = bytesOf(info, memory);
  if (memory.space == Space::Lds && info.has(Role::Offset1))
    memory.pairStride = says(info, {"st64", "stride64"}) ? 64 : 1;
  memory.dataHalf = halfOf(info);
  return memory;
}

} // namespace wavelens
