#include "backend/container/compressed_bundle.h"

#include "backend/container/finder.h"
#include "text/strings.h"

#include <llvm/Support/Endian.h>

#include <span>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

namespace wavelens::container {
namespace {

constexpr std::size_t VersionOffset = 4;
/// For versions 1 to 3.
constexpr std::size_t HeaderSizes[] = {20, 24, 32};

Damaged damaged(std::string_view reason) { return {concat("the compressed bundle is damaged: ", reason)}; }

class Stream {
public:
  Stream(llvm::compression::Format format, std::string_view packed) : rest_(packed) {
    if (format == llvm::compression::Format::Zlib) {
      inflateInit(&zlib_);
      return;
    }
    zstd_ = ZSTD_createDCtx();
    // LLVM takes a window of any size. The worker's limit on memory still holds.
    ZSTD_DCtx_setParameter(zstd_, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~Stream() {
    ZSTD_freeDCtx(zstd_);
    inflateEnd(&zlib_);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Fills `room` unless the stream ends first, and gives the count.
  std::size_t read(std::span<char> room) {
    std::size_t count = 0;
    while (count < room.size() && !hasEnded_) {
      const std::size_t left = rest_.size();
      const std::size_t added = zstd_ ? stepZstd(room.subspan(count)) : stepZlib(room.subspan(count));
      if (added == 0 && left == rest_.size() && !hasEnded_)
        throw damaged("it is cut off");
      count += added;
    }
    return count;
  }

  std::uint64_t skip(std::uint64_t size) {
    std::string scratch(1 << 17, '\0');
    std::uint64_t count = 0;
    while (count < size && !hasEnded_)
      count += read(std::span(scratch).first(std::min<std::uint64_t>(size - count, scratch.size())));
    return count;
  }

  std::size_t packedBytesLeft() const { return rest_.size(); }

private:
  std::size_t stepZstd(std::span<char> room) {
    ZSTD_inBuffer in{rest_.data(), rest_.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd_, &out, &in);
    if (ZSTD_isError(status) != 0)
      throw damaged(ZSTD_getErrorName(status));
    hasEnded_ = status == 0;
    rest_.remove_prefix(in.pos);
    return out.pos;
  }

  std::size_t stepZlib(std::span<char> room) {
    const uInt in = std::min<std::size_t>(rest_.size(), INT32_MAX);
    const uInt out = std::min<std::size_t>(room.size(), INT32_MAX);
    zlib_.next_in = reinterpret_cast<const Bytef*>(rest_.data());
    zlib_.avail_in = in;
    zlib_.next_out = reinterpret_cast<Bytef*>(room.data());
    zlib_.avail_out = out;
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      throw damaged(zlib_.msg ? zlib_.msg : zError(status));
    hasEnded_ = status == Z_STREAM_END;
    rest_.remove_prefix(in - zlib_.avail_in);
    return out - zlib_.avail_out;
  }

  std::string_view rest_;
  ZSTD_DCtx* zstd_ = nullptr;
  z_stream zlib_{};
  bool hasEnded_ = false;
};

} // namespace

CompressedBundle::CompressedBundle(std::string_view bytes) {
  if (bytes.size() < HeaderSizes[0])
    throw damaged("it is cut off");
  // LLVM takes any other version to be impossible.
  const unsigned version = llvm::support::endian::read16le(&bytes[VersionOffset]);
  if (version < 1 || version > std::size(HeaderSizes))
    throw Damaged{concat("the compressed bundle has version ", version, ", and LLVM 22 knows only 1 to 3")};
  header_ = take(decltype(header_)::tryParse(bytes), "the compressed bundle");
  headerSize_ = HeaderSizes[version - 1];
  const std::uint64_t size = header_.FileSize.value_or(bytes.size());
  if (size < headerSize_ || size > bytes.size())
    throw damaged("it is cut off");
  packed_ = bytes.substr(headerSize_, size - headerSize_);
}

std::uint64_t CompressedBundle::packedSize() const {
  if (header_.FileSize)
    return *header_.FileSize;
  Stream stream(header_.CompressionFormat, packed_);
  if (stream.skip(unpackedSize() + 1) != unpackedSize())
    throw damaged("it does not unpack to the size that it states");
  return mostPackedSize() - stream.packedBytesLeft();
}

std::string CompressedBundle::unpack(std::uint64_t offset, std::uint64_t size) const {
  Stream stream(header_.CompressionFormat, packed_);
  std::string bytes(size, '\0');
  if (stream.skip(offset) != offset || stream.read(bytes) != size)
    throw damaged("it unpacks to less than it states");
  return bytes;
}

} // namespace wavelens::container
