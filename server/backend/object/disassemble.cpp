#include "backend/object/disassemble.h"

#include "backend/assembly/assemble.h"
#include "backend/object/listing.h"
#include "backend/worker/binary_job.h"
#include "text/strings.h"

#include <llvm/ADT/DenseMap.h>

#include <future>

namespace wavelens {
namespace {

using object::ListedInstruction;
using object::Listing;

constexpr std::string_view ElfMagic = "\177ELF";
constexpr std::size_t MachineOffset = 18;
constexpr std::string_view AmdgpuMachine{"\xE0\0", 2};

void disassemblerMain(Channel& channel) {
  const auto bytes = channel.receive<std::string>();
  channel.send(object::listingOf(bytes, channel.receive<unsigned>()));
}

Listing listInWorker(std::string_view bytes, unsigned waveSize, const Limits& limits, WorkerHost& workers,
                     const Cancellation& cancellation) {
  // A listing is about ten times as long as its code, and gets the time of that much assembly.
  const std::chrono::seconds time(limits.assemblySeconds + (bytes.size() * 10 >> 20));
  return readInWorker<Listing>(workers, disassemblerMain, limits, time, cancellation, "this code object",
                               [&](Channel& channel) { channel.send(std::string(bytes), waveSize); });
}

/// Some of a listing's samples, assembled.
struct Samples {
  /// Where they start in Listing::samples.
  Offset begin = 0;
  Program program;
};

/// Many samples are assembled in two halves at once.
std::vector<Samples> assembleSamples(std::string_view text, const Job& job) {
  constexpr std::size_t WorthTwoWorkers = 64 << 10;
  const auto assembleBetween = [&](std::size_t begin, std::size_t end) {
    Job part = job;
    part.file = std::make_shared<const SourceFile>("listing", std::string(text.substr(begin, end - begin)));
    return Samples{static_cast<Offset>(begin), assembleExcerpt(part)};
  };
  const std::size_t middle =
      text.size() < WorthTwoWorkers ? text.size() : text.find('\n', text.size() / 2) + 1;
  std::future<Samples> second;
  if (middle < text.size())
    second = std::async(std::launch::async, assembleBetween, middle, text.size());
  std::vector<Samples> parts;
  parts.push_back(assembleBetween(0, middle));
  if (second.valid())
    parts.push_back(second.get());
  return parts;
}

/// LLVM prints some encodings in a way that its assembler rejects, or turns into other words. Those are
/// listed as their words, so that the listing holds just the object's code and draws no errors of its own
/// making.
std::string withExactWords(Listing listing, std::span<const Samples> parts) {
  llvm::DenseMap<Offset, std::span<const std::uint32_t>> encodings;
  for (const auto& [begin, program] : parts)
    for (const Instruction& instruction : program.instructions)
      encodings[begin + instruction.site.range.begin] = program.encodingOf(instruction);
  std::string text;
  Offset copied = 0;
  for (const ListedInstruction& listed : listing.instructions) {
    const std::span words(listing.words.data() + listed.firstWord, listed.wordCount);
    const std::span<const std::uint32_t> encoding = encodings.lookup(listed.sample);
    if (listed.isSymbolic ? encoding.size() == words.size() : std::ranges::equal(encoding, words))
      continue;
    std::vector<std::string> numbers;
    for (const std::uint32_t word : words)
      numbers.push_back(hex(word));
    text.append(listing.text, copied, listed.begin - copied);
    text += concat(".long ", join(numbers, ", "), " ; ");
    copied = listed.begin;
  }
  return copied == 0 ? std::move(listing.text) : std::move(text.append(listing.text, copied));
}

} // namespace

bool isCodeObjectPath(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return dot != std::string_view::npos &&
         isOneOf(lowerCase(path.substr(dot)), {".o", ".co", ".hsaco", ".elf"});
}

bool isAmdgpuObject(std::string_view bytes) {
  return bytes.starts_with(ElfMagic) && bytes.size() > MachineOffset &&
         bytes.substr(MachineOffset).starts_with(AmdgpuMachine);
}

Disassembly disassemble(std::string_view bytes, const Limits& limits, WorkerHost& workers,
                        const Cancellation& cancellation, std::string_view features) {
  if (!bytes.starts_with(ElfMagic))
    return {.error = "not an ELF file, so not an AMDGPU code object"};
  const unsigned waveSize = contains(features, "+wavefrontsize64")   ? 64
                            : contains(features, "+wavefrontsize32") ? 32
                                                                     : 0;
  Listing listing = listInWorker(bytes, waveSize, limits, workers, cancellation);
  if (!listing.error.empty())
    return {.error = listing.error};
  if (listing.text.size() > limits.fileBytes())
    return {.error =
                concat("the listing of this code object passes the size limit of ", limits.fileMiB, " MiB")};
  if (listing.instructions.size() > limits.instructions)
    return {.error =
                concat("this code object has more than the limit of ", limits.instructions, " instructions")};

  const FileSystem noFiles;
  Job job{.target = listing.target,
          .limits = limits,
          .files = noFiles,
          .workers = workers,
          .cancellation = cancellation};
  // Errors are expected here, and each one has to be found.
  job.limits.diagnostics = std::max<std::uint64_t>(limits.diagnostics, listing.instructions.size() * 2);
  const std::vector<Samples> parts = assembleSamples(listing.samples, job);
  for (const Samples& part : parts)
    for (const Diagnostic& diagnostic : part.program.diagnostics)
      if (diagnostic.code == "limit")
        return {.error = diagnostic.message};
  return {withExactWords(std::move(listing), parts)};
}

} // namespace wavelens
