#include "backend/assembly/streamer.h"

#include "backend/assembly/listing.h"
#include "backend/assembly/operand_notes.h"
#include "backend/assembly/session.h"
#include "backend/assembly/statement_edges.h"
#include "target/gpu.h"
#include "text/strings.h"

#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCELFStreamer.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCSection.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/MC/TargetRegistry.h>

namespace wavelens {
namespace {

/// A longer fill in code is a gap, and not worth decoding.
constexpr std::uint64_t LongestDecodedFill = 4096;
constexpr std::size_t LongestInstruction = 20;

/// Counts the object's bytes, and keeps them only for the sake of its debug information.
class Sink : public llvm::raw_pwrite_stream {
public:
  explicit Sink(Session& session) : raw_pwrite_stream(/*Unbuffered=*/true), session_(session) {}

private:
  void write_impl(const char* data, std::size_t size) override {
    if (session_.lines.needsObject())
      session_.object.append(data, size);
    written_ += size;
    if (written_ >> 20 > session_.order.limits.emittedMiB)
      session_.noteBytes(written_);
  }
  void pwrite_impl(const char* data, std::size_t size, std::uint64_t offset) override {
    if (session_.lines.needsObject())
      session_.object.replace(offset, size, data, size);
  }
  std::uint64_t current_pos() const override { return written_; }

  Session& session_;
  std::uint64_t written_ = 0;
};

class RecordingEmitter : public llvm::MCCodeEmitter {
public:
  RecordingEmitter(Session& session, llvm::MCContext& context, llvm::MCCodeEmitter* real)
      : session_(session), real_(real), noter_(session.program, session.recorder, context, *real) {}

  void encodeInstruction(const llvm::MCInst& instruction, llvm::SmallVectorImpl<char>& bytes,
                         llvm::SmallVectorImpl<llvm::MCFixup>& fixups,
                         const llvm::MCSubtargetInfo& gpu) const override {
    const std::size_t before = bytes.size();
    if (const KnownStatements::Known* known = session_.statements.repeated())
      bytes.append(known->encoding);
    else
      real_->encodeInstruction(instruction, bytes, fixups, gpu);
    // After the last statement, this is the layout encoding a branch again.
    if (!session_.statement())
      return;
    const std::string_view encoding(bytes.data() + before, bytes.size() - before);
    session_.statements.end(instruction, encoding);
    const Site site = session_.site();
    const std::optional<ListedEncoding> listed =
        session_.order.isListing ? listedEncoding(session_.sources.textFrom(session_.statement()))
                                 : std::nullopt;
    if (listed)
      session_.recorder.moveTo(listed->address, site);
    // A literal that could have been inline makes the listed form longer, and says nothing about the GPU.
    const bool isLonger =
        listed && listed->bytes.size() > encoding.size() && listed->bytes.size() <= LongestInstruction;
    if (listed && !isLonger && fixups.empty() && listed->bytes != encoding)
      session_.noteMisfit();
    session_.recorder.instruction(instruction, isLonger ? listed->bytes : encoding, site);
    noter_.note(instruction, session_.sources.textFrom(session_.statement()), gpu);
    session_.noteInstructions();
  }

private:
  Session& session_;
  std::unique_ptr<llvm::MCCodeEmitter> real_;
  mutable OperandNoter noter_;
};

class RecordingStreamer : public llvm::MCELFStreamer {
public:
  RecordingStreamer(Session& session, llvm::MCContext& context, std::unique_ptr<llvm::MCAsmBackend> backend,
                    std::unique_ptr<llvm::MCObjectWriter> writer,
                    std::unique_ptr<llvm::MCCodeEmitter> emitter)
      : MCELFStreamer(context, std::move(backend), std::move(writer), std::move(emitter)), session_(session),
        recorder_(session.recorder) {}

  void changeSection(llvm::MCSection* section, std::uint32_t subsection) override {
    if (records()) {
      recorder_.switchSection(*section, subsection);
      session_.lines.switchSection(session_.site(), section->getName());
    }
    inConfig_ = records() && section->getName() == ".AMDGPU.config";
    configKey_.reset();
    if (inConfig_) {
      config_ = session_.program.declarations.size();
      session_.program.declarations.push_back(
          {Declaration::Kind::Config, session_.site(), NoSymbol, {Setting::Shape::Map}});
    }
    const Nested nested(*this);
    MCELFStreamer::changeSection(section, subsection);
  }

  void emitLabel(llvm::MCSymbol* symbol, llvm::SMLoc where) override {
    if (records()) {
      std::string_view name = session_.sources.textFrom(where.getPointer());
      name = name.starts_with('"') ? name.substr(1, name.find('"', 1) - 1) : identifierAt(name);
      recorder_.label(*symbol, where.isValid() ? session_.sources.siteOf(name) : session_.site());
      claimConfig(*symbol);
      if (session_.lines.isInUse() && isFunction(*symbol))
        session_.lines.endPlace(session_.site());
    }
    MCELFStreamer::emitLabel(symbol, where);
  }

  void emitAssignment(llvm::MCSymbol* symbol, const llvm::MCExpr* value) override {
    session_.statements.noteAssignment(symbol->getName());
    if (records()) {
      const std::string_view statement = statementAt(session_.sources.textFrom(session_.statement()));
      recorder_.assign(*symbol, *value, session_.sources.siteOf(statement), statement);
    }
    MCELFStreamer::emitAssignment(symbol, value);
  }

  bool emitSymbolAttribute(llvm::MCSymbol* symbol, llvm::MCSymbolAttr attribute) override {
    const bool isFunction = attribute == llvm::MCSA_ELF_TypeFunction;
    if (records()) {
      const SymbolId id = recorder_.symbolNamed(symbol->getName());
      Symbol& named = session_.program.symbols[id];
      named.isFunction |= isFunction;
      named.isGlobal |= attribute == llvm::MCSA_Global || attribute == llvm::MCSA_Weak;
      named.isDeclared = true;
    }
    return MCELFStreamer::emitSymbolAttribute(symbol, attribute);
  }

  void emitELFSize(llvm::MCSymbol* symbol, const llvm::MCExpr* value) override {
    if (records()) {
      session_.sizes.emplace_back(session_.site(), value);
      session_.lines.endPlace(session_.site());
    }
    MCELFStreamer::emitELFSize(symbol, value);
  }

  void emitDwarfFile0Directive(llvm::StringRef folder, llvm::StringRef name,
                               std::optional<llvm::MD5::MD5Result> checksum,
                               std::optional<llvm::StringRef> text, unsigned unit) override {
    session_.lines.file(0, folder, name, checksum ? checksum->digest().str() : "");
    MCELFStreamer::emitDwarfFile0Directive(folder, name, checksum, text, unit);
  }

  llvm::Expected<unsigned> tryEmitDwarfFileDirective(unsigned number, llvm::StringRef folder,
                                                     llvm::StringRef name,
                                                     std::optional<llvm::MD5::MD5Result> checksum,
                                                     std::optional<llvm::StringRef> text,
                                                     unsigned unit) override {
    session_.lines.file(number, folder, name, checksum ? checksum->digest().str() : "");
    return MCELFStreamer::tryEmitDwarfFileDirective(number, folder, name, checksum, text, unit);
  }

  void emitDwarfLocDirective(unsigned file, unsigned line, unsigned column, unsigned flags, unsigned isa,
                             unsigned discriminator, llvm::StringRef fileName,
                             llvm::StringRef comment) override {
    if (records())
      session_.lines.location(session_.site(), file, line, column,
                              session_.sources.textFrom(session_.statement()), recorder_.address());
    if (session_.lines.mayNeedObject())
      MCELFStreamer::emitDwarfLocDirective(file, line, column, flags, isa, discriminator, fileName, comment);
  }

  void emitBytes(llvm::StringRef bytes) override {
    if (records())
      noteData(bytes);
    const Nested nested(*this);
    MCELFStreamer::emitBytes(bytes);
  }

  void emitValueImpl(const llvm::MCExpr* value, unsigned size, llvm::SMLoc where) override {
    std::int64_t number = 0;
    if (records() && value->evaluateAsAbsolute(number))
      noteData({reinterpret_cast<const char*>(&number), size});
    else if (records())
      noteUnknownData(size, value);
    const Nested nested(*this);
    MCELFStreamer::emitValueImpl(value, size, where);
  }

  void emitFill(const llvm::MCExpr& bytes, std::uint64_t value, llvm::SMLoc where) override {
    noteFill(bytes, 1, static_cast<std::int64_t>(value));
    const Nested nested(*this);
    MCELFStreamer::emitFill(bytes, value, where);
  }

  void emitFill(const llvm::MCExpr& count, std::int64_t size, std::int64_t value,
                llvm::SMLoc where) override {
    noteFill(count, size, value);
    const Nested nested(*this);
    MCELFStreamer::emitFill(count, size, value, where);
  }

  void emitValueToAlignment(llvm::Align alignment, std::int64_t fill, std::uint8_t fillSize,
                            unsigned most) override {
    if (records())
      recorder_.align(alignment.value(), most, session_.site());
    MCELFStreamer::emitValueToAlignment(alignment, fill, fillSize, most);
  }

  void emitCodeAlignment(llvm::Align alignment, const llvm::MCSubtargetInfo* gpu, unsigned most) override {
    if (records())
      recorder_.align(alignment.value(), most, session_.site());
    const Nested nested(*this);
    MCELFStreamer::emitCodeAlignment(alignment, gpu, most);
  }

  void emitValueToOffset(const llvm::MCExpr* offset, unsigned char fill, llvm::SMLoc where) override {
    std::int64_t address = 0;
    if (records() && offset->evaluateAsAbsolute(address) && address > 0) {
      if (static_cast<std::uint64_t>(address) >> 20 >= session_.order.limits.emittedMiB)
        session_.noteBytes(address);
      recorder_.moveTo(address, session_.site());
    } else if (records()) {
      recorder_.opaque(session_.site());
    }
    MCELFStreamer::emitValueToOffset(offset, fill, where);
  }

private:
  /// LLVM builds some of these calls from others, which must not be recorded a second time.
  struct Nested {
    explicit Nested(RecordingStreamer& streamer) : depth(++streamer.depth_) {}
    ~Nested() { --depth; }
    unsigned& depth;
  };

  bool records() {
    if (depth_ > 0 || session_.textEnded())
      return false;
    session_.noteStatement();
    return true;
  }

  bool isFunction(const llvm::MCSymbol& symbol) {
    return !symbol.getName().empty() &&
           session_.program.symbols[recorder_.symbolNamed(symbol.getName())].isFunction;
  }

  /// A descriptor in front of the code is not code.
  bool inDescriptor() const { return session_.block.text.data() == session_.statement(); }

  void noteData(std::string_view bytes) {
    session_.noteBytes(bytes.size());
    if (inConfig_ && bytes.size() == 4)
      noteConfigWord(llvm::support::endian::read32le(bytes.data()), nullptr);
    if (!inConfig_ && !inDescriptor())
      session_.hashData(bytes);
    if (!recorder_.inCode() || inDescriptor())
      return recorder_.skip(bytes.size());
    recorder_.data(bytes, session_.site());
    session_.noteInstructions();
  }

  void noteUnknownData(std::uint64_t size, const llvm::MCExpr* value) {
    if (inConfig_ && size == 4)
      noteConfigWord(std::nullopt, value);
    if (value && !inConfig_ && !inDescriptor())
      session_.lateData.push_back(value);
    if (inDescriptor())
      recorder_.skip(size);
    else
      recorder_.opaque(session_.site(), size);
  }

  void noteFill(const llvm::MCExpr& repeats, std::int64_t size, std::int64_t value) {
    std::int64_t count = 0;
    if (!records() || size <= 0 || (repeats.evaluateAsAbsolute(count, getAssemblerPtr()) && count <= 0))
      return;
    session_.noteBytes(count, size);
    session_.hashData(concat(count, ' ', size, ' ', value));
    if (value == 0 || count == 0 || size > 8 || static_cast<std::uint64_t>(count * size) > LongestDecodedFill)
      return noteUnknownData(count * size, nullptr);
    for (std::int64_t i = 0; i < count; ++i)
      noteData({reinterpret_cast<const char*>(&value), static_cast<std::size_t>(size)});
  }

  /// The section holds pairs of a register and its value.
  void noteConfigWord(std::optional<std::int64_t> word, const llvm::MCExpr* expression) {
    const std::string_view statement = statementAt(session_.sources.textFrom(session_.statement()));
    const std::string_view operands = skipBlanks(statement.substr(identifierAt(statement).size()));
    std::string_view text = operands.substr(0, operands.find(','));
    if (text.size() < operands.size()) {
      listItem_ = listStatement_ == statement.data() ? listItem_ + 1 : 0;
      listStatement_ = statement.data();
      llvm::SmallVector<llvm::StringRef> items;
      llvm::StringRef(operands).split(items, ',', static_cast<int>(listItem_) + 1);
      text = listItem_ < items.size() && operands.find('(') == std::string_view::npos
                 ? std::string_view(items[listItem_].trim())
                 : operands;
    }
    const Site site = session_.sources.siteOf(text);
    if (!configKey_) {
      configKey_ = Setting{.key = std::to_string(word.value_or(0)), .keySite = site};
      return;
    }
    std::vector<Setting>& pairs = session_.program.declarations[*config_].root.children;
    if (expression)
      session_.lateSettings.emplace_back(*config_, pairs.size(), expression);
    pairs.push_back(
        {Setting::Shape::Scalar, configKey_->key, configKey_->keySite, std::string(text), site, word});
    configKey_.reset();
  }

  /// A config section is about the function that follows it.
  void claimConfig(const llvm::MCSymbol& symbol) {
    if (!config_ || inConfig_ || !recorder_.inCode() || symbol.getName().empty())
      return;
    const SymbolId id = recorder_.symbolNamed(symbol.getName());
    if (symbol.isTemporary() && !session_.program.symbols[id].isFunction)
      return;
    session_.program.declarations[*config_].function = id;
    config_.reset();
  }

  Session& session_;
  Recorder& recorder_;
  unsigned depth_ = 0;
  bool inConfig_ = false;
  /// An index into Program::declarations.
  std::optional<std::size_t> config_;
  std::optional<Setting> configKey_;
  const char* listStatement_ = nullptr;
  std::size_t listItem_ = 0;
};

} // namespace

std::unique_ptr<llvm::MCStreamer> makeRecordingStreamer(Session& session, llvm::MCContext& context) {
  // Only the registry can attach AMDGPU's target streamer, and it takes a plain function.
  static Session* current = nullptr;
  current = &session;
  llvm::Target target = amdgpuTarget();
  llvm::TargetRegistry::RegisterELFStreamer(
      target,
      [](const llvm::Triple&, llvm::MCContext& context, std::unique_ptr<llvm::MCAsmBackend>&& backend,
         std::unique_ptr<llvm::MCObjectWriter>&& writer,
         std::unique_ptr<llvm::MCCodeEmitter>&& emitter) -> llvm::MCStreamer* {
        return new RecordingStreamer(*current, context, std::move(backend), std::move(writer),
                                     std::move(emitter));
      });
  const llvm::MCSubtargetInfo& gpu = *context.getSubtargetInfo();
  std::unique_ptr<llvm::MCAsmBackend> backend(
      target.createMCAsmBackend(gpu, llvmRegisters(), *context.getTargetOptions()));
  static Sink sink(session);
  std::unique_ptr<llvm::MCObjectWriter> writer = backend->createObjectWriter(sink);
  auto emitter = std::make_unique<RecordingEmitter>(session, context,
                                                    target.createMCCodeEmitter(llvmInstructions(), context));
  return std::unique_ptr<llvm::MCStreamer>(target.createMCObjectStreamer(
      context.getTargetTriple(), context, std::move(backend), std::move(writer), std::move(emitter), gpu));
}

} // namespace wavelens
