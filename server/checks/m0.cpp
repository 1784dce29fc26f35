// Instructions read M0 without naming it, and no launch sets it. A callee that changes it is the matter of
// calls.cpp.
#include "checks/checks.h"

#include "analysis/call_effects.h"
#include "analysis/reaching_writes.h"
#include "fixes/insertion.h"
#include "flow/path_finder.h"
#include "flow/solver.h"
#include "text/strings.h"

#include <map>

namespace wavelens {
namespace {

/// Each search for a path may walk the whole function.
constexpr std::size_t MostSearches = 16;

/// What M0 may hold.
struct Contents {
  bool mayBeUnset = false;
  bool mayBeSet = false;
  /// The most that it holds on any path where it is set; nothing if that is not known.
  std::uint32_t most = 0;

  bool join(const Contents& other) {
    const Contents before = *this;
    *this = {mayBeUnset || other.mayBeUnset, mayBeSet || other.mayBeSet, std::max(most, other.most)};
    return *this != before;
  }
  bool operator==(const Contents&) const = default;
};
constexpr Contents Anything{false, true, ~0U};

struct Need {
  BlockIndex block = 0;
  /// The instruction that reads M0, which for a call is in the callee.
  InstructionId reader = NoInstruction;
  Contents contents;
};

std::string_view purposeOf(M0Use use) {
  switch (use) {
  case M0Use::LdsLimit:
    return "the limit of its LDS addresses";
  case M0Use::LdsAddress:
    return "its LDS address";
  case M0Use::GdsRange:
    return "its part of GDS";
  case M0Use::RegisterIndex:
    return "the index of a register";
  default:
    return "an operand";
  }
}

/// The callee of the block's last instruction, if it calls a function of the file.
const Function* calleeOf(const Function& function, const Block& block) {
  if (block.ending != Block::Ending::Call)
    return nullptr;
  const auto& callees = std::ranges::lower_bound(valuesOf(function).callsAndReturns, block.end - 1, {},
                                                 &CallOrReturn::instruction)
                            ->callees;
  return callees.size() == 1 && callees[0].first != NoFunction
             ? &function.analysis->functions[callees[0].first]
             : nullptr;
}

Contents after(const Function& function, InstructionId id, Contents contents) {
  const Program& program = function.program();
  const Instruction& instruction = program.instructions[id];
  const OpcodeInfo& info = instruction.info();
  if (instruction.opcode == Opcode::Opaque || info.writes(Reg::M0))
    return Anything;
  if (!info.hasResult() || instruction.operandCount == 0 ||
      program.operandsOf(instruction)[0].registers().first != Reg::M0)
    return contents;
  // A step from an M0 that is unset leaves it so.
  if (info.is(Operation::Add) && (program.registers(instruction, Role::Src0).first == Reg::M0 ||
                                  program.registers(instruction, Role::Src1).first == Reg::M0))
    return {contents.mayBeUnset, contents.mayBeSet, ~0U};
  const std::optional<std::int64_t> constant = program.immediate(instruction, Role::Src0);
  return info.is(Operation::Move) && constant ? Contents{false, true, static_cast<std::uint32_t>(*constant)}
                                              : Anything;
}

std::map<InstructionId, Need> needsOf(const Function& function) {
  const FlowGraph& graph = graphOf(function);
  std::map<InstructionId, Need> needs;
  flow::solve<Contents>(graph, [&](BlockIndex index, Contents& contents) {
    const Block& block = graph.blocks[index];
    if (index == 0 || block.hasUnknownPredecessor)
      contents.join(index == 0 && function.isEntryPoint() ? Contents{true} : Anything);
    for (InstructionId id = block.first; id < block.end; ++id) {
      if ((contents.mayBeUnset || contents.most != ~0U) && m0UseAt(function, id) != M0Use::None)
        needs[id] = {index, id, contents};
      else if (!needs.empty())
        needs.erase(id);
      contents = after(function, id, contents);
    }
    const Function* callee = calleeOf(function, block);
    if (callee && contents.mayBeUnset && callEffectsOf(*callee).needsM0 != NoInstruction)
      needs[block.end - 1] = {index, callEffectsOf(*callee).needsM0, contents};
    const bool keepsM0 =
        callee && callEffectsOf(*callee).returns && !callEffectsOf(*callee).changed[indexOf(Reg::M0)];
    if (block.ending != Block::Ending::Successors && !keepsM0)
      contents = Anything;
  });
  return needs;
}

bool isUnsetOnSomePath(const Function& function, InstructionId id, const Need& need,
                       flow::PathFinder& paths) {
  using Verdict = flow::PathFinder::Verdict;
  const auto judge = [&](InstructionId earlier, unsigned&) {
    if (!after(function, earlier, {true}).mayBeUnset)
      return Verdict::Safe;
    return earlier == function.first ? Verdict::Origin : Verdict::Continue;
  };
  return paths.findOrigin({need.block, id, function.first, 0, /*needsActiveLanes=*/true}, judge).has_value();
}

/// Every lane of the access ends past a limit that is known.
bool isCutOff(const Function& function, InstructionId id, const Need& need) {
  const Instruction& instruction = function.program().instructions[id];
  const std::int64_t offset = function.program().immediate(instruction, Role::Offset).value_or(0);
  return need.reader == id && m0UseAt(function, id) == M0Use::LdsLimit && !need.contents.mayBeUnset &&
         need.contents.most <= offset;
}

void offerToLiftLimit(const Function& function, InstructionId id, Diagnostic& diagnostic) {
  const timing::FunctionBody body(function);
  const Insertions insertions(body);
  if (const std::optional<Location> place = insertions.placeBefore(id))
    diagnostic.fixes.push_back(
        {"Set M0 to -1", {insertions.insert(*place, {"s_mov_b32 m0, -1"})}, /*needsTrial=*/true});
}

} // namespace

void checkM0(const Checker& checker) {
  const Function& function = checker.function;
  // A callee takes M0 from its caller, and only the limit on LDS can be wrong in itself.
  if (!function.isEntryPoint() && function.gpu->isAtLeast(Generation::Gfx9))
    return;
  std::optional<flow::PathFinder> paths;
  std::size_t searches = 0;
  for (const auto& [id, need] : needsOf(function)) {
    if (isCutOff(function, id, need)) {
      checker.warn(checker.siteOf(id), concat("M0 is ", need.contents.most, ", which on ", function.gpu->name,
                                              " limits LDS addresses, so this access fails; set M0 to -1"));
      return;
    }
    if (!need.contents.mayBeUnset)
      continue;
    if (need.contents.mayBeSet && !paths)
      paths.emplace(checker.program, graphOf(function), function.waveSize, function.end - function.first);
    if (need.contents.mayBeSet &&
        (searches++ >= MostSearches || !isUnsetOnSomePath(function, id, need, *paths)))
      continue;
    const M0Use use = m0UseAt(function, need.reader);
    Diagnostic& found = checker.warn(
        checker.siteOf(id),
        concat(need.reader == id ? "this" : concat("in the callee, ", checker.mention(need.reader)),
               " takes ", purposeOf(use), " from M0, and ", need.contents.mayBeSet ? "on some path " : "",
               "nothing has set M0; set it ", use == M0Use::LdsLimit ? "to -1 " : "", "first"));
    if (need.reader != id)
      checker.relate(found, checker.siteOf(need.reader), "M0 is needed here");
    if (use == M0Use::LdsLimit && !function.compiled)
      offerToLiftLimit(function, id, found);
    return;
  }
}

} // namespace wavelens
