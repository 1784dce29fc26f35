#include "engine/source_files.h"

#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>

#include <filesystem>

namespace wavelens {
namespace {

namespace fs = std::filesystem;
using State = FoundSource::State;

constexpr std::uint64_t LargestSource = 16 << 20;
/// One program's debug information may have us read no more files than this.
constexpr std::size_t MostSources = 256;
/// How many of a path's last parts are looked for near the checked file.
constexpr int LongestTail = 8;

bool isSourceCode(const fs::path& path) {
  return isOneOf(lowerCase(path.extension().string()),
                 {".hip",  ".cu",  ".cuh", ".c",    ".cc",   ".cpp",  ".cxx",  ".h",     ".hh",
                  ".hpp",  ".hxx", ".inc", ".inl",  ".ipp",  ".tcc",  ".cl",   ".py",    ".f",
                  ".f90",  ".jl",  ".rs",  ".zig",  ".mojo", ".mlir", ".ttir", ".ttgir", ".ll",
                  ".llir", ".s",   ".asm", ".hlsl", ".glsl", ".comp", ".vert", ".frag",  ".slang"});
}

/// Clang's `!srcloc` is the place of the string in `asm volatile("...")`.
bool startsInlineAssembly(const SourceFile& file, Offset offset) {
  constexpr Offset Reach = 200;
  const std::string_view before = file.slice({offset - std::min(offset, Reach), offset});
  return contains(before, "asm") && trimmed(before).ends_with('(') &&
         startsWithAny(file.slice({offset, offset + 2}), {"\"", "R\""});
}

} // namespace

std::string statedPathOf(const Program& program, std::uint32_t file) {
  return normalPath(program.sourceLines.files[file].path, folderOf(program.files[CheckedFile]->path()));
}

FoundSource SourceFiles::read(const std::string& path, const NamedSource& named) const {
  std::error_code error;
  const ReadResult result =
      isSourceCode(fs::canonical(path, error)) ? files_.read(path, LargestSource) : ReadResult{};
  if (!result.file)
    return {path};
  if (named.checksum.empty())
    return {path, State::Unverified, result.file};
  llvm::MD5 hash;
  hash.update(llvm::StringRef(result.byteOrderMark ? ByteOrderMark : ""));
  hash.update(result.file->text());
  return {path, hash.final().digest() == named.checksum ? State::Verified : State::Changed, result.file};
}

/// A build in a container, or with its folders mapped, names folders that are not here. The file is then
/// looked for by the end of its path, from the checked file's folder upwards, and known by its checksum.
FoundSource SourceFiles::search(std::uint32_t file) const {
  const NamedSource& named = program_.sourceLines.files[file];
  const std::string near = folderOf(program_.files[CheckedFile]->path());
  const std::string stated = statedPathOf(program_, file);
  if (found_.size() >= MostSources)
    return {stated};
  FoundSource found = read(stated, named);
  if (found.state != State::Absent || named.checksum.empty())
    return found;
  fs::path head = fs::path(stated).parent_path(), tail = fs::path(stated).filename();
  for (int parts = 0; parts < LongestTail; ++parts) {
    for (fs::path folder = normalPath(".", near); folder.has_relative_path(); folder = folder.parent_path())
      if (FoundSource moved = read((folder / tail).string(), named); moved.state == State::Verified)
        return moved;
    if (!head.has_relative_path())
      break;
    tail = head.filename() / tail;
    head = head.parent_path();
  }
  return found;
}

const FoundSource& SourceFiles::find(std::uint32_t file) {
  if (!found_.contains(file))
    found_.emplace(file, search(file));
  return found_.at(file);
}

SourceLocation SourceFiles::locate(const SourcePlace& place) {
  const FoundSource& found = find(place.file);
  SourceLocation location{found.path, place.line, std::max(place.column, 1U)};
  if (found.state != State::Verified || place.line > found.file->lineCount())
    return location;
  const Offset offset = found.file->offset({place.line - 1, location.column - 1}, ColumnUnit::Byte);
  location.column = found.file->position(offset, ColumnUnit::CodePoint).column + 1;
  location.text = found.file->slice(found.file->lineRange(place.line - 1));
  return location;
}

void resolveSourceOffsets(Program& program, const FileSystem& files) {
  SourceFiles sources(program, files);
  for (SourceMark& mark : program.sourceLines.marks) {
    if (mark.place == NoSourcePlace || program.sourceLines.places[mark.place].line != 0)
      continue;
    SourcePlace& place = program.sourceLines.places[mark.place];
    const SourceRef& file = sources.find(place.file).file;
    if (!file || !startsInlineAssembly(*file, place.column)) {
      mark.place = NoSourcePlace;
      continue;
    }
    const Position position = file->position(place.column, ColumnUnit::Byte);
    place.line = position.line + 1;
    place.column = position.column + 1;
  }
}

} // namespace wavelens
