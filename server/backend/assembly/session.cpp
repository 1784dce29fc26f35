#include "backend/assembly/session.h"

#include "backend/assembly/causes.h"
#include "backend/assembly/statement_edges.h"
#include "backend/worker/worker.h"
#include "text/strings.h"

#include <llvm/ADT/StableHashing.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Support/SourceMgr.h>

#include <unistd.h>

#include <utility>

namespace wavelens {
namespace {

/// One line of a repetition can draw the same error over and over, and LLVM is slow to make each.
constexpr std::uint64_t RepeatsPerDiagnostic = 4;

bool holds(std::string_view text, const char* pointer) {
  return !text.empty() && pointer >= text.data() && pointer <= text.data() + text.size();
}

/// What LLVM points at: the ranges that it gives, else the token there.
std::string_view markedText(const llvm::SMDiagnostic& diagnostic, std::string_view from) {
  std::size_t size = identifierAt(from).size();
  for (const auto& [begin, end] : diagnostic.getRanges())
    if (static_cast<int>(begin) <= diagnostic.getColumnNo() &&
        diagnostic.getColumnNo() < static_cast<int>(end))
      size = end - diagnostic.getColumnNo();
  const std::string_view statement = statementAt(from);
  if (size < statement.size() && statement[size] == '[')
    size = std::min(statement.find(']', size), statement.size() - 1) + 1;
  return size == 0 ? statement : statement.substr(0, size);
}

} // namespace

Session::Session(Channel& channel, const AssemblyOrder& order, std::string_view text)
    : order(order), sources(program, text),
      recorder(program, order.target,
               std::min<std::size_t>(std::count(text.begin(), text.end(), '\n'), order.limits.instructions)),
      channel_(channel), text_(text) {
  program.isListing = order.isListing;
}

const char* Session::statement() const {
  return textEnded_ || !parser_ ? nullptr : parser_->getStreamer().getStartTokLoc().getPointer();
}

Site Session::site() {
  if (lastSite_.first != statement())
    lastSite_ = {statement(), sources.statementSite(statement())};
  return lastSite_.second;
}

void Session::noteStatement() {
  const char* current = statement();
  if (current == noted_ || !current)
    return;
  noted_ = current;
  const Range outermost = sources.outermost(current);
  workerProgress() = progressOf(outermost);
  for (; skippedSoFar_ < order.skipped.size() && order.skipped[skippedSoFar_].end <= outermost.begin;
       ++skippedSoFar_)
    recorder.opaque({order.skipped[skippedSoFar_]});
}

void Session::noteExpansion(std::string_view text) {
  constexpr std::string_view MacroEnd = ".endmacro\n";
  noteStatement();
  const char* call = statement();
  if (!text.ends_with(MacroEnd)) {
    const char* closing = parser_->getTok().getLoc().getPointer();
    sources.enterRepetition(call, closing, text);
    const std::string_view written = sources.textFrom(call);
    expansionTexts_.enterRepetition(written.substr(0, written.find('\n', closing - call)),
                                    text.substr(0, text.rfind(".endr")));
  } else {
    std::string_view name = sources.textFrom(call);
    name = name.starts_with('"') ? name.substr(1, name.find('"', 1) - 1) : identifierAt(name);
    const llvm::MCAsmMacro* macro = parser_->getContext().lookupMacro(name);
    sources.enterMacro(call, macro ? macro->Body : "", text);
    expansionTexts_.enterMacro(call, text.substr(0, text.size() - MacroEnd.size()));
  }
  workerProgress() = progressOf(sources.outermost(text.data()));
}

std::optional<std::string_view> Session::include(const std::string& name) {
  noteStatement();
  if (sources.includeDepth(statement()) >= order.limits.includeDepth)
    passLimit(concat("includes are nested more than ", order.limits.includeDepth, " deep; does '", name,
                     "' include itself?"));
  channel_.send(AssemblyMessage::Include, name, program.spelling(site()).file);
  const auto included = channel_.receive<IncludedFile>();
  if (!included.refusal.empty())
    passLimit(concat("'", name, "' is not read: ", included.refusal));
  if (!included.file)
    return std::nullopt;
  const std::string& text = includedTexts_.emplace_back(channel_.receive<std::string>());
  sources.enterInclude(statement(), *included.file, text);
  return text;
}

void Session::noteBytes(std::uint64_t count, std::uint64_t size) {
  bytes_ = llvm::SaturatingMultiplyAdd(count, size, bytes_);
  if (bytes_ >> 20 >= order.limits.emittedMiB)
    passLimit(concat("the file emits more than the limit of ", order.limits.emittedMiB, " MiB"));
}

void Session::hashData(std::string_view bytes) {
  program.dataHash = llvm::stable_hash_combine(program.dataHash, llvm::xxh3_64bits(bytes));
}

void Session::noteInstructions() {
  if (recorder.instructionCount() > order.limits.instructions)
    passInstructionLimit();
}

void Session::passInstructionLimit() {
  passLimit(
      concat("the file expands to more than the limit of ", order.limits.instructions, " instructions"));
}

void Session::noteMisfit() {
  if (++misfits_ > order.mostMisfits.value_or(UINT64_MAX) && !textEnded_) {
    channel_.send(AssemblyMessage::GaveUp, program.statedTarget);
    _exit(0);
  }
}

void Session::noteEnd() {
  gaveUp_ = !reported_.empty();
  if (!gaveUp_)
    return;
  // On a GPU that gets further, more of the file assembles.
  const std::string_view rest = text_.substr(sources.outermost(statement()).begin);
  misfits_ += std::count(rest.begin(), rest.end(), '\n');
  noteMisfit();
}

void Session::passLimit(const std::string& message) {
  const std::optional<Range> outermost =
      statement() ? std::optional(sources.outermost(statement())) : std::nullopt;
  channel_.send(AssemblyMessage::LimitPassed, program.diagnose(site(), "limit", Severity::Error, message),
                outermost);
  _exit(0);
}

bool Session::followsFromEarlier(std::string_view message) {
  sawBadRepetition_ |= contains(message, "in '.rept' directive");
  if (message == "unmatched '.endr' directive")
    return sawBadRepetition_;
  return contains(message, "code object v2") && std::exchange(sawVersion2_, true);
}

void Session::report(const llvm::SMDiagnostic& diagnostic) {
  const char* pointer = diagnostic.getLoc().getPointer();
  const std::string_view from = sources.textFrom(pointer);
  std::string message = diagnostic.getMessage().str();
  Site where = sources.siteOf(markedText(diagnostic, from));
  if (diagnostic.getKind() == llvm::SourceMgr::DK_Note) {
    if (keepsNotes_ && message != "while in macro instantiation")
      program.diagnostics.back().related.push_back({program.spelling(where), message});
    return;
  }
  noteStatement();
  statements.noteDiagnostic();
  keepsNotes_ = false;
  if (gaveUp_ && message == "unmatched .ifs or .elses")
    return;
  if (message.starts_with("macros cannot be nested more than"))
    passLimit(message.substr(0, message.find('.')) + "; does this one call itself without end?");
  const bool isError = diagnostic.getKind() == llvm::SourceMgr::DK_Error;
  const bool inBlock = holds(block.text, statement());
  if (isError && inBlock && std::exchange(block.hasError, true))
    return;
  if (isError && inBlock && block.declaration)
    program.declarations[*block.declaration].isBroken = true;
  if (isError && !inBlock && statement())
    recorder.opaque(site());

  const bool isWrongOnEveryGpu =
      isOneOf(message,
              {"invalid instruction", "unknown directive", "invalid HSA metadata", "invalid PAL metadata"}) ||
      startsWithAny(message, {"invalid instruction, did you mean", "Could not find include file",
                              "expected absolute expression"});
  Cause cause = causeOf(*this, {std::move(message), where, from}, inBlock);
  Diagnostic found = program.diagnose(cause.site, "llvm", isError ? Severity::Error : Severity::Warning,
                                      std::move(cause.message));
  found.fixes = std::move(cause.fixes);
  if (!followsFromEarlier(found.message) && reported_.emplace(found.range, found.message).second) {
    program.diagnostics.push_back(std::move(found));
    keepsNotes_ = true;
  }
  if (isError && !isWrongOnEveryGpu)
    noteMisfit();
  if (reported_.size() <= order.limits.diagnostics &&
      ++reports_ / RepeatsPerDiagnostic <= order.limits.diagnostics)
    return;
  program.diagnostics.push_back(program.diagnose(where, "limit", Severity::Error,
                                                 concat("more than the limit of ", order.limits.diagnostics,
                                                        " diagnostics; the rest of the file is not read")));
  if (!textEnded_)
    endText();
  endObject();
}

bool Session::reportBadSizes() {
  const std::size_t before = program.diagnostics.size();
  for (const auto& [where, size] : sizes) {
    const auto* difference = llvm::dyn_cast<llvm::MCBinaryExpr>(size);
    const auto* end = difference ? llvm::dyn_cast<llvm::MCSymbolRefExpr>(difference->getLHS()) : nullptr;
    if (end && !end->getSymbol().isVariable() && end->getSymbol().isUndefined())
      program.diagnostics.push_back(
          program.diagnose(where, "llvm", Severity::Error,
                           concat("size expression must be absolute: '",
                                  std::string_view(end->getSymbol().getName()), "' is not defined")));
  }
  return program.diagnostics.size() > before;
}

void Session::endText() {
  for (; skippedSoFar_ < order.skipped.size(); ++skippedSoFar_)
    recorder.opaque({order.skipped[skippedSoFar_]});
  textEnded_ = true;
  expansionTexts_.finish();
  workerProgress() = 0;
  for (const auto& [declaration, setting, expression] : lateSettings)
    program.declarations[declaration].root.children[setting].number = recorder.evaluate(*expression);
  for (const llvm::MCExpr* expression : lateData)
    if (std::int64_t value = 0; expression->evaluateAsAbsolute(value))
      hashData(std::to_string(value));
  const bool cannotBeWritten = !parser_->getContext().hadError() && reported_.empty() && reportBadSizes();
  recorder.finish();
  program.sourceLines = lines.finish();
  channel_.send(AssemblyMessage::Parsed, program, misfits_ + recorder.undecodedWords());
  // Later diagnostics need only the contexts.
  program = {.contexts = std::move(program.contexts)};
  keepsNotes_ = false;
  if (cannotBeWritten || order.isExcerpt)
    endObject();
}

void Session::endObject() {
  if (!object.empty())
    channel_.send(AssemblyMessage::InlinedCalls, lines.finish(readDwarfLines(object)));
  channel_.send(AssemblyMessage::Finished, program.diagnostics);
  // Taking LLVM's state apart would only cost time.
  _exit(0);
}

} // namespace wavelens
