// A compressed offload bundle, of version 1, 2 or 3. LLVM reads its header. LLVM would also unpack it, but
// only whole and twice over, and a library's bundle may hold gigabytes; so this streams, and keeps only what
// is asked for.
#pragma once

#include <llvm/Object/OffloadBundle.h>

#include <string>
#include <string_view>

namespace wavelens::container {

/// All of it throws Damaged.
class CompressedBundle {
public:
  /// Other bytes may follow the bundle.
  explicit CompressedBundle(std::string_view bytes);

  /// As its header states it.
  std::uint64_t unpackedSize() const { return header_.UncompressedFileSize; }
  /// With its header. Version 1 does not state that, so it has to be unpacked to find its end.
  std::uint64_t packedSize() const;
  /// An upper bound of packedSize() that costs nothing.
  std::uint64_t mostPackedSize() const { return headerSize_ + packed_.size(); }
  std::string unpack(std::uint64_t offset, std::uint64_t size) const;

private:
  llvm::object::CompressedOffloadBundle::CompressedBundleHeader header_;
  std::size_t headerSize_ = 0;
  std::string_view packed_;
};

} // namespace wavelens::container
