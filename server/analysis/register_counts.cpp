#include "analysis/register_counts.h"

#include "analysis/call_graph.h"
#include "analysis/resource_symbols.h"
#include "analysis/values.h"
#include "target/resources.h"

#include <algorithm>

namespace wavelens {
namespace {

using enum RegisterFile;

void cover(HighestRegisters& highest, RegRange registers, InstructionId by) {
  const Reg last = registers.last();
  if (isScalar(last) && !isSgpr(last)) {
    highest.vcc |= registers.overlaps(Vcc);
    highest.flatScratch |= registers.overlaps({Reg::FlatScratchLo, 2});
    return;
  }
  HighestRegisters::Use& use = highest.uses[static_cast<std::size_t>(isSgpr(last)   ? Sgprs
                                                                     : isVgpr(last) ? Vgprs
                                                                                    : Agprs)];
  if (numberOf(last) >= use.count)
    use = {numberOf(last) + 1, by};
}

void cover(HighestRegisters& highest, const HighestRegisters& other) {
  for (std::size_t file = 0; file < highest.uses.size(); ++file)
    if (other.uses[file].count > highest.uses[file].count)
      highest.uses[file] = other.uses[file];
  highest.vcc |= other.vcc;
  highest.flatScratch |= other.flatScratch;
  highest.isLowerBound |= other.isLowerBound;
}

struct OwnRegisters {
  HighestRegisters written;
  HighestRegisters read;
  /// In code that no path reaches, which LLVM counts and which can do no harm.
  HighestRegisters writtenInDeadCode;
};

OwnRegisters ownRegisters(const Program& program, const Function& function) {
  OwnRegisters own;
  own.written.isLowerBound =
      !graphOf(function).isComplete || (function.compiled && !function.compiled->hasCode);
  const auto scan = [&](InstructionId id, HighestRegisters& written, HighestRegisters& read) {
    const Instruction& instruction = program.instructions[id];
    written.isLowerBound |= instruction.info().indexesRegisters;
    program.forEachAccess(instruction, function.waveSize, [&](const Access& access) {
      // Every flat instruction lists FLAT_SCRATCH, though only an access to scratch needs it.
      if (access.operand < 0 && access.registers.first == Reg::FlatScratchLo &&
          !instruction.info().is(Trait::FlatScratch))
        return;
      cover(access.usage.written || !(isSgpr(access.registers.first) || !isScalar(access.registers.first))
                ? written
                : read,
            access.registers, id);
    });
  };
  std::vector<bool> isReached(function.end - function.first);
  for (const Block& block : graphOf(function).blocks) {
    for (InstructionId id = block.first; id < block.end; ++id) {
      const bool isOwn = id >= function.first && id < function.end;
      if (!isOwn || !isReached[id - function.first])
        scan(id, own.written, own.read);
      if (isOwn)
        isReached[id - function.first] = true;
    }
  }
  HighestRegisters ignored;
  for (InstructionId id = function.first; id < function.end; ++id)
    if (!isReached[id - function.first] && !program.isData(program.instructions[id]))
      scan(id, own.writtenInDeadCode, ignored);
  return own;
}

/// Adds to each function's registers those of all that it reaches.
void addCallees(const Analysis& analysis, std::vector<HighestRegisters>& registers, bool followChainCalls) {
  for (const std::vector<FunctionId>& component : componentsOf(analysis, followChainCalls)) {
    HighestRegisters all;
    for (const FunctionId id : component) {
      cover(all, registers[id]);
      for (const Call& call : callsOf(analysis.functions[id])) {
        if (call.kind == CallKind::Chain && !followChainCalls)
          continue;
        if (call.callee == NoFunction)
          all.isLowerBound = true;
        else
          cover(all, registers[call.callee]);
      }
    }
    for (const FunctionId id : component)
      cover(registers[id], all);
  }
}

void setCounts(const Function& function, HighestRegisters written, const HighestRegisters& used,
               RegisterCounts& counts) {
  for (const EntryRegister& entry : entryStateOf(function).registers)
    if (function.isEntryPoint() && entry.isCertain)
      cover(written, entry.registers, NoInstruction);
  // Nothing lists what a stage preloads, but whatever it reads and does not write must be among that.
  if (function.isEntryPoint() && !entryStateOf(function).isComplete && !function.compiled)
    cover(written, counts.needed);
  counts.extraSgprs = extraSgprs(*function.gpu, written.vcc, written.flatScratch, function.gpu->mayUseXnack);
  counts.vgprs = written[Vgprs].count;
  counts.agprs = written[Agprs].count;
  counts.sgprs = written[Sgprs].count + counts.extraSgprs;
  counts.isLowerBound = written.isLowerBound;
  const auto ifDifferent = [&](RegisterFile file, std::string_view resource,
                               unsigned extra) -> std::optional<unsigned> {
    const unsigned theirs =
        statedResource(function, resource).value_or(std::max(used[file].count, written[file].count));
    return theirs == written[file].count ? std::nullopt : std::optional(theirs + extra);
  };
  counts.llvmVgprs = ifDifferent(Vgprs, "num_vgpr", 0);
  counts.llvmAgprs = ifDifferent(Agprs, "num_agpr", 0);
  counts.llvmSgprs = ifDifferent(Sgprs, "numbered_sgpr", counts.extraSgprs);
}

} // namespace

unsigned reservedSgprs(const Function& function) {
  const Declaration* descriptor = function.declared.descriptor;
  if (!descriptor || descriptor->kind != Declaration::Kind::Descriptor)
    return 0;
  const auto reserves = [&](std::string_view key, bool otherwise) {
    const Setting* setting = descriptor->root.find(key);
    return setting && setting->number ? *setting->number != 0 : otherwise;
  };
  const Gpu& gpu = *function.gpu;
  return extraSgprs(gpu, reserves(".amdhsa_reserve_vcc", true),
                    reserves(".amdhsa_reserve_flat_scratch", gpu.hasFlatInstructions),
                    reserves(".amdhsa_reserve_xnack_mask", gpu.mayUseXnack));
}

unsigned dynamicVgprBlock(const Function& function) {
  if (function.compiled)
    return function.compiled->dynamicVgprBlock;
  constexpr unsigned SmallerBlock = 16;
  const Setting* registers =
      function.declared.pipeline ? function.declared.pipeline->find(".compute_registers") : nullptr;
  const Setting* enabled = registers ? registers->find(".dynamic_vgpr_en") : nullptr;
  return enabled && enabled->number == 1 && function.stage == Stage::Cs ? SmallerBlock : 0;
}

static std::vector<RegisterCounts> countRegisters(const Analysis& analysis) {
  const std::vector<Function>& functions = analysis.functions;
  std::vector<RegisterCounts> counts(functions.size());
  std::vector<HighestRegisters> reached;
  std::vector<HighestRegisters> written;
  std::vector<HighestRegisters> used;
  for (const Function& function : functions) {
    const OwnRegisters own = ownRegisters(*analysis.program, function);
    reached.push_back(own.written);
    cover(written.emplace_back(own.written), own.writtenInDeadCode);
    cover(used.emplace_back(written.back()), own.read);
    if (function.isEntryPoint())
      counts[function.id].needed = own.read;
  }
  // Without dynamic VGPRs, a chain callee runs in the registers that its caller's wave was given.
  const bool chainsShare =
      std::ranges::none_of(functions, [](const Function& f) { return dynamicVgprBlock(f) != 0; });
  addCallees(analysis, reached, false);
  addCallees(analysis, written, chainsShare);
  addCallees(analysis, used, chainsShare);
  for (FunctionId id = 0; id < functions.size(); ++id) {
    HighestRegisters& needed = counts[id].needed;
    cover(reached[id], needed);
    needed = reached[id];
    if (!functions[id].compiled || functions[id].compiled->hasCode)
      setCounts(functions[id], written[id], used[id], counts[id]);
  }
  return counts;
}

const RegisterCounts& countsOf(const Function& function) {
  return function.analysis->results.get("register counts",
                                        [&] { return countRegisters(*function.analysis); })[function.id];
}

} // namespace wavelens
