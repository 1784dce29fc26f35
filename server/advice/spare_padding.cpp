// Every instruction is a wait state, so any trim may bring on a hazard. All are tried at once, with each
// s_nop at nothing. Where the search for hazards then finds one, as much is put back as it lacks, until it
// finds none.
#include "advice/advice.h"

#include "analysis/block_index.h"
#include "flow/search.h"
#include "flow/structure.h"
#include "timing/hazard_rules.h"
#include "timing/hazards.h"

namespace wavelens::advice {
namespace {

/// From this round on, all that is near a hazard is put back whole.
constexpr unsigned CarefulRounds = 4, MostRounds = 7;
/// In instructions. Few hazards last longer.
constexpr unsigned Reach = 64;

unsigned waitStatesOf(const timing::FunctionBody& body, InstructionId id) {
  return body.lastImmediate(body[id]) % body.gpu.longestNop + 1;
}

/// Padding next to anything else may be for a rule that the tables lack.
bool standsBetweenPlainCode(const timing::FunctionBody& body, const Block& block, InstructionId id) {
  const auto isPlain = [&](InstructionId other) {
    const OpcodeInfo& info = body[other].info();
    return !info.is(Operation::SetHardwareRegister) && !info.is(Operation::GetHardwareRegister) &&
           info.memory.queue != Queue::Message && info.control != Control::End;
  };
  return !block.leavesFunction() && (id == block.first || isPlain(id - 1)) &&
         (id + 1 == block.end || isPlain(id + 1));
}

class Trimmer {
public:
  Trimmer(const Function& function, const std::vector<Trim>& trims) : body_(function) {
    for (const Trim& trim : trims)
      trims_.emplace(trim.instruction, trim);
    const flow::Loops loops(body_.graph);
    for (BlockIndex index = 0; index < body_.graph.blocks.size(); ++index) {
      const Block& block = body_.graph.blocks[index];
      for (InstructionId id = block.first; id < block.end && loops.loopOf(index) != NoBlock; ++id)
        if (body_[id].info().is(Operation::Nop) && body_[id].info().is(Trait::Sopp) &&
            !body_.program.isData(body_[id]) && standsBetweenPlainCode(body_, block, id))
          trims_.emplace(id, Trim{Trim::Kind::Padding, id});
    }
  }

  std::vector<Trim> run() {
    // What is near a hazard that is there already stays as it is.
    std::set<InstructionId> known;
    for (const timing::Hazard& hazard :
         trims_.empty() ? timing::HazardFindings{}.hazards : findHazards(body_).hazards) {
      known.insert(hazard.second);
      putBack(hazard.second, NoInstruction, std::nullopt);
    }
    for (unsigned round = 0; round < MostRounds && !trims_.empty(); ++round) {
      body_.waitStatesInstead.clear();
      for (const auto& [id, trim] : trims_)
        body_.waitStatesInstead[id] = trim.waitStates;
      timing::HazardFindings found = findHazards(body_);
      if (found.crowdedAt != NoInstruction || found.undecidedAt != NoInstruction)
        break;
      std::erase_if(found.hazards,
                    [&](const timing::Hazard& hazard) { return known.contains(hazard.second); });
      if (found.hazards.empty()) {
        std::vector<Trim> left;
        std::ranges::transform(trims_, std::back_inserter(left),
                               [](const auto& entry) { return entry.second; });
        return left;
      }
      for (const timing::Hazard& hazard : found.hazards)
        for (const timing::Violation& violation : hazard.violations) {
          const bool isExact =
              round < CarefulRounds && violation.rule->distance.unit == timing::Distance::Unit::WaitStates;
          putBack(hazard.second, violation.first, isExact ? std::optional(violation.padding) : std::nullopt);
        }
    }
    return {};
  }

private:
  /// Undoes trims between two instructions, on each path: for so many wait states, or else all of them.
  void putBack(InstructionId second, InstructionId first, std::optional<unsigned> lacking) {
    // The instructions passed, and the wait states that are still lacking.
    using State = std::pair<unsigned, unsigned>;
    // Waits and writes come back only if padding does not suffice.
    bool hasPadded = false;
    for (const bool takesAll : {false, true})
      if (!hasPadded || !lacking)
        flow::walkBack(body_.graph, blocksHolding(body_.function, second), second,
                       State{0, lacking.value_or(~0U)}, [&](InstructionId id, State& state, const Block&) {
                         auto& [passed, left] = state;
                         const auto found = trims_.find(id);
                         if (found != trims_.end() && found->second.kind == Trim::Kind::Padding) {
                           Trim& trim = found->second;
                           const unsigned added = std::min(left, waitStatesOf(body_, id) - trim.waitStates);
                           left -= lacking ? added : 0;
                           hasPadded = true;
                           trim.waitStates += added;
                           if (trim.waitStates == waitStatesOf(body_, id))
                             trims_.erase(found);
                         } else if (found != trims_.end() && takesAll) {
                           trims_.erase(found);
                         }
                         ++passed;
                         return id != first && left > 0 && passed < Reach;
                       });
  }

  timing::FunctionBody body_;
  std::map<InstructionId, Trim> trims_;
};

} // namespace

std::vector<Trim> withoutHazards(const Function& function, const std::vector<Trim>& trims) {
  return Trimmer(function, trims).run();
}

} // namespace wavelens::advice
