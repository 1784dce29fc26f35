// What an opcode does with memory, and which counter says when it is done.
#pragma once

#include "isa/registers.h"

namespace wavelens {

struct OpcodeInfo;

/// Where the address of an access comes from, and so what memory it reaches.
enum class Space : std::uint8_t {
  None,
  /// A scalar access through a pointer.
  Scalar,
  Buffer,
  Image,
  Flat,
  Global,
  Scratch,
  Lds,
};

/// Operations that complete in the order of their issue, unless isOrdered() says that they do not. Several
/// queues may share a counter, and nothing orders one against another.
enum class Queue : std::uint8_t {
  Vector,
  Store,
  Sample,
  Bvh,
  Lds,
  Gds,
  Message,
  Scalar,
  /// Up to GFX9, the half of a flat access that has nothing to do is counted as complete at once.
  FlatVector,
  FlatLds,
  ColorExport,
  PositionExport,
  ParameterExport,
  /// These end when the operation has read its registers.
  GdsData,
  StoreData,
  LdsDirect,
  AsyncLoad,
  AsyncStore,
  Tensor,
  /// These matter only in some modes of a wave; see timing/wave_states.h. Accesses until they are translated:
  VectorTranslation,
  ScalarTranslation,
  /// Accesses until they have read their VGPRs:
  VectorSources,
  LdsSources,
  /// The pipes of the VALU:
  PlainAlu,
  DoubleAlu,
  TranscendentalAlu,
  MatrixAlu,
};

constexpr bool isOrdered(Queue queue) {
  return queue != Queue::Scalar && queue != Queue::FlatVector && queue != Queue::FlatLds &&
         queue != Queue::ScalarTranslation;
}

struct Memory {
  Space space = Space::None;
  /// As on a GPU with split counters. Operands may refine it: the target of an export, or `gds`.
  std::optional<Queue> queue;
  /// It goes to the vector memory unit: a buffer, image, flat, global or scratch instruction.
  bool isVector = false;
  /// A store or an atomic.
  bool readsData = false;
  bool isAtomic = false;
  /// A vector load that writes LDS, and no register; or, if it `readsData`, a store that reads LDS.
  bool loadsToLds = false;
  /// M0 gives an LDS address.
  bool addressesByM0 = false;
  /// A buffer access with an index or a 64-bit address.
  bool isIndexed = false;
  /// A load with `tfe`, which writes a status word after its data.
  bool hasStatusWord = false;
  /// ds_read2 and its kin: what its two offsets count, in elements. 0 for a single access.
  std::uint8_t pairStride = 0;
  /// What its immediate offset counts, in bytes.
  std::uint8_t offsetUnit = 1;
  /// Its bytes in each lane, or 0 where the data operand's width gives them.
  std::uint8_t bytes = 0;
  /// The half of a VGPR that a 16-bit load writes or a narrow store reads.
  Half dataHalf = Half::Whole;

  bool isScalarLoad() const { return space == Space::Scalar && !readsData; }
  /// It names an address in LDS, or takes one from M0.
  bool touchesLds() const { return space == Space::Lds || loadsToLds; }
  bool mayBeScratch() const { return space == Space::Buffer || space == Space::Scratch; }
};

/// `info` has its traits and operands.
Memory describeMemory(const OpcodeInfo& info);

} // namespace wavelens
