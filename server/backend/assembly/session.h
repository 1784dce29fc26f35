// One run of LLVM's assembler in a worker: the state that its hooks share, and the limits on it.
#pragma once

#include "backend/assembly/expansion_texts.h"
#include "backend/assembly/expansions.h"
#include "backend/assembly/known_statements.h"
#include "backend/assembly/line_directives.h"
#include "backend/assembly/metadata.h"
#include "backend/assembly/protocol.h"
#include "backend/assembly/recorder.h"

#include <set>

namespace llvm {
class MCAsmParser;
class SMDiagnostic;
} // namespace llvm

namespace wavelens {

/// A directive with its lines up to its `.end_` twin. After an error LLVM takes the remaining lines for
/// statements of their own, and rejects each.
struct OpenBlock {
  std::string_view directive;
  /// From the directive to the end of its twin.
  std::string_view text;
  /// An index into Program::declarations.
  std::optional<std::size_t> declaration;
  std::optional<MetadataFault> syntaxError;
  bool hasError = false;
};

class Session {
public:
  Session(Channel& channel, const AssemblyOrder& order, std::string_view text);

  void attach(llvm::MCAsmParser& parser) { parser_ = &parser; }
  llvm::MCAsmParser& parser() const { return *parser_; }
  /// Where the statement that is being assembled starts; null after the last one.
  const char* statement() const;
  bool textEnded() const { return textEnded_; }
  Site site();

  /// Every hook calls this, so that the server knows where we were if we die.
  void noteStatement();
  void noteExpansion(std::string_view text);
  /// The text of an included file in a buffer of its own, or nothing if there is no such file.
  std::optional<std::string_view> include(const std::string& name);
  void noteBytes(std::uint64_t count, std::uint64_t size = 1);
  /// Adds to Program::dataHash.
  void hashData(std::string_view bytes);
  void noteInstructions();
  /// Something that suggests another GPU: an error, or an encoding that is not the listed one.
  void noteMisfit();
  /// `.end`, with which a file gives up after its own `.error`.
  void noteEnd();
  void report(const llvm::SMDiagnostic& diagnostic);
  /// Ends the worker.
  [[noreturn]] void passLimit(const std::string& message);
  [[noreturn]] void passInstructionLimit();

  /// Hands the program over, ahead of the layout, which can only add diagnostics.
  void endText();
  /// Ends the worker.
  [[noreturn]] void endObject();

  const AssemblyOrder& order;
  Program program;
  SourceMap sources;
  Recorder recorder;
  LineDirectives lines;
  KnownStatements statements;
  /// What the assembler wrote, if `lines` needs it.
  std::string object;
  OpenBlock block;
  /// Values of settings that are expressions: the declaration, the setting in it, and the expression.
  std::vector<std::tuple<std::size_t, std::size_t, const llvm::MCExpr*>> lateSettings;
  /// The register operands of the last instruction that fitted no form, each with where it starts.
  std::vector<std::pair<const char*, RegRange>> rejectedRegisters;
  /// Data whose value was not known where it stands.
  std::vector<const llvm::MCExpr*> lateData;
  /// The expression of each `.size`.
  std::vector<std::pair<Site, const llvm::MCExpr*>> sizes;

private:
  /// The object writer would abort on a size that names an undefined label, without saying which.
  bool reportBadSizes();
  /// One cause draws one diagnostic.
  bool followsFromEarlier(std::string_view message);

  Channel& channel_;
  std::string_view text_;
  llvm::MCAsmParser* parser_ = nullptr;
  const char* noted_ = nullptr;
  /// One directive may emit a million words, so its site is worked out once.
  std::pair<const char*, Site> lastSite_;
  bool textEnded_ = false;
  bool gaveUp_ = false;
  bool sawBadRepetition_ = false;
  bool sawVersion2_ = false;
  std::size_t skippedSoFar_ = 0;
  std::uint64_t bytes_ = 0;
  ExpansionTexts expansionTexts_{program};
  std::uint64_t misfits_ = 0;
  std::uint64_t reports_ = 0;
  std::set<std::pair<Range, std::string>> reported_;
  bool keepsNotes_ = false;
  std::deque<std::string> includedTexts_;
};

} // namespace wavelens
