// The worker that runs Clang's preprocessor, set up as for `clang -x assembler-with-cpp`. It writes the
// tokens out as `clang -E` does, and notes where each came from.
#include "backend/worker/worker.h"
#include "backend/preprocessor/observer.h"
#include "target/target_id.h"
#include "text/file_system.h"
#include "text/strings.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/MacroBuilder.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/Version.inc>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Lex/TokenConcatenation.h>

#include <unistd.h>

namespace wavelens {
namespace {

/// Up to this much space and comment between two tokens is written as space, so that they stay in one piece.
constexpr Offset LongestKeptGap = 160;

clang::LangOptions languageFor(const llvm::Triple& triple) {
  clang::LangOptions language;
  std::vector<std::string> includes;
  clang::LangOptions::setLangDefaults(language, clang::Language::Asm, triple, includes);
  language.DollarIdents = false;
  return language;
}

clang::TargetOptions optionsOf(const Target& target) {
  clang::TargetOptions options;
  options.Triple = normalTriple(target.triple);
  options.CPU = target.cpu;
  for (const std::string& feature : splitFeatures(target.features))
    if (isOneOf(feature.substr(1), {"xnack", "sramecc", "cumode"}))
      options.FeaturesAsWritten.push_back(feature);
  return options;
}

std::string predefinedMacros(const PreprocessorOrder& order, const clang::TargetInfo& target,
                             const clang::LangOptions& language) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  clang::MacroBuilder macros(stream);
  for (const char* name : {"__ASSEMBLER__", "__clang__", "__llvm__", "__ELF__", "__STDC__", "__LP64__"})
    macros.defineMacro(name);
  macros.defineMacro("__GNUC__", "4");
  macros.defineMacro("__clang_major__", std::to_string(CLANG_VERSION_MAJOR));
  macros.defineMacro("__clang_minor__", std::to_string(CLANG_VERSION_MINOR));
  // The same text must give the same bytes, or no fix could be proved.
  macros.defineMacro("__DATE__", "\"Jan  1 1970\"");
  macros.defineMacro("__TIME__", "\"00:00:00\"");
  macros.defineMacro("__TIMESTAMP__", "\"Thu Jan  1 00:00:00 1970\"");
  target.getTargetDefines(language, macros);
  // The empty line ends a value whose last character is a backslash.
  for (const auto& [name, value] : order.defines)
    macros.defineMacro(name, value + '\n');
  return text;
}

class Run : public clang::DiagnosticConsumer {
public:
  Run(Channel& channel, const PreprocessorOrder& order, std::string text)
      : channel_(channel), order_(order),
        files_(llvm::makeIntrusiveRefCnt<ServedFiles>(channel, order.path, std::move(text))) {}

  [[noreturn]] void run() {
    // A missing include must not hide the errors after it.
    diagnostics_.setFatalsAsError(true);
    clang::TargetInfo* target = clang::TargetInfo::CreateTargetInfo(diagnostics_, targetOptions_);
    if (!target)
      sendResult();
    sources_.setMainFileID(sources_.createFileID(llvm::cantFail(fileManager_.getFileRef(order_.path)), {},
                                                 clang::SrcMgr::C_User));
    const clang::HeaderSearchOptions searchOptions;
    clang::HeaderSearch search(searchOptions, sources_, diagnostics_, language_, target);
    for (const std::string& path : order_.includeDirs)
      if (const clang::OptionalDirectoryEntryRef folder = fileManager_.getOptionalDirectoryRef(path))
        search.AddSearchPath({*folder, clang::SrcMgr::C_User, /*isFramework=*/false}, /*isAngled=*/true);
    clang::PreprocessorOptions options;
    options.DisablePragmaDebugCrash = true;
    clang::TrivialModuleLoader modules;
    clang::Preprocessor preprocessor(options, diagnostics_, language_, sources_, search, modules);
    preprocessor.Initialize(*target);
    preprocessor.setPredefines(predefinedMacros(order_, *target, language_));
    // Bytes that are no UTF-8 then pass through, as they must in a comment after `;`.
    preprocessor.setPreprocessedOutput(true);
    auto observer = std::make_unique<PreprocessorObserver>(
        preprocessor, places_, *files_, [&](Site start, unsigned depth) { enterInclude(start, depth); });
    observer_ = observer.get();
    preprocessor.addPPCallbacks(std::move(observer));
    preprocessor.EnterMainSourceFile();
    writeTokens(preprocessor);
    sendResult();
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& said) override {
    llvm::SmallString<128> message;
    said.FormatDiagnostic(message);
    const Site site = places_.ofToken(said.getLocation());
    const bool isError = level >= clang::DiagnosticsEngine::Error;
    if (level == clang::DiagnosticsEngine::Note) {
      if (keepsNotes_ && site != Site{})
        result_.diagnostics.back().related.push_back(
            {{result_.output.contexts[site.context].file, site.range}, std::string(message)});
      return;
    }
    const bool isInPredefines = said.getLocation().isValid() && site == Site{};
    keepsNotes_ = isError || !isInPredefines;
    if (!keepsNotes_)
      return;
    if (said.getID() == clang::diag::err_pp_file_not_found)
      return reportMissing(site, llvm::StringRef(message).drop_front().rsplit('\'').first);
    result_.misfits += said.getID() == clang::diag::err_pp_hash_error ? 1 : 0;
    report(site, "llvm", isError ? Severity::Error : Severity::Warning,
           concat(isInPredefines ? "in a macro of -D: " : "", std::string_view(message.str())));
  }

private:
  void writeTokens(clang::Preprocessor& preprocessor) {
    const clang::TokenConcatenation concatenation(preprocessor);
    std::array<clang::Token, 3> recent{};
    auto& [beforeLast, last, token] = recent;
    llvm::SmallString<128> buffer;
    for (preprocessor.Lex(token); token.isNot(clang::tok::eof); preprocessor.Lex(token)) {
      if (token.isAnnotation())
        continue;
      const bool hasSpace = token.hasLeadingSpace() || (!result_.output.text.empty() &&
                                                        concatenation.AvoidConcat(beforeLast, last, token));
      write(token, preprocessor.getSpelling(token, buffer), hasSpace);
      beforeLast = std::exchange(last, token);
    }
  }

  void write(const clang::Token& token, std::string_view spelling, bool hasSpace) {
    Translation& output = result_.output;
    const clang::SourceLocation at = token.getLocation(), use = sources_.getExpansionLoc(at);
    const Site site = at.isFileID() ? places_.ofText(at, token.getLength()) : places_.ofToken(at);
    if (at.isMacroID())
      observer_->noteExpanded(use, spelling, hasSpace);
    if (sources_.isWrittenInMainFile(use))
      workerProgress() = sources_.getFileOffset(use);

    // The metadata's YAML depends on how lines are indented.
    const bool startsLine = token.isAtStartOfLine();
    const Offset indent = startsLine ? sources_.getSpellingColumnNumber(use) - 1 : 0;
    const Offset needed = startsLine ? 1 + indent : hasSpace ? 1 : 0;
    const bool isVerbatim = at.isFileID() && spelling.size() == site.range.size();
    const Site before = output.pieces.empty() ? Site{} : output.pieces.back().site;
    const Offset gap = site.range.begin - before.range.end;
    const bool continuesPiece = isVerbatim && wasVerbatim_ && before.context == site.context &&
                                (needed == 0 ? gap == 0 : needed <= gap && gap <= LongestKeptGap);
    wasVerbatim_ = isVerbatim;
    output.text.append((continuesPiece ? gap : needed) - (startsLine ? needed : 0), ' ');
    if (startsLine)
      output.text.append("\n").append(indent, ' ');
    if (continuesPiece) {
      output.text += spelling;
      output.pieces.back().made.end = output.text.size();
      output.pieces.back().site.range.end = site.range.end;
    } else {
      output.append(spelling, site);
    }
    if (output.text.size() > std::min<std::uint64_t>(order_.limits.fileBytes(), INT32_MAX))
      passLimit(site, concat("the preprocessor's output is larger than the limit of ", order_.limits.fileMiB,
                             " MiB"));
  }

  void enterInclude(Site start, unsigned depth) {
    files_->takeRefusal();
    const Context context = result_.output.contexts[start.context];
    if (depth > order_.limits.includeDepth)
      passLimit(context.entry,
                concat("includes are nested more than ", order_.limits.includeDepth, " deep; does '",
                       fileNameOf(files_->pathOf(context.file)), "' include itself?"));
  }

  void reportMissing(Site site, std::string_view name) {
    result_.firstGap = result_.firstGap.value_or(result_.output.text.size());
    if (const std::string refusal = files_->takeRefusal(); !refusal.empty())
      report(site, "limit", Severity::Error, concat("'", name, "' is not read: ", refusal));
    else
      report(site, "llvm", Severity::Error,
             concat("Could not find include file '", name, "'; name its folder with -I"));
  }

  void report(Site site, std::string_view code, Severity severity, std::string message) {
    // Program::diagnose needs nothing but the contexts.
    Program places{.contexts = std::move(result_.output.contexts)};
    result_.diagnostics.push_back(places.diagnose(site, code, severity, std::move(message)));
    result_.output.contexts = std::move(places.contexts);
    if (code != "limit" && result_.diagnostics.size() > order_.limits.diagnostics)
      passLimit(site, concat("more than the limit of ", order_.limits.diagnostics, " diagnostics"));
  }

  /// A text that breaks off would only draw findings of our making.
  [[noreturn]] void passLimit(Site site, const std::string& message) {
    report(site, "limit", Severity::Error, message);
    result_.output = {};
    sendResult();
  }

  [[noreturn]] void sendResult() {
    result_.output.text += '\n';
    if (observer_)
      result_.facts = observer_->finish();
    channel_.send(PreprocessorMessage::Finished, result_);
    // Taking Clang's state apart would only cost time.
    _exit(0);
  }

  Channel& channel_;
  const PreprocessorOrder& order_;
  Preprocessed result_;
  llvm::IntrusiveRefCntPtr<ServedFiles> files_;
  clang::DiagnosticOptions diagnosticOptions_;
  clang::DiagnosticsEngine diagnostics_{llvm::makeIntrusiveRefCnt<clang::DiagnosticIDs>(), diagnosticOptions_,
                                        this, /*ShouldOwnClient=*/false};
  clang::FileManager fileManager_{{}, files_};
  clang::SourceManager sources_{diagnostics_, fileManager_};
  clang::TargetOptions targetOptions_ = optionsOf(order_.target);
  clang::LangOptions language_ = languageFor(llvm::Triple(targetOptions_.Triple));
  ClangPlaces places_{sources_, language_, result_.output.contexts};
  PreprocessorObserver* observer_ = nullptr;
  bool wasVerbatim_ = false;
  bool keepsNotes_ = false;
};

} // namespace

void runPreprocessor(Channel& channel) {
  const auto order = channel.receive<PreprocessorOrder>();
  Run(channel, order, channel.receive<std::string>()).run();
}

} // namespace wavelens
