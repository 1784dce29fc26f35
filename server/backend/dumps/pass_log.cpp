#include "backend/dumps/pass_log.h"

#include "backend/assembly/statement_edges.h"
#include "backend/dumps/lines.h"
#include "text/strings.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace wavelens {
namespace {

using dumps::Lines;
using llvm::StringRef;

constexpr StringRef FunctionStart = "# Machine code for function ";
constexpr StringRef FunctionEnd = "# End machine code for function ";

bool isHeading(StringRef line) {
  line = line.ltrim("#; ");
  return line.starts_with("*** IR Dump ") || line.starts_with("*** MIR Dump ");
}

/// The name of a global as it stands after `@`, with its quotes if it has any.
StringRef globalAt(StringRef text) {
  return text.starts_with("\"") ? text.take_front(text.find('"', 1) + 1) : StringRef(identifierAt(text));
}

/// INLINEASM is printed with words where MIR has flags. Each of those tells of one operand here, since a
/// register of any size is one.
std::string inlineAssemblyOf(StringRef line) {
  const std::size_t close = line.find('"', line.find('"') + 1);
  llvm::SmallVector<StringRef> operands;
  line.substr(close).split(operands, ", ");
  std::string text = concat(line.substr(0, close), "\", 1");
  for (const StringRef operand : llvm::drop_begin(operands)) {
    const StringRef kind =
        operand.split(":[").second.take_until([](char c) { return contains(": ]", {&c, 1}); });
    const int flags = llvm::StringSwitch<int>(kind)
                          .Case("reguse", 9)
                          .Case("regdef", 10)
                          .Case("regdef-ec", 11)
                          .Case("clobber", 12)
                          .Default(13);
    if (!kind.empty())
      text += concat(", ", flags);
    else if (!operand.starts_with("!"))
      text += concat(", ", operand.split("(tied-def").first);
  }
  return text;
}

/// From lines such as "fi#0: size=48, align=16, at location [SP+8]". Nothing until each object has its place.
std::optional<std::int64_t> frameOf(StringRef body) {
  std::uint32_t end = 0, alignment = 1;
  const auto numberAfter = [](StringRef line, StringRef key) {
    std::uint32_t number = 0;
    return line.split(key).second.take_while(llvm::isDigit).getAsInteger(10, number) ? 0 : number;
  };
  for (Lines lines(body); !lines.atEnd() && !lines.peek().starts_with("bb.");) {
    const StringRef line = lines.take();
    if (!line.starts_with("fi#") || line.starts_with("fi#-") || !line.contains("size=") ||
        line.contains("id="))
      continue;
    if (!line.contains("at location"))
      return std::nullopt;
    end = std::max(end, numberAfter(line, "[SP+") + numberAfter(line, "size="));
    alignment = std::max(alignment, numberAfter(line, "align="));
  }
  return llvm::alignTo(std::uint64_t{end}, alignment);
}

/// Writes machine code as MIR, without all that points into the IR or the debug information.
class MirWriter {
public:
  void add(const Lines& lines, StringRef name, Range body, Translation& mir) {
    mir.text += "---\nname: '";
    mir.append(name, {lines.rangeOf(name)});
    mir.text += "'\nbody: |\n";
    defined_.insert(name);
    bool isInBlock = false;
    for (Lines rest(lines.slice(body)); !rest.atEnd();) {
      const StringRef line = rest.take();
      if (line.starts_with("bb.")) {
        isInBlock = true;
        mir.append(concat("  bb.", line.drop_front(3).take_while(llvm::isDigit), ":"), {lines.rangeOf(line)});
        mir.text += '\n';
      } else if (isInBlock) {
        addStatement(lines, line, mir);
      }
    }
    mir.text += "...\n";
  }

  /// All other globals are declared as functions, which is what a call needs and no other use minds.
  std::string module() const {
    std::string text = "--- |\n";
    for (const StringRef name : defined_)
      text += concat("  define void @\"", name, "\" () { unreachable }\n");
    for (const StringRef name : used_)
      if (!defined_.contains(name))
        text += concat("  declare void @\"", name, "\" ()\n");
    return text + "...\n";
  }

private:
  void addStatement(const Lines& lines, StringRef line, Translation& mir) {
    const bool isAssembly = line.starts_with("INLINEASM");
    const std::size_t afterString = isAssembly ? line.find('"', line.find('"') + 1) : 0;
    StringRef code = line;
    for (const StringRef remark :
         {";", " :: ", ", debug-location ", " debug-location ", ", debug-instr-number "})
      code = code.take_front(code.find(remark, afterString));
    if (code.empty() || afterString == StringRef::npos || startsWithAny(code, {"DBG_", "liveins:", "#"}) ||
        code.contains("CFI_INSTRUCTION"))
      return;
    std::string text = isAssembly ? inlineAssemblyOf(code) : code.str();
    if (const std::size_t mask = text.find("<regmask"); mask != std::string::npos && !isAssembly)
      text.replace(mask, text.find('>', mask) + 1 - mask, "csr_amdgpu");
    for (StringRef rest = code.substr(afterString); rest.contains('@');) {
      rest = rest.split('@').second;
      used_.insert(globalAt(rest).trim('"'));
    }
    mir.text += "    ";
    mir.append(text, {lines.rangeOf(code)});
    mir.text += line.ends_with("{") && !code.ends_with("{") ? " {\n" : "\n";
  }

  std::set<StringRef> defined_;
  std::set<StringRef> used_;
};

class Reader {
public:
  explicit Reader(std::string_view text) : lines_(text) {}

  std::optional<PassLog> read() {
    bool hasHeading = false;
    while (!lines_.atEnd()) {
      StringRef line = lines_.take();
      if (isHeading(line)) {
        hasHeading = true;
        pass_ = line.rsplit(" (").second.split(')').first;
        isInModule_ = false;
      } else if (line.consume_front(FunctionStart)) {
        readFunction(line);
      } else if (hasHeading) {
        readIr(line);
      }
    }
    if (!hasHeading)
      return std::nullopt;
    writeMachineCode();
    return std::move(log_);
  }

private:
  struct Printed {
    StringRef name;
    StringRef pass;
    Range body;
    bool isAllocated = false;
  };

  void readIr(StringRef line) {
    if (line.starts_with("; ModuleID = ")) {
      log_.module = lines_.rangeOf(line);
      isInModule_ = true;
    }
    // The tool's own output may follow the last dump.
    isInModule_ &= !startsWithAny(line, {".text", ".amdgcn_target", ".section", ".file"});
    if (isInModule_ && !line.empty())
      log_.module->end = lines_.rangeOf(line).end;
    if (line.consume_front("target triple = \""))
      log_.triple = line.split('"').first;
    else if (line.starts_with("attributes #") && line.contains("\"target-cpu\"=\""))
      log_.cpu = line.split("\"target-cpu\"=\"").second.split('"').first;
  }

  /// A dump that breaks off does not count.
  void readFunction(StringRef heading) {
    const auto [name, properties] = heading.rsplit(':');
    const Offset begin = lines_.rangeOf(heading).end;
    while (!lines_.atEnd() && !isHeading(lines_.peek()))
      if (const StringRef line = lines_.take(); line.starts_with(FunctionEnd)) {
        const Range body{begin, lines_.rangeOf(line).begin};
        last_[name] = {name, pass_, body, properties.contains("NoVRegs")};
        return;
      }
  }

  void writeMachineCode() {
    MirWriter writer;
    Translation functions;
    for (const auto& [name, printed] : last_) {
      const StringRef body = lines_.slice(printed.body);
      const std::optional<std::int64_t> frame = frameOf(body);
      if (!printed.isAllocated || !frame || name.find_first_of("'\"") != StringRef::npos) {
        log_.unfinished.push_back(lines_.rangeOf(printed.name));
        continue;
      }
      log_.frames[name.str()] = *frame;
      if (functions.text.empty())
        log_.lastPass = printed.pass;
      log_.isWave64 |=
          body.contains("SAVEEXEC_B64") ||
          (body.contains("V_CMP_") && body.contains("implicit-def $vcc,") && !body.contains("$vcc_lo"));
      writer.add(lines_, printed.name, printed.body, functions);
    }
    if (functions.text.empty())
      return;
    Translation& mir = log_.machineCode;
    mir.text = writer.module();
    const auto shift = static_cast<Offset>(mir.text.size());
    mir.text += functions.text;
    for (const Translation::Piece& piece : functions.pieces)
      mir.pieces.push_back({{piece.made.begin + shift, piece.made.end + shift}, piece.site});
  }

  Lines lines_;
  PassLog log_;
  StringRef pass_;
  bool isInModule_ = false;
  llvm::MapVector<StringRef, Printed> last_;
};

/// The log does not hold what the code generator knew beside the instructions, so descriptors and resource
/// symbols that are made from them now would be our invention.
void keepOnlyCode(Program& program, const PassLog& log) {
  program.compilation = nullptr;
  program.declarations.clear();
  program.isListing = true;
  for (Symbol& symbol : program.symbols) {
    StringRef function = symbol.name;
    const auto frame =
        function.consume_back(".private_seg_size") ? log.frames.find(function.str()) : log.frames.end();
    symbol.assignments.assign(frame == log.frames.end() ? 0 : 1, {symbol.site, std::nullopt});
    symbol.firstTerm = frame == log.frames.end() ? std::nullopt : std::optional(frame->second);
  }
  for (Diagnostic& diagnostic : program.diagnostics)
    if (diagnostic.code != "limit")
      diagnostic = {"incomplete", Severity::Warning, diagnostic.range,
                    concat("this dump could not be read back as MIR, so its function is not checked: ",
                           diagnostic.message)};
}

} // namespace

std::optional<PassLog> readPassLog(std::string_view text) {
  return StringRef(text).contains("IR Dump ") ? Reader(text).read() : std::nullopt;
}

Program compilePassLog(const Job& original, const PassLog& log) {
  const bool hasMachineCode = !log.machineCode.text.empty();
  std::string text = log.machineCode.text;
  if (!hasMachineCode)
    text = concat(std::string(log.module->begin, ' '), original.file->slice(*log.module), '\n');
  Job job = original;
  job.file = std::make_shared<const SourceFile>(original.file->path(), std::move(text));
  job.options.language = job.language = hasMachineCode ? Language::Mir : Language::Ir;
  if (hasMachineCode)
    job.options.llvmFlags = {"-start-after=" + log.lastPass};
  Program program = compile(job, nullptr);
  program.files[CheckedFile] = original.file;
  if (!hasMachineCode)
    return program;
  keepOnlyCode(program, log);
  mapBack(program, log.machineCode, {original.file});
  for (const Range name : log.unfinished)
    program.diagnostics.push_back(
        {"incomplete", Severity::Warning, name,
         "the log ends before this function's registers and frame are laid out, so it is not checked"});
  return program;
}

} // namespace wavelens
