// Any text as a driver's dump, as a log of LLVM's passes, as newer IR, and for its lines of the preprocessor.
#include "backend/codegen/newer_ir.h"
#include "backend/dumps/assemble_dump.h"
#include "backend/dumps/pass_log.h"
#include "backend/object/function_info.h"
#include "fuzzing.h"
#include "text/preprocessor_lines.h"

namespace wavelens::testing {
namespace {

void requireSound(const Translation& translation, const SourceFile& file) {
  Offset end = 0;
  for (const Translation::Piece& piece : translation.pieces) {
    require(end <= piece.made.begin && piece.made.end <= translation.text.size());
    end = piece.made.end;
    requireInside(translation.siteOf(piece.made).range, file);
    requireInside(translation.siteOf({end, end}).range, file);
  }
}

} // namespace

void fuzz(std::string_view input) {
  const SourceFile file("a.S", std::string(input));
  if (std::optional<Dump> dump = readDump(input)) {
    const auto inside = [&](Site& site) { requireInside(site.range, file); };
    std::set<Offset> all;
    for (DumpedShader& shader : dump->shaders) {
      shader.stated.forEachSite(inside);
      for (const DumpedLine& line : shader.lines)
        all.insert(line.text.begin);
    }
    requireSound(listingOf(*dump, input, {}), file);
    requireSound(listingOf(*dump, input, all), file);
  }
  if (const std::optional<PassLog> log = readPassLog(input)) {
    requireSound(log->machineCode, file);
    requireInside(log->module.value_or(Range{}), file);
    for (const Range name : log->unfinished)
      requireInside(name, file);
  }
  if (const std::optional<Translation> respelt = codegen::inOlderSpelling(input))
    requireSound(*respelt, file);
  object::functionInfoBlocks(input, {{2, "f"}});
  isInsideConditional(file, input.size());
  for (const LineMarker& marker : lineMarkersIn(input))
    require(marker.from <= input.size());
}

} // namespace wavelens::testing
