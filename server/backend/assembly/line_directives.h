// Turns `.file` and `.loc` into the program's source lines.
#pragma once

#include "backend/dwarf_lines.h"
#include "program/source_map.h"

#include <llvm/ADT/DenseMap.h>

namespace wavelens {

class LineDirectives {
public:
  void file(unsigned number, std::string_view folder, std::string_view name, std::string_view checksum);
  /// `text` starts with the directive, and must last until finish(). `address` is in the current section.
  void location(Site site, unsigned file, unsigned line, unsigned column, std::string_view text,
                std::uint64_t address);
  /// Compiled code repeats a few `.loc` lines very often. If LLVM has taken this one before and need not see
  /// it again, it is noted, and the result is the line.
  std::optional<std::string_view> repeat(Site site, std::string_view text, std::uint64_t address);

  bool isInUse() const { return !directives_.empty(); }
  /// Each section has its own last place.
  void switchSection(Site site, std::string_view section);
  /// A function starts or ends.
  void endPlace(Site site);

  /// Before LLVM 21 no comment gives the inlined calls, so they are only in the object that the text makes.
  bool needsObject() const { return hasDebugInfo_ && isInUse() && mayNeedObject(); }
  bool mayNeedObject() const { return !hasCallsInComments_; }
  SourceLines finish(const DwarfLines& object = {});

private:
  struct File {
    std::string folder;
    std::string name;
    std::string checksum;
  };
  /// What a `.loc` says.
  struct Spelling {
    unsigned file = 0;
    unsigned line = 0;
    unsigned column = 0;
    /// LLVM 21 and later add "@[ a.h:6:10 @[ k.hip:8:8 ] ]" to its comment.
    std::string_view inlinedAt;
  };
  struct Directive {
    /// An index into `spellings_`.
    std::size_t spelling = 0;
    std::string_view section;
    std::uint64_t address = 0;
  };
  /// An index into `directives_`.
  using DirectiveId = std::optional<std::size_t>;

  void add(Site site, std::size_t spelling, std::uint64_t address);
  SourcePlaceId callsOf(std::string_view comment);
  /// For each place of `other`, the same in `builder_`.
  std::vector<SourcePlaceId> adopt(const SourceLines& other);

  std::map<unsigned, File> files_;
  std::vector<Spelling> spellings_;
  /// By the whole line, for those that hold only numbers.
  llvm::DenseMap<llvm::StringRef, std::size_t> byLine_;
  std::vector<Directive> directives_;
  std::vector<std::pair<Site, DirectiveId>> marks_;
  bool hasDebugInfo_ = false;
  bool hasCallsInComments_ = false;
  std::string_view section_;
  std::map<std::string_view, DirectiveId> lastInSection_;
  SourceLinesBuilder builder_;
  /// The files of `builder_`, by each name that a comment may give them.
  std::map<std::string, std::uint32_t, std::less<>> byName_;
};

} // namespace wavelens
