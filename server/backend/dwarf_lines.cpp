#include "backend/dwarf_lines.h"

#include "program/source_map.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <unordered_map>

namespace wavelens {
namespace {

using llvm::object::SectionedAddress;
using llvm::object::SectionRef;
using Table = llvm::DWARFDebugLine::LineTable;

/// The places of one compile unit. LLVM's own search for inlined calls goes by address alone, and before
/// linking each section starts at 0.
class UnitReader {
public:
  UnitReader(llvm::DWARFUnit& unit, const Table& table, SourceLinesBuilder& builder)
      : unit_(unit), table_(table), builder_(builder) {
    for (const llvm::DWARFDebugInfoEntry& entry : unit.dies())
      if (const llvm::DWARFDie die(&unit, &entry); die.isSubprogramDIE())
        add(die, functions_);
  }

  SourcePlaceId placeOf(const llvm::DWARFDebugLine::Row& row) {
    // A row mostly lies in the same calls as the one before.
    while (!path_.empty() && !path_.back().holds(row.Address))
      path_.pop_back();
    while (const auto* found = find(path_.empty() ? functions_ : path_.back().scope->inner, row.Address))
      path_.push_back({found->first, found->second.first, &scopeOf(found->second.second)});
    return place(row.File, row.Line, row.Column, innermostCall());
  }

private:
  /// By the start of each range of addresses: its end, and whose it is.
  using Ranges = std::map<SectionedAddress, std::pair<std::uint64_t, llvm::DWARFDie>>;

  /// A function, an inlined call or a block.
  struct Scope {
    SourcePlaceId call = NoSourcePlace;
    Ranges inner;
  };
  /// One range of a scope.
  struct Step {
    SectionedAddress start;
    std::uint64_t end = 0;
    const Scope* scope = nullptr;

    bool holds(SectionedAddress at) const {
      return start.SectionIndex == at.SectionIndex && start.Address <= at.Address && at.Address < end;
    }
  };

  static void add(const llvm::DWARFDie& die, Ranges& all) {
    if (const auto ranges = llvm::expectedToOptional(die.getAddressRanges()))
      for (const llvm::DWARFAddressRange& range : *ranges)
        if (range.LowPC < range.HighPC)
          all[{range.LowPC, range.SectionIndex}] = {range.HighPC, die};
  }

  static const Ranges::value_type* find(const Ranges& ranges, SectionedAddress address) {
    const auto next = ranges.upper_bound(address);
    const auto* range = next == ranges.begin() ? nullptr : &*std::prev(next);
    return range && Step{range->first, range->second.first}.holds(address) ? range : nullptr;
  }

  SourcePlaceId innermostCall() const { return path_.empty() ? NoSourcePlace : path_.back().scope->call; }

  /// It lies right inside the end of `path_`.
  const Scope& scopeOf(const llvm::DWARFDie& die) {
    const auto [known, isNew] = scopes_.try_emplace(die.getOffset());
    if (isNew) {
      std::uint32_t file = 0, line = 0, column = 0, discriminator = 0;
      die.getCallerFrame(file, line, column, discriminator);
      known->second.call = place(file, line, column, innermostCall());
      for (const llvm::DWARFDie& child : die.children())
        add(child, known->second.inner);
    }
    return known->second;
  }

  /// In a table without checksums, as before DWARF 5, LLVM leaves the field uninitialised.
  std::string checksumOf(std::uint64_t file) const {
    const llvm::DWARFDebugLine::Prologue& prologue = table_.Prologue;
    return prologue.ContentTypes.HasMD5 ? std::string(prologue.getFileNameEntry(file).Checksum.digest()) : "";
  }

  SourcePlaceId place(std::uint64_t file, std::uint32_t line, std::uint32_t column, SourcePlaceId call) {
    if (line == 0)
      return call;
    const auto [known, isNew] = files_.try_emplace(file);
    std::string path;
    if (isNew &&
        table_.getFileNameByIndex(file, unit_.getCompilationDir(),
                                  llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path))
      known->second = builder_.file({}, path, checksumOf(file));
    return known->second ? builder_.place({*known->second, line, column, call}) : call;
  }

  llvm::DWARFUnit& unit_;
  const Table& table_;
  SourceLinesBuilder& builder_;
  Ranges functions_;
  std::unordered_map<std::uint64_t, Scope> scopes_;
  /// From a function to the innermost scope of the latest row.
  std::vector<Step> path_;
  std::map<std::uint64_t, std::optional<std::uint32_t>> files_;
};

} // namespace

DwarfLines readDwarfLines(std::string_view objectBytes) {
  const auto file = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(objectBytes, "")));
  if (!file || !(*file)->hasDebugInfo())
    return {};
  std::map<std::uint64_t, SectionRef> byIndex, byAddress;
  for (const SectionRef& section : (*file)->sections())
    if (section.isText())
      byIndex[section.getIndex()] = byAddress[section.getAddress()] = section;
  const auto sectionOf = [&](SectionedAddress start) -> const SectionRef* {
    if (const auto found = byIndex.find(start.SectionIndex); found != byIndex.end())
      return &found->second;
    const auto next = byAddress.upper_bound(start.Address);
    return next == byAddress.begin() ? nullptr : &std::prev(next)->second;
  };

  const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
  const std::unique_ptr<llvm::DWARFContext> dwarf = llvm::DWARFContext::create(
      **file, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "", ignore, ignore);
  SourceLinesBuilder builder;
  DwarfLines found;
  for (const std::unique_ptr<llvm::DWARFUnit>& unit : dwarf->compile_units()) {
    const Table* table = dwarf->getLineTableForUnit(unit.get());
    if (!table)
      continue;
    UnitReader reader(*unit, *table, builder);
    for (const llvm::DWARFDebugLine::Sequence& sequence : table->Sequences) {
      const SectionRef* section = sectionOf({sequence.LowPC, sequence.SectionIndex});
      const auto bytes = section ? llvm::expectedToOptional(section->getContents()) : std::nullopt;
      if (!bytes)
        continue;
      found.sections[bytes->data()].name = llvm::expectedToOptional(section->getName()).value_or("");
      std::map<std::uint64_t, SourcePlaceId>& rows = found.sections[bytes->data()].rows;
      for (unsigned i = sequence.FirstRowIndex; i + 1 < sequence.LastRowIndex; ++i)
        rows.insert_or_assign(rows.end(), table->Rows[i].Address.Address - section->getAddress(),
                              reader.placeOf(table->Rows[i]));
      rows.emplace(sequence.HighPC - section->getAddress(), NoSourcePlace);
    }
  }
  found.lines = builder.finish();
  return found;
}

} // namespace wavelens
