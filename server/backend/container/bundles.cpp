// LLVM reads each wrapper's table. Its own walk over a section is of no use here: it ends at the first
// damage, copies every image, and takes any "CCOB" among compressed bytes for the next bundle.
#include "backend/container/bundles.h"

#include "backend/container/compressed_bundle.h"

#include <llvm/Object/ELFTypes.h>
#include <llvm/Object/OffloadBinary.h>

namespace wavelens::container {
namespace {

using llvm::object::OffloadBinary;
using llvm::object::OffloadBundleEntry;

constexpr std::string_view CompressedMagic = "CCOB";
constexpr std::string_view OffloadBinaryMagic = "\x10\xFF\x10\xAD";
/// Room for about a thousand entries.
constexpr std::size_t MostTableBytes = 64 << 10;
/// Far more than code shrinks by, even where a bundle has it for dozens of GPUs.
constexpr std::uint64_t MostCompression = 500;

/// Where a wrapper ends, and whether its table was sound, so that only zeros can come before the next.
struct End {
  std::uint64_t offset = 1;
  bool isCertain = false;
};

llvm::SmallVector<OffloadBundleEntry> entriesOf(std::string_view bundle) {
  const llvm::MemoryBufferRef table(bundle.substr(0, MostTableBytes), "");
  llvm::object::OffloadBundleFatBin reader(table, "");
  if (!bundle.starts_with(BundleMagic) || llvm::errorToBool(reader.readEntries(table.getBuffer(), 0)))
    throw Damaged{"the bundle's table of contents is cut off or damaged"};
  return reader.getEntries();
}

/// `size` is that of the bundle, unpacked.
End addEntries(const Part& part, llvm::ArrayRef<OffloadBundleEntry> entries, Step::Kind kind,
               std::uint64_t size, Finder& finder) {
  End end{BundleMagic.size() + sizeof(std::uint64_t), true};
  for (const OffloadBundleEntry& entry : entries)
    end.offset += 3 * sizeof(std::uint64_t) + entry.ID.size();
  std::uint64_t room = size;
  for (const OffloadBundleEntry& entry : entries) {
    const bool fits = entry.Size <= room && entry.Offset <= size - entry.Size;
    if (fits && entry.Size > 0) {
      room -= entry.Size;
      end.offset = std::max(end.offset, entry.Offset + entry.Size);
    }
    end.isCertain &= fits;
    const std::optional<std::string> gpu = gpuOfEntry(entry.ID);
    if (!gpu || entry.Size == 0)
      continue;
    Member member = part.memberAt({kind, entry.Offset, entry.Size}, *gpu);
    if (!fits)
      member.error = "the bundle is cut off or damaged: this entry does not fit into it";
    finder.add(std::move(member));
  }
  return end;
}

/// The section headers come last in a code object. Without this, a damaged size would hide later bundles.
std::uint64_t endOfObject(std::string_view bytes) {
  llvm::object::ELF64LE::Ehdr header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  const std::uint64_t end = header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize;
  return header.checkMagic() && end > sizeof header ? std::min<std::uint64_t>(end, bytes.size())
                                                    : bytes.size();
}

End readPlain(const Part& part, Finder& finder) {
  const llvm::SmallVector<OffloadBundleEntry> entries = entriesOf(part.bytes);
  const End end = addEntries(part, entries, Step::Kind::Slice, part.bytes.size(), finder);
  for (const OffloadBundleEntry& entry : entries)
    if (entry.Offset < end.offset && entry.Size == end.offset - entry.Offset)
      if (const std::uint64_t size = endOfObject(part.bytes.substr(entry.Offset, entry.Size));
          size < entry.Size)
        return {entry.Offset + size, false};
  return end;
}

End readCompressed(const Part& part, Finder& finder) {
  const CompressedBundle bundle(part.bytes);
  const std::uint64_t size = bundle.unpackedSize();
  if (size > finder.mostBytes() && size / MostCompression > bundle.mostPackedSize())
    throw Damaged{concat("the compressed bundle would unpack from ", counted(bundle.mostPackedSize(), "byte"),
                         " to ", size >> 20, " MiB, past the limit of ", finder.mostBytes() >> 20,
                         " MiB; raise it with --max-file-mib")};
  const auto entries = entriesOf(bundle.unpack(0, std::min<std::uint64_t>(size, MostTableBytes)));
  const End end{bundle.packedSize(), true};
  addEntries(part, entries, Step::Kind::Inflate, size, finder);
  return end;
}

End readOffloadBinary(const Part& part, Finder& finder) {
  OffloadBinary::Header header{};
  part.bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.Size < sizeof header || header.Size > part.bytes.size())
    throw Damaged{"the offload binary is cut off or damaged"};
  if (header.Version != OffloadBinary::Version)
    throw Damaged{concat("the offload binary has version ", header.Version, ", and LLVM 22 knows only 1")};
  // LLVM wants it aligned, which it is not in an archive.
  const llvm::StringRef bytes = part.bytes.substr(0, header.Size);
  const auto buffer = llvm::isAddrAligned(llvm::Align(OffloadBinary::getAlignment()), bytes.data())
                          ? llvm::MemoryBuffer::getMemBuffer(bytes, "", /*RequiresNullTerminator=*/false)
                          : llvm::MemoryBuffer::getMemBufferCopy(bytes);
  const auto binary = take(OffloadBinary::create(*buffer), "the offload binary");
  const llvm::StringRef image = binary->getImage();
  const auto offset = static_cast<std::uint64_t>(image.data() - buffer->getBufferStart());
  if (offset > bytes.size() || image.size() > bytes.size() - offset)
    throw Damaged{"the offload binary is damaged: its image does not fit into it"};
  if (isAmdgpuTriple(binary->getTriple()))
    finder.add(part.memberAt({Step::Kind::Slice, offset, image.size()},
                             binary->getArch().starts_with("gfx") ? binary->getArch().str() : ""));
  return {header.Size, true};
}

End readWrapper(const Part& part, Finder& finder) {
  if (part.bytes.starts_with(BundleMagic))
    return readPlain(part, finder);
  return part.bytes.starts_with(CompressedMagic) ? readCompressed(part, finder)
                                                 : readOffloadBinary(part, finder);
}

} // namespace

bool startsWithWrapper(std::string_view bytes) {
  // A version follows, whose second byte no text has.
  const bool isCompressed = bytes.starts_with(CompressedMagic) && bytes.size() > 5 && bytes[5] == 0;
  return isCompressed || startsWithAny(bytes, {BundleMagic, OffloadBinaryMagic});
}

void findInWrappers(const Part& part, Finder& finder) {
  End end{0, true};
  for (std::string_view rest = part.bytes;; rest.remove_prefix(end.offset)) {
    rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
    if (!rest.empty() && !startsWithWrapper(rest) && end.isCertain)
      finder.fail(part.slice(rest),
                  "there should be a bundle or an offload binary, but these bytes are neither");
    while (!rest.empty() && !startsWithWrapper(rest))
      rest.remove_prefix(1);
    if (rest.empty())
      return;
    const Part wrapper = part.slice(rest);
    end = {};
    finder.attempt(wrapper, [&] { end = readWrapper(wrapper, finder); });
  }
}

bool isAmdgpuTriple(std::string_view triple) { return startsWithAny(triple, {"amdgcn", "amdgpu"}); }

std::optional<std::string> gpuOfEntry(std::string_view id) {
  if (!isAmdgpuTriple(id.substr(id.find('-') + 1)))
    return std::nullopt;
  const std::size_t gpu = id.find("-gfx");
  return std::string(gpu == std::string_view::npos ? "" : id.substr(gpu + 1));
}

} // namespace wavelens::container
