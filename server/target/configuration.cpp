// Weighs the sources of a file's options against each other, and checks what wins against LLVM's tables.
#include "target/configuration.h"

#include "target/arguments.h"
#include "target/gpu.h"
#include "target/launch_options.h"
#include "target/newer_llvm.h"
#include "target/project_file.h"
#include "target/sources_in_file.h"
#include "target/target_id.h"
#include "target/triton.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Kind = OptionSource::Kind;

/// Takes the sources strongest first.
class Merger {
public:
  explicit Merger(const SourceFile& file) : file_(file) {}

  void add(const OptionSource& source) {
    for (const OptionSource::Problem& problem : source.problems)
      report(source, problem.range, problem.message);
    const TargetId triple = parseTriple(source.options.triple);
    const TargetId cpu = parseCpu(source.options.cpu);
    addTriple(source, triple);
    addCpu(source, cpu.cpu, source.cpuRange);
    addCpu(source, triple.cpu, source.tripleRange);
    addFamily(source, triple);
    addFeatures(source);
    addIdFeatures(cpu);
    addIdFeatures(triple);
    // LLVM takes a target id without them to mean "either", and refuses any other setting.
    idFeaturesSettled_ |= source.kind == Kind::Directive;
    addLists(source.options);
    result_.launchNames.insert(result_.launchNames.end(), source.launchNames.begin(),
                               source.launchNames.end());
  }

  /// For the sources that are ours and stronger than what the file states.
  void addChoice(const OptionSource& source) {
    const Options& options = source.options;
    result_.options.isTargetChosen |=
        !options.triple.empty() || !options.cpu.empty() || !options.features.empty();
    add(source);
  }

  /// -march counts only where the file has no triple, as for llc.
  void addArchitecture(const OptionSource& source) {
    if (!hasTriple())
      addTriple(source, parseTriple(source.architecture));
  }

  Configuration finish() {
    if (result_.options.cpu.empty() && !family_.familyCpu.empty()) {
      result_.options.cpu = family_.familyCpu;
      result_.origin = familyOrigin_;
    }
    result_.options.features = join(features_, ",");
    if (!result_.otherArchitecture.empty())
      result_.diagnostics.clear();
    return std::move(result_);
  }

private:
  bool hasTriple() const { return !result_.options.triple.empty() || !result_.otherArchitecture.empty(); }

  void addTriple(const OptionSource& source, const TargetId& id) {
    if (hasTriple())
      return;
    result_.otherArchitecture = id.otherArchitecture;
    if (!id.triple.empty())
      result_.options.triple = source.kind == Kind::Directive ? id.triple : normalTriple(id.triple);
    if (!hasTriple() && !source.options.triple.empty() && source.kind == Kind::Ours)
      report(source, source.tripleRange,
             concat("'", source.options.triple, "' is not a triple, such as amdgcn-amd-amdhsa"));
  }

  void addCpu(const OptionSource& source, const std::string& name, Range range) {
    const bool wins = result_.options.cpu.empty() && (source.kind != Kind::Ours || isOfFamily(name));
    // A RUN line may leave the GPU to one of lit's substitutions.
    if (name.empty() || contains(name, "%"))
      return;
    // The assembler objects to a directive that loses, unless it loses to the user's choice of another GPU.
    if (!wins && (source.kind != Kind::Directive || (result_.options.isTargetChosen && !isChosenGpu(name))))
      return;
    const bool isKnown = Gpu::isKnown(name);
    if (wins && source.kind != Kind::Ours && isNewerGpu(name))
      return noteNewerGpu(name, range);
    if (!isKnown)
      reportUnknownGpu(source, name, range);
    if (wins && (isKnown || !successorOf(name).empty())) {
      result_.options.cpu = isKnown ? name : successorOf(name);
      result_.origin = source.origin;
    }
  }

  /// The file may still name a GPU, and a default may name one of the family.
  void addFamily(const OptionSource& source, const TargetId& id) {
    if (id.familyCpu.empty() || !result_.options.cpu.empty() || !family_.familyCpu.empty())
      return;
    if (isNewerGpu(id.familyPrefix + "-generic") && !Gpu::isKnown(id.familyCpu))
      return noteNewerGpu(id.familyPrefix, source.tripleRange);
    if (!Gpu::isKnown(id.familyCpu))
      return reportUnknownGpu(source, id.familyCpu, source.tripleRange);
    family_ = id;
    familyOrigin_ = source.origin;
  }

  void addFeatures(const OptionSource& source) {
    if (hasFeatureList_ || source.options.features.empty())
      return;
    hasFeatureList_ = true;
    const std::vector<std::string> stronger = features_;
    std::vector<std::string> unknown;
    for (const std::string& written : splitFeatures(source.options.features)) {
      const std::string feature = Gpu::isKnownFeature(written.substr(1)) ? written : lowerCase(written);
      const std::string name = feature.substr(1);
      if (!Gpu::isKnownFeature(name))
        unknown.push_back(written);
      else if (!mentions(stronger, name) && !(idFeaturesSettled_ && isOneOf(name, {"xnack", "sramecc"})))
        features_.push_back(feature);
    }
    if (!unknown.empty())
      report(source, source.featuresRange,
             concat("LLVM 22 has no feature ", join(unknown, " or "), ", so the file is read without it"));
  }

  void addIdFeatures(const TargetId& id) {
    if (idFeaturesSettled_ || !isChosenGpu(id.cpu))
      return;
    for (const std::string& feature : id.features)
      if (!mentions(features_, feature.substr(1)))
        features_.push_back(feature);
  }

  void addLists(const Options& weaker) {
    Options& options = result_.options;
    options.includeDirs.insert(options.includeDirs.end(), weaker.includeDirs.begin(),
                               weaker.includeDirs.end());
    options.defsyms.insert(weaker.defsyms.begin(), weaker.defsyms.end());
    options.defines.insert(weaker.defines.begin(), weaker.defines.end());
    options.disabledChecks.insert(weaker.disabledChecks.begin(), weaker.disabledChecks.end());
    options.budgets.insert(options.budgets.end(), weaker.budgets.begin(), weaker.budgets.end());
    options.givesAdvice |= weaker.givesAdvice;
    inheritLlvmFlags(options.llvmFlags, weaker.llvmFlags);
    inheritLaunches(options.launches, weaker.launches);
  }

  bool isOfFamily(const std::string& name) const {
    return name.starts_with(family_.familyPrefix) || (family_.familyPrefix == "gfx94" && name == "gfx950");
  }

  bool isChosenGpu(const std::string& name) const {
    return !name.empty() && (name == result_.options.cpu || successorOf(name) == result_.options.cpu);
  }

  static bool mentions(const std::vector<std::string>& features, const std::string& name) {
    return std::any_of(features.begin(), features.end(),
                       [&](const std::string& feature) { return feature.substr(1) == name; });
  }

  void noteNewerGpu(const std::string& name, Range range) {
    if (!result_.newerGpu)
      result_.newerGpu = {"incomplete", Severity::Warning, range,
                          concat(name, " is newer than wavelens' LLVM 22, so this file is not checked")};
  }

  void reportUnknownGpu(const OptionSource& source, const std::string& name, Range range) {
    // One cause draws one diagnostic, and a directive is the best place for it.
    const std::string message = explainUnknownGpu(name);
    std::erase_if(result_.diagnostics,
                  [&](const Diagnostic& other) { return other.message.ends_with(message); });
    Diagnostic& diagnostic = report(source, range, message);
    const std::size_t at = file_.slice(range).find(name);
    if (const std::string successor(successorOf(name)); !successor.empty() && at != std::string_view::npos) {
      const Range written{range.begin + static_cast<Offset>(at),
                          range.begin + static_cast<Offset>(at + name.size())};
      diagnostic.fixes.push_back(
          {concat("Change ", name, " to ", successor), {{{CheckedFile, written}, successor}}});
    }
  }

  Diagnostic& report(const OptionSource& source, Range range, std::string message) {
    if (range == Range{}) {
      range = file_.lineRange(0);
      if (!contains(message, source.origin + ":"))
        message = concat(source.origin, ": ", message);
    }
    return result_.diagnostics.emplace_back(
        Diagnostic{.code = source.kind == Kind::Ours ? "configuration" : "llvm",
                   .severity = source.kind == Kind::Directive ? Severity::Error : Severity::Warning,
                   .range = range,
                   .message = std::move(message)});
  }

  const SourceFile& file_;
  Configuration result_;
  std::vector<std::string> features_;
  bool hasFeatureList_ = false;
  bool idFeaturesSettled_ = false;
  TargetId family_;
  std::string familyOrigin_;
};

} // namespace

Configuration configure(const SourceFile& file, Language language, const Options& chosen,
                        const Options& fallback, const FileSystem& files) {
  Merger merger(file);
  merger.addChoice({.origin = "command line", .options = chosen});
  const std::vector<OptionSource> inFile = sourcesInFile(file, language, chosen.runLine);
  for (const OptionSource& source : inFile)
    if (source.kind == Kind::Ours)
      merger.addChoice(source);
    else
      merger.add(source);
  for (const OptionSource& source : inFile)
    merger.addArchitecture(source);
  std::vector<std::string> consulted;
  if (const std::optional<OptionSource> triton = tritonOptions(file.path(), files, consulted))
    merger.add(*triton);
  merger.add(projectOptions(file.path(), files, consulted));
  merger.add({.origin = "settings", .options = fallback});

  Configuration configuration = merger.finish();
  configuration.options.language = language;
  configuration.options.functionPatterns = chosen.functionPatterns;
  configuration.gpuInPath = gpuNamedIn(file.path());
  configuration.consulted = std::move(consulted);
  return configuration;
}

} // namespace wavelens
