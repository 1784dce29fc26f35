#include "features/subject.h"

#include "target/configuration.h"
#include "text/strings.h"

namespace wavelens {
namespace {

constexpr std::string_view DefaultTriple = "amdgcn-amd-amdhsa";
constexpr std::string_view DefaultGpu = "gfx942";

std::optional<Range> across(Range range, Range from, Range to) {
  if (range.end <= from.begin)
    return range;
  if (range.begin >= from.end)
    return Range{range.begin - from.end + to.end, range.end - from.end + to.end};
  return std::nullopt;
}

} // namespace

Subject::Subject(Workspace& workspace, FileSystem files, const SourceRef& file, Language language,
                 SnapshotRef snapshot, Options fallback)
    : workspace_(workspace), files_(std::move(files)), index_(workspace.indexOf(file, language)),
      snapshot_(std::move(snapshot)), fallback_(std::move(fallback)),
      isUpdating_(!snapshot_ || snapshot_->file != file) {}

const Options& Subject::options() const {
  if (snapshot_)
    return snapshot_->options;
  if (!configured_)
    configured_ = configure(file(), language(), {}, fallback_, files_).options;
  return *configured_;
}

const Gpu* Subject::gpu() const {
  if (snapshot_)
    return snapshot_->analysis.gpu;
  const Options& stated = options();
  if (stated.cpu.empty())
    return nullptr;
  return &Gpu::of(
      {stated.triple.empty() ? std::string(DefaultTriple) : stated.triple, stated.cpu, stated.features});
}

const Gpu& Subject::gpuOrDefault() const {
  return gpu() ? *gpu() : Gpu::of({std::string(DefaultTriple), std::string(DefaultGpu)});
}

const TextChange& Subject::change() const {
  if (!change_)
    change_ = TextChange::between(snapshot_->file->text(), file().text());
  return *change_;
}

std::optional<Range> Subject::toLatest(Range range) const {
  if (!latest())
    return std::nullopt;
  return isUpdating_ ? across(range, change().inserted, change().removed) : range;
}

std::optional<Range> Subject::fromLatest(Range range) const {
  if (!latest())
    return std::nullopt;
  return isUpdating_ ? across(range, change().removed, change().inserted) : range;
}

std::optional<Place> Subject::placeOf(Location inLatest) const {
  if (inLatest.file != CheckedFile)
    return Place{latest()->program().files[inLatest.file], inLatest.range};
  const std::optional<Range> range = fromLatest(inLatest.range);
  return range ? std::optional(Place{index_->source(), *range}) : std::nullopt;
}

std::string Subject::pathOfInclude(const syntax::Index& from, std::string_view written) const {
  if (std::string path =
          findIncluded(written, from.file().path(), file().path(), options().includeDirs, files_);
      !path.empty())
    return path;
  // The assembler may have had the folders of an includer.
  if (latest())
    for (const SourceRef& read : latest()->program().files)
      if (read->path().ends_with(concat('/', written)))
        return read->path();
  return {};
}

void Subject::addWithIncludes(const syntax::IndexRef& root, std::vector<syntax::IndexRef>& found) const {
  std::set<std::string> seen;
  for (const syntax::IndexRef& index : found)
    seen.insert(realPath(index->file().path()));
  if (!root || !seen.insert(realPath(root->file().path())).second)
    return;
  std::size_t next = found.size();
  for (found.push_back(root); next < found.size(); ++next) {
    const syntax::IndexRef from = found[next];
    std::set<std::string_view> written;
    for (const syntax::Token& include : from->structure().includes) {
      const std::string path =
          written.insert(from->text(include)).second ? pathOfInclude(*from, from->text(include)) : "";
      if (path.empty() || !seen.insert(realPath(path)).second)
        continue;
      if (syntax::IndexRef included = workspace_.indexAt(path, Language::Assembly, files_))
        found.push_back(std::move(included));
    }
  }
}

const std::vector<syntax::IndexRef>& Subject::unit() const {
  if (!unit_.empty())
    return unit_;
  addWithIncludes(index_, unit_);
  if (language() == Language::Assembly)
    if (const std::string root = workspace_.rootIncluderOf(file().path()); !root.empty())
      addWithIncludes(workspace_.indexAt(root, Language::Assembly, files_), unit_);
  return unit_;
}

} // namespace wavelens
