#include "backend/codegen/ir_verifier.h"

#include "backend/codegen/scanning.h"
#include "text/strings.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <set>

namespace wavelens::codegen {
namespace {

/// Each instruction gets a kind of metadata of its own, so that the verifier prints which one it means.
constexpr llvm::StringLiteral LabelPrefix = "wavelens.";

/// One message, and the lines in which the verifier printed what it is about.
struct Complaint {
  std::string message;
  std::vector<llvm::StringRef> subjects;
};

bool isSubject(llvm::StringRef line) {
  static const llvm::Regex Value(
      "^([ !#@$%<[{]|(i[0-9]+|ptr|half|bfloat|float|double|void|token|metadata) "
      "([-%@!0-9]|addrspace|null|undef|poison|true|false|zeroinit)|label %|target\\("
      "|; ModuleID)");
  return line.empty() || Value.match(line);
}

std::vector<Complaint> complaintsIn(std::string_view report) {
  std::vector<Complaint> complaints;
  for (const llvm::StringRef line : linesOf(report))
    if (complaints.empty() || !isSubject(line))
      complaints.push_back({line.trim().str()});
    else
      complaints.back().subjects.push_back(line);
  return complaints;
}

/// The first `@name` in a line.
std::string_view globalIn(std::string_view line) {
  const std::size_t at = line.find('@');
  return at == std::string_view::npos ? std::string_view() : line.substr(at, tokenAt(line, at).size());
}

class Reporter {
public:
  Reporter(std::string_view text, llvm::Module& module, const InstructionPlaces& places)
      : text_(text), module_(module), places_(places) {}

  /// What the verifier prints for a function, with a label on each instruction.
  std::string verifyLabelled(llvm::Function& function) {
    llvm::MDNode* empty = llvm::MDNode::get(module_.getContext(), {});
    labelled_.clear();
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      instruction.setMetadata(concat(LabelPrefix, labelled_.size()), empty);
      labelled_.push_back(&instruction);
    }
    std::string printed;
    llvm::raw_string_ostream stream(printed);
    llvm::verifyFunction(function, &stream);
    return printed;
  }

  /// `fallback` is for a complaint that names nothing with a place.
  Diagnostic diagnose(const Complaint& complaint, Range fallback) {
    std::vector<Range> named;
    std::string_view global = globalIn(complaint.message);
    for (const llvm::StringRef subject : complaint.subjects) {
      if (const std::optional<Range> place = instructionIn(subject))
        named.push_back(*place);
      if (global.empty())
        global = globalIn(subject);
    }
    const Range range = named.empty() ? placeOfGlobal(global).value_or(fallback) : named.back();
    Diagnostic diagnostic = llvmDiagnostic(range, withIntrinsicCause(complaint.message, global, module_));
    for (const Range other : named)
      if (other != range)
        diagnostic.related.push_back({{CheckedFile, other}, "the other instruction"});
    return diagnostic;
  }

private:
  std::optional<Range> instructionIn(llvm::StringRef line) const {
    llvm::StringRef number = line.rsplit(("!" + LabelPrefix).str()).second;
    std::size_t index = 0;
    if (number.consumeInteger(10, index) || index >= labelled_.size())
      return std::nullopt;
    const auto found = places_.find(labelled_[index]);
    return found == places_.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<Range> placeOfGlobal(std::string_view name) {
    const auto [known, isNew] = globals_.try_emplace(std::string(name));
    if (isNew && !name.empty())
      known->second = findGlobal(text_, name);
    return known->second;
  }

  std::string_view text_;
  llvm::Module& module_;
  const InstructionPlaces& places_;
  std::vector<const llvm::Instruction*> labelled_;
  std::map<std::string, std::optional<Range>> globals_;
};

/// Leaves a declaration that is sound, whatever was wrong with the function.
void hollowOut(llvm::Function& function) {
  function.deleteBody();
  function.setComdat(nullptr);
  function.setDSOLocal(true);
  if (llvm::verifyFunction(function))
    function.setAttributes({});
}

} // namespace

std::string withIntrinsicCause(std::string_view message, std::string_view intrinsic, llvm::Module& module) {
  const std::string words = lowerCase(message);
  if (!intrinsic.starts_with("@llvm.") ||
      !startsWithAny(words,
                     {"intrinsic has incorrect", "invalid intrinsic sig",
                      "intrinsic called with incompatible", "intrinsic name not mangled", "unknown intrinsic",
                      "intrinsic was not defined with variable", "callsite was not defined with variable"}))
    return std::string(message);
  const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(intrinsic.substr(1));
  if (id == llvm::Intrinsic::not_intrinsic)
    return concat("LLVM 22 has no intrinsic ", intrinsic, "; the file may be written for another version");
  std::string cause = concat(intrinsic, " has another signature in LLVM 22");
  if (!llvm::Intrinsic::isOverloaded(id))
    llvm::raw_string_ostream(cause) << ", " << *llvm::Intrinsic::getType(module.getContext(), id);
  return concat(cause, "; this may be an old signature of the intrinsic (", message, ")");
}

bool verifyIr(std::string_view text, llvm::Module& module, const InstructionPlaces& places, Input& input) {
  // llc only warns where debug information is broken, and goes on without it.
  bool debugInfoIsBroken = false;
  if (!llvm::verifyModule(module, nullptr, &debugInfoIsBroken))
    return true;

  Reporter reporter(text, module, places);
  std::set<Range> reported;
  const auto report = [&](const std::string& printed, Range fallback) {
    for (const Complaint& complaint : complaintsIn(printed))
      if (Diagnostic diagnostic = reporter.diagnose(complaint, fallback);
          reported.insert(diagnostic.range).second)
        input.diagnostics.push_back(std::move(diagnostic));
  };
  if (debugInfoIsBroken)
    llvm::StripDebugInfo(module);
  for (Definition& definition : input.definitions) {
    definition.isSound = !llvm::verifyFunction(*definition.function);
    if (!definition.isSound)
      report(reporter.verifyLabelled(*definition.function), definition.name);
  }
  for (const Definition& definition : input.definitions)
    if (!definition.isSound)
      hollowOut(*definition.function);
  for (llvm::Function& function : llvm::make_early_inc_range(module))
    if (function.isIntrinsic() && function.use_empty() && !input.diagnostics.empty())
      function.eraseFromParent();

  std::string printed;
  llvm::raw_string_ostream stream(printed);
  const bool isBroken = llvm::verifyModule(module, &stream);
  report(printed, {});
  return !isBroken;
}

} // namespace wavelens::codegen
