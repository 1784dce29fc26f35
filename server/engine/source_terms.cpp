#include "engine/source_terms.h"

#include "analysis/function_names.h"
#include "engine/source_files.h"
#include "program/source_map.h"
#include "text/strings.h"

namespace wavelens {
namespace {

class SourceNotes {
public:
  SourceNotes(const Analysis& analysis, const FileSystem& files)
      : analysis_(analysis), program_(*analysis.program), sources_(program_, files) {}

  void addTo(Diagnostic& diagnostic) {
    const std::vector<Related> others = diagnostic.related;
    const SourcePlaceId own = placeOf({CheckedFile, diagnostic.range});
    const Function* function = diagnostic.function ? &analysis_.functions[*diagnostic.function] : nullptr;
    if (own != NoSourcePlace)
      add(diagnostic, inlineChainOf(program_, own), "compiled from here");
    else if (const std::optional<SourcePlace> start = function ? sourceOf(*function) : std::nullopt)
      add(diagnostic, {*start}, "in this function");
    for (const Related& other : others)
      if (const SourcePlaceId place = placeOf(other.location); !other.isExpansion && place != own)
        add(diagnostic, inlineChainOf(program_, place), concat("in the source: ", other.message));
  }

private:
  SourcePlaceId placeOf(Location location) const {
    return location.file == program_.contexts[TopLevel].file ? sourcePlaceOf(program_, {location.range})
                                                             : NoSourcePlace;
  }

  void add(Diagnostic& diagnostic, const std::vector<SourcePlace>& chain, const std::string& message) {
    for (const SourcePlace& place : chain)
      diagnostic.related.push_back({.location = {CheckedFile, diagnostic.range},
                                    .message = &place == chain.data() ? message : "inlined at this call",
                                    .source = sources_.locate(place)});
  }

  const Analysis& analysis_;
  const Program& program_;
  SourceFiles sources_;
};

} // namespace

void demangleMessages(const Analysis& analysis, std::vector<Diagnostic>& diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.message = withShortNames(analysis, diagnostic.message);
    for (Related& related : diagnostic.related)
      related.message = withShortNames(analysis, related.message);
  }
}

void addSourceLocations(const Analysis& analysis, const FileSystem& files,
                        std::vector<Diagnostic>& diagnostics) {
  if (analysis.program->sourceLines.marks.empty())
    return;
  SourceNotes notes(analysis, files);
  for (Diagnostic& diagnostic : diagnostics)
    notes.addTo(diagnostic);
}

} // namespace wavelens
