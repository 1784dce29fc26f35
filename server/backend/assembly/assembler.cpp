// The worker that runs LLVM's assembler: it sets up the MC layer as llvm-mc does, with our hooks in it.
#include "backend/assembly/directives.h"
#include "backend/assembly/listing.h"
#include "backend/assembly/newer_syntax.h"
#include "backend/assembly/session.h"
#include "backend/assembly/statement_edges.h"
#include "backend/assembly/streamer.h"
#include "target/gpu.h"
#include "target/target_id.h"
#include "text/strings.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCParsedAsmOperand.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace wavelens {
namespace {

/// LLVM rejects a target id that is not its own, letter by letter. It is not asked where the user has chosen
/// the target, or where only the triple's spelling differs, as llc's own `amdgcn--amdpal` does.
bool isSettled(std::string_view targetId, const AssemblyOrder& order) {
  const TargetId id = parseTriple(targetId);
  const std::string triple = normalTriple(id.triple);
  const bool isRespelt = !lowerCase(targetId).starts_with(triple) &&
                         triple == normalTriple(order.target.triple) && id.cpu == order.target.cpu;
  return !id.triple.empty() && (order.isTargetChosen || isRespelt);
}

/// Stands between the generic parser and AMDGPU's, to see each statement start.
class ObservingParser : public llvm::MCTargetAsmParser {
public:
  ObservingParser(Session& session, llvm::MCTargetAsmParser& real, const llvm::MCTargetOptions& options)
      : MCTargetAsmParser(options, real.getSTI(), llvmInstructions()), session_(session), real_(real) {}

  void Initialize(llvm::MCAsmParser& parser) override {
    MCTargetAsmParser::Initialize(parser);
    real_.Initialize(parser);
  }
  void onBeginOfFile() override { real_.onBeginOfFile(); }
  void onEndOfFile() override {
    real_.onEndOfFile();
    session_.parser().printPendingErrors();
    newer_.finish();
    session_.endText();
  }
  bool parsePrimaryExpr(const llvm::MCExpr*& result, llvm::SMLoc& end) override {
    session_.noteStatement();
    const char* begin = getTok().getLoc().getPointer();
    const llvm::ParseStatus status = newer_.parseFunction(result, end);
    const bool hasFailed = status.isNoMatch() ? real_.parsePrimaryExpr(result, end) : status.isFailure();
    // A function such as max() does not say where it ends.
    const bool isKnownText = !hasFailed && !llvm::isa<llvm::MCTargetExpr>(result) && status.isNoMatch() &&
                             end.getPointer() > begin;
    session_.statements.noteTerm(isKnownText ? std::string_view(begin, end.getPointer()) : "",
                                 isKnownText && llvm::isa<llvm::MCConstantExpr>(result));
    return hasFailed;
  }
  llvm::ParseStatus parseDirective(llvm::AsmToken directive) override {
    session_.noteStatement();
    if (directive.getString() == ".loc")
      if (const std::optional<std::string_view> line =
              session_.lines.repeat(session_.site(), session_.sources.textFrom(session_.statement()),
                                    session_.recorder.address())) {
        passOver(*line);
        return llvm::ParseStatus::Success;
      }
    session_.statements.noteDirective(directive.getString());
    if (const llvm::ParseStatus status = newer_.parseDirective(directive.getString()); !status.isNoMatch())
      return status;
    previewDirective(session_, directive.getString());
    if (!isOneOf(directive.getString(), {".amdgcn_target", ".amd_amdgpu_isa"}) ||
        !getTok().is(llvm::AsmToken::String) || !isSettled(getTok().getStringContents(), session_.order))
      return real_.parseDirective(directive);
    Lex();
    return parseEOL();
  }
  bool parseInstruction(llvm::ParseInstructionInfo& info, llvm::StringRef name, llvm::SMLoc where,
                        llvm::OperandVector& operands) override {
    session_.noteStatement();
    const std::string_view statement = statementAt(session_.sources.textFrom(where.getPointer()));
    session_.statements.begin(statement);
    if (!session_.statements.repeated())
      return real_.parseInstruction(info, name, where, operands);
    passOver(statement);
    return false;
  }
  bool matchAndEmitInstruction(llvm::SMLoc where, unsigned& opcode, llvm::OperandVector& operands,
                               llvm::MCStreamer& out, std::uint64_t& error, bool isInline) override {
    if (const KnownStatements::Known* known = session_.statements.repeated()) {
      llvm::MCInst instruction = known->instruction;
      instruction.setLoc(where);
      out.emitInstruction(instruction, real_.getSTI());
      return false;
    }
    if (!real_.matchAndEmitInstruction(where, opcode, operands, out, error, isInline))
      return false;
    session_.rejectedRegisters.clear();
    for (const auto& operand : operands)
      if (operand->isReg())
        session_.rejectedRegisters.emplace_back(operand->getStartLoc().getPointer(),
                                                registersOf(operand->getReg()));
    return true;
  }
  bool parseRegister(llvm::MCRegister& reg, llvm::SMLoc& begin, llvm::SMLoc& end) override {
    return real_.parseRegister(reg, begin, end);
  }
  llvm::ParseStatus tryParseRegister(llvm::MCRegister& reg, llvm::SMLoc& begin, llvm::SMLoc& end) override {
    return real_.tryParseRegister(reg, begin, end);
  }
  void convertToMapAndConstraints(unsigned kind, const llvm::OperandVector& operands) override {
    real_.convertToMapAndConstraints(kind, operands);
  }

private:
  /// Moves from the statement's first operand to the start of the next statement.
  void passOver(std::string_view statement) {
    if (getTok().isNot(llvm::AsmToken::EndOfStatement)) {
      getLexer().setBuffer(session_.sources.bufferOf(statement.data()), statement.data() + statement.size());
      Lex();
    }
    Lex();
  }

  Session& session_;
  llvm::MCTargetAsmParser& real_;
  NewerSyntax newer_{session_};
};

class IncludedText : public llvm::vfs::File {
public:
  explicit IncludedText(std::string_view text) : text_(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return std::errc::not_supported; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t /*size*/,
                                                               bool /*terminated*/,
                                                               bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }
  std::error_code close() override { return {}; }

private:
  std::string_view text_;
};

/// The server reads every file, since it has the unsaved buffers.
class ServerFiles : public llvm::vfs::ProxyFileSystem {
public:
  explicit ServerFiles(Session& session)
      : ProxyFileSystem(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()), session_(session) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (const std::optional<std::string_view> text = session_.include(path.str()))
      return std::unique_ptr<llvm::vfs::File>(std::make_unique<IncludedText>(*text));
    return std::errc::no_such_file_or_directory;
  }

private:
  Session& session_;
};

void blankOut(std::string& text, Range range) {
  for (Offset at = range.begin; at < range.end; ++at)
    if (text[at] != '\n' && text[at] != '\r')
      text[at] = ' ';
}

void setCodeObjectVersion(unsigned version) {
  constexpr llvm::StringRef Name = "amdhsa-code-object-version";
  if (llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(Name); option && version != 0)
    option->addOccurrence(0, Name, std::to_string(version));
}

} // namespace

void runAssembler(Channel& channel) {
  const auto order = channel.receive<AssemblyOrder>();
  auto text = channel.receive<std::string>();
  if (order.isListing)
    rewriteListing(text);
  for (const Range skipped : order.skipped)
    blankOut(text, skipped);
  setCodeObjectVersion(order.codeObjectVersion);

  const llvm::Target& target = amdgpuTarget();
  const llvm::Triple triple(llvm::Triple::normalize(order.target.triple));
  const llvm::MCTargetOptions options;
  const std::unique_ptr<llvm::MCAsmInfo> syntax(target.createMCAsmInfo(llvmRegisters(), triple, options));
  syntax->setPreserveAsmComments(false);
  const std::unique_ptr<llvm::MCSubtargetInfo> gpu(
      target.createMCSubtargetInfo(triple, order.target.cpu, order.target.features));
  llvm::SourceMgr buffers;
  buffers.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  llvm::MCContext context(triple, syntax.get(), &llvmRegisters(), gpu.get(), &buffers, &options);
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(
      target.createMCObjectFileInfo(context, /*PIC=*/false));
  context.setObjectFileInfo(sections.get());

  Session session(channel, order, text);
  buffers.setVirtualFileSystem(llvm::makeIntrusiveRefCnt<ServerFiles>(session));
  buffers.setDiagHandler(
      [](const llvm::SMDiagnostic& said, void* to) { static_cast<Session*>(to)->report(said); }, &session);
  context.setDiagnosticHandler([&](const llvm::SMDiagnostic& said, auto&&...) { session.report(said); });
  observeExpansions([&](std::string_view expansion) { session.noteExpansion(expansion); });

  const std::unique_ptr<llvm::MCStreamer> streamer = makeRecordingStreamer(session, context);
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(buffers, context, *streamer, *syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> real(
      target.createMCAsmParser(*gpu, *parser, llvmInstructions(), options));
  ObservingParser observing(session, *real, options);
  parser->setTargetParser(observing);
  session.attach(*parser);
  for (const auto& [name, value] : order.defsyms)
    context.setSymbolValue(*streamer, name, value);
  parser->Run(/*NoInitialTextSection=*/false);
  session.endObject();
}

} // namespace wavelens
