#include "backend/codegen/mir_verifier.h"

#include "backend/codegen/places.h"
#include "backend/codegen/scanning.h"
#include "text/strings.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

#include <map>

namespace wavelens::codegen {
namespace {

constexpr std::string_view OlderLlvm = "; the MIR may be written for another version of LLVM";
constexpr std::string_view OldMemoryOperands =
    " (old memory instructions have separate glc, slc and dlc operands, where LLVM 22 has one, cpol)";

/// One "Bad machine code", with what the lines after it name.
struct Complaint {
  std::string message;
  std::optional<Range> instruction;
  std::string block;
  std::vector<std::string> details;
};

std::vector<Complaint> complaintsIn(std::string_view report) {
  std::vector<Complaint> complaints;
  for (llvm::StringRef line : linesOf(report)) {
    if (line.consume_front("*** Bad machine code: ")) {
      complaints.push_back({line.rtrim("* .").str()});
      continue;
    }
    if (complaints.empty())
      continue;
    Complaint& complaint = complaints.back();
    const llvm::StringRef value = line.split(':').second.trim();
    if (const std::optional<Range> place = placeIn(line))
      complaint.instruction = place;
    else if (line.starts_with("- basic block:"))
      complaint.block = value.drop_front().split(' ').first;
    else if (line.starts_with("- operand") || line.contains("register:"))
      complaint.details.push_back(value.str());
    else if (!line.starts_with("- ") && !line.trim().empty())
      complaint.details.push_back(line.trim().rtrim('.').str());
  }
  return complaints;
}

/// The label of a block, which goes on after `bb.3` if the block has a name.
std::optional<Range> findBlock(std::string_view text, Range body, std::string_view label) {
  for (std::string_view line : linesOf(text.substr(body.begin, body.size()))) {
    line = trimmed(line);
    if (line.starts_with(label) && line.find_first_of(".: (", label.size()) == label.size())
      return tokenAt(text, rangeOf(text, line).begin);
  }
  return std::nullopt;
}

/// A wrong number of operands draws many complaints, none of which says so plainly.
std::optional<std::string> operandCountCause(const llvm::MachineInstr& instruction) {
  const llvm::MCInstrDesc& description = instruction.getDesc();
  const std::size_t written = llvm::count_if(instruction.operands(), [](const llvm::MachineOperand& operand) {
    return !operand.isReg() || !operand.isImplicit();
  });
  const unsigned expected = description.getNumOperands();
  if (written == expected || (description.isVariadic() && written > expected))
    return std::nullopt;
  const llvm::StringRef name =
      instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
  return concat(name, " has ", counted(expected, "operand"), " in LLVM 22, and ", written, " here", OlderLlvm,
                instruction.mayLoadOrStore() && written > expected ? OldMemoryOperands : "");
}

} // namespace

std::string withMirCause(std::string_view message, std::string_view token) {
  if (startsWithAny(token, {"%sgpr", "%vgpr", "%vcc", "%exec", "%scc", "%m0"}))
    return concat(message, "; physical registers start with '$', and only did with '%' before LLVM 7");
  if (message.starts_with("too many operands"))
    return concat(message, OlderLlvm, OldMemoryOperands);
  if (startsWithAny(message, {"missing implicit register operand", "unknown machine instruction name",
                              "unknown key", "use of undefined register class", "unknown register name",
                              "use of undefined target flag"}))
    return concat(message, OlderLlvm);
  return std::string(message);
}

std::vector<Diagnostic> verifyMir(std::string_view text, const MirDocument& document,
                                  const llvm::MachineFunction& function) {
  std::string report;
  llvm::raw_string_ostream stream(report);
  if (function.verify(nullptr, nullptr, nullptr, &stream, /*AbortOnError=*/false))
    return {};

  std::map<Range, std::string> causes;
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block.instrs())
      if (const std::optional<std::string> cause = operandCountCause(instruction))
        causes.emplace(placeOf(instruction.getDebugLoc()).value_or(Range{}), *cause);

  std::map<Range, std::string> messages;
  for (const Complaint& complaint : complaintsIn(report)) {
    std::optional<Range> place = complaint.instruction;
    if (!place && !complaint.block.empty())
      place = findBlock(text, document.body, complaint.block);
    if (const auto cause = causes.find(place.value_or(document.name)); cause != causes.end())
      messages.insert(*cause);
    const std::string details = join(complaint.details, "; ");
    messages.emplace(
        place.value_or(document.name),
        withoutTags(details.empty() ? complaint.message : concat(complaint.message, ": ", details)));
  }
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(messages.size());
  for (auto& [place, message] : messages)
    diagnostics.push_back(llvmDiagnostic(place, std::move(message)));
  return diagnostics;
}

} // namespace wavelens::codegen
