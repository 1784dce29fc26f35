#include "backend/dumps/assemble_dump.h"

#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace wavelens {
namespace {

using llvm::StringRef;

class ListingWriter {
public:
  ListingWriter(std::string_view text, const std::set<Offset>& asWords) : text_(text), asWords_(asWords) {}

  void add(const DumpedShader& shader) {
    prefix_ = concat(".L", ++shaders_, '_');
    labels_.clear();
    for (const DumpedLine& line : shader.lines)
      if (line.isLabel)
        labels_.insert(stemOf(slice(line.text)));
    listing.append(concat(".type \"", shader.name, "\",@function\n"), {shader.heading});
    listing.text += '"';
    listing.append(shader.name, {shader.heading});
    listing.text += "\":\n";
    for (const DumpedLine& line : shader.lines) {
      if (line.isLabel) {
        listing.append(prefix_ + stemOf(slice(line.text)).str(), {line.text});
        listing.text += ":\n";
      } else if (line.repeats > 0) {
        listing.append(concat(".rept ", line.repeats, '\n'), {line.repetition});
        addInstruction(line, line.repetition);
        listing.append(".endr\n", {line.repetition});
      } else {
        addInstruction(line, line.text);
      }
    }
  }

  Translation listing{"Disassembly of section .text:\n"};

private:
  StringRef slice(Range range) const { return text_.slice(range.begin, range.end); }
  /// LLVM prints the label BB0_1 where its branches say .LBB0_1.
  static StringRef stemOf(StringRef label) { return label.starts_with(".L") ? label.drop_front(2) : label; }

  void addInstruction(const DumpedLine& line, Range place) {
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(slice(line.words), words);
    const StringRef statement = slice(line.text);
    const StringRef last = statement.substr(statement.find_last_of(" \t,") + 1);
    if (!words.empty() && asWords_.contains(place.begin))
      return addWords(words, place);
    // Each shader has its own BB0.
    if (last.size() < statement.size() && labels_.contains(stemOf(last)))
      listing.append(concat(statement.drop_back(last.size()), prefix_, stemOf(last)), {place});
    else
      listing.append(statement, {place});
    // The address 0 leaves each instruction where it comes to lie.
    listing.text += words.empty() ? "\n" : concat(" // 0: ", llvm::join(words, " "), '\n');
  }

  void addWords(llvm::ArrayRef<StringRef> words, Range place) {
    listing.append(".long 0x" + llvm::join(words, ", 0x"), {place});
    listing.text += '\n';
  }

  StringRef text_;
  const std::set<Offset>& asWords_;
  unsigned shaders_ = 0;
  std::string prefix_;
  llvm::StringSet<> labels_;
};

Setting mapOf(std::string key, Site site, Setting child, Setting::Shape shape = Setting::Shape::Map) {
  return {.shape = shape,
          .key = std::move(key),
          .keySite = site,
          .valueSite = site,
          .children = {std::move(child)}};
}

/// As a PAL pipeline of that one shader, which is the form that the analyses know.
Declaration declarationOf(const DumpedShader& shader) {
  const Site site{shader.heading};
  Setting entry = shader.stated;
  entry.key = shader.stage.empty() ? shader.name : shader.stage;
  entry.keySite = entry.valueSite = site;
  std::erase_if(entry.children, [](const Setting& child) { return child.key.starts_with(".entry_point"); });
  if (!shader.stage.empty())
    entry.children.push_back({Setting::Shape::Scalar, ".entry_point_symbol", site, shader.name, site});
  if (!entry.find(".wavefront_size"))
    entry.children.push_back(
        {Setting::Shape::Scalar, ".wavefront_size", site, concat(shader.waveSize), site, shader.waveSize});
  Setting group =
      mapOf(shader.stage.empty() ? ".shader_functions" : ".hardware_stages", site, std::move(entry));
  Setting pipelines =
      mapOf("amdpal.pipelines", site, mapOf("", site, std::move(group)), Setting::Shape::List);
  // A dump says less than real metadata must, so a key that it lacks is no fault.
  return {Declaration::Kind::PalMetadata, site, NoSymbol, mapOf("", site, std::move(pipelines)),
          /*isBroken=*/true};
}

Attempt tryListing(Job job, const Dump& dump, const std::set<Offset>& asWords,
                   std::optional<std::uint64_t> mostMisfits) {
  const SourceRef written = job.file;
  Translation listing = listingOf(dump, written->text(), asWords);
  job.file = std::make_shared<const SourceFile>(written->path(), std::move(listing.text));
  Attempt attempt = tryAssemblingAsItIs(job, mostMisfits);
  if (attempt.program)
    mapBack(*attempt.program, listing, {written});
  return attempt;
}

/// Where the instructions start that LLVM rejected.
std::set<Offset> rejectedIn(const Dump& dump, const Program& program) {
  std::set<Offset> errors, rejected;
  for (const Diagnostic& diagnostic : program.diagnostics)
    if (diagnostic.code == "llvm" && diagnostic.severity == Severity::Error)
      errors.insert(diagnostic.range.begin);
  for (const DumpedShader& shader : dump.shaders)
    for (const DumpedLine& line : shader.lines) {
      const Range place = line.repeats > 0 ? line.repetition : line.text;
      const auto error = errors.lower_bound(place.begin);
      if (line.words.size() > 0 && error != errors.end() && *error <= place.end)
        rejected.insert(place.begin);
    }
  return rejected;
}

} // namespace

Translation listingOf(const Dump& dump, std::string_view text, const std::set<Offset>& asWords) {
  ListingWriter writer(text, asWords);
  for (const DumpedShader& shader : dump.shaders)
    writer.add(shader);
  return std::move(writer.listing);
}

Attempt tryAssemblingDump(const Job& original, const Dump& dump, std::optional<std::uint64_t> mostMisfits) {
  Job job = original;
  job.limits.diagnostics = job.limits.instructions;
  if (std::ranges::any_of(dump.shaders,
                          [&](const auto& s) { return s.waveSize != dump.shaders[0].waveSize; }))
    job.target.features += concat(job.target.features.empty() ? "" : ",", "+assembler-permissive-wavesize");
  Attempt attempt = tryListing(job, dump, {}, mostMisfits);
  if (!attempt.program)
    return attempt;
  const std::set<Offset> rejected = rejectedIn(dump, *attempt.program);
  // Some texts have two encodings, but most words differ only between generations.
  const std::uint64_t read =
      attempt.program->instructions.size() - std::min(rejected.size(), attempt.program->instructions.size());
  const bool isOtherGpu = attempt.misfits > rejected.size() + std::max<std::uint64_t>(read / 4, 2);
  if (isOtherGpu)
    attempt.program->diagnostics.push_back({"configuration", Severity::Warning, dump.shaders[0].heading,
                                            concat("the encodings in this dump are not those of ",
                                                   job.target.cpu, "; state its GPU with --mcpu")});
  else if (!rejected.empty())
    attempt.program = tryListing(job, dump, rejected, std::nullopt).program;
  for (const DumpedShader& shader : dump.shaders)
    attempt.program->declarations.push_back(declarationOf(shader));
  attempt.program->countsAreRounded = true;
  return attempt;
}

} // namespace wavelens
