#include "features/figures_workgroup.h"

#include "features/lane_formula.h"
#include "text/markdown.h"
#include "text/strings.h"
#include "workgroup/words.h"

namespace wavelens {
namespace {

using namespace workgroup;

constexpr std::size_t LanesShown = 8;

std::string assumed(const Launch& launch) {
  return launch.isGuess ? concat(" This takes the workgroup to have ", describeSize(launch), " work-items.")
                        : "";
}

std::string ldsBytes(const Findings& findings, const LdsAccess& access) {
  if (access.firstBytes.empty())
    return access.isDecided
               ? "LDS: no lane touches it here.\n\n"
               : concat("LDS: the bytes are not known",
                        access.dependsOnInput ? ", since they depend on an argument or on memory" : "",
                        ".\n\n");
  std::string text = concat("LDS, the first time that it runs",
                            access.isDecided ? "" : "; not all of its addresses are known", '.',
                            assumed(findings.launch), "\n\n");
  for (const auto& [bytes, count, wave] : access.firstBytes) {
    text += concat("- wave ", wave, ": ",
                   std::cmp_less(count, bytes.end - bytes.begin) ? concat(count, " of ") : "", "**",
                   describe(bytes), "**\n");
  }
  return text + '\n';
}

std::string ordering(const Function& function, const Findings& findings, InstructionId id) {
  if (findings.waves == 1 && !findings.launch.isGuess)
    return "This barrier **orders nothing**: the workgroup is one wave.\n\n";
  const Program& program = function.program();
  if (const std::optional<Race> pair = orderedBy(function, id))
    return concat(
        "This barrier **orders ",
        markdown::text(program.describe(program.instructions[pair->earlier.instruction].site)), " before ",
        markdown::text(program.describe(program.instructions[pair->later.instruction].site)), "**: there ",
        markdown::text(witnessOf(program, *pair)), '.', assumed(findings.launch), "\n\n");
  const bool isSure = !findings.shortfall && std::ranges::all_of(findings.ldsAccesses, [](const auto& entry) {
    return entry.second.isDecided;
  });
  return isSure ? concat("This barrier **orders nothing in LDS**: on the paths that were followed, no bytes "
                         "pass between waves across it that another barrier does not order.",
                         assumed(findings.launch), "\n\n")
                : "What this barrier orders is not known, since not all accesses to LDS are decided.\n\n";
}

} // namespace

std::string laneFigures(const Function& function, InstructionId id, RegRange registers, bool after) {
  const LaneValues lanes = registers.count == 1 && !isScalar(registers.first)
                               ? laneValuesAt(function, id, registers.first, after)
                               : LaneValues{};
  const auto first = std::ranges::find_if(lanes.values, [](const auto& value) { return value.has_value(); });
  if (first == lanes.values.end() ||
      std::ranges::all_of(lanes.values, [&](const auto& value) { return !value || value == *first; }))
    return {};
  const std::string lead = concat(after ? "Becomes" : "Holds", " in each work-item, the first time",
                                  lanes.isRelative ? ", a value that they share plus" : "");
  if (const std::string formula = laneFormula(lanes.values); !formula.empty())
    return concat(lead, ": ", markdown::code(formula), ", where `id` is the flat work-item id.",
                  assumed(lanes.launch), "\n\n");
  std::vector<std::string> shown;
  for (auto value = first; value != lanes.values.end() && shown.size() < LanesShown; ++value)
    shown.push_back(*value ? concat(static_cast<std::int32_t>(**value)) : "?");
  return concat(lead, ": **", join(shown, ", "), ", …**, from work-item ", first - lanes.values.begin(), '.',
                assumed(lanes.launch), "\n\n");
}

std::string workgroupFigures(const Function& function, InstructionId id) {
  const Instruction& instruction = function.program().instructions[id];
  const OpcodeInfo& info = instruction.info();
  const std::span<const Operand> operands = function.program().operandsOf(instruction);
  const bool waitsForAll =
      info.is(Operation::Barrier) ||
      (info.is(Operation::AwaitBarrier) &&
       static_cast<std::int16_t>(function.program().immediate(operands[0]).value_or(0)) == -1);
  const Findings* findings = waitsForAll || info.memory.queue ? findingsOf(function) : nullptr;
  if (findings && waitsForAll)
    return ordering(function, *findings, id);
  return findings && findings->ldsAccesses.contains(id) ? ldsBytes(*findings, findings->ldsAccesses.at(id))
                                                        : "";
}

} // namespace wavelens
