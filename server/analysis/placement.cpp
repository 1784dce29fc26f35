#include "analysis/placement.h"

#include "analysis/values.h"
#include "text/strings.h"

namespace wavelens {
namespace {

Placement place(const Function& function) {
  const ValueFacts& facts = valuesOf(function);
  Placement placement;
  if (const EntryRegister* git = entryStateOf(function).find(Input::GitPointer))
    placement.gitPointer = git->registers.first;
  for (const InputUse& load : facts.gitLoads)
    if (!placement.gitPointer && load.value.is(Value::Kind::Entry) &&
        std::ranges::count(facts.conventions.gitPointers, static_cast<Reg>(load.value.id)) > 0)
      placement.gitPointer = static_cast<Reg>(load.value.id);

  const auto buffered =
      std::ranges::find_if(facts.accesses, [](const ScratchAccess& a) { return !a.use.descriptor.empty(); });
  if (buffered != facts.accesses.end())
    placement.srsrc = buffered->use.descriptor.first;
  for (const CallOrReturn& call : facts.callsAndReturns)
    if (!placement.srsrc && call.ending != Block::Ending::Return && !call.descriptor.empty() &&
        call.damagedWords == 0)
      placement.srsrc = call.descriptor.first;

  placement.waveOffset = facts.conventions.waveOffset;
  for (const InputUse& use : facts.waveOffsetUses) {
    const auto arrival = static_cast<Reg>(use.value.id);
    if (!use.value.comesFrom(arrival) || facts.conventions.waveOffsetIsAbsent ||
        placement.waveOffset.value_or(arrival) != arrival)
      continue;
    placement.waveOffset = arrival;
    if (use.reg != arrival && use.value.isEntryOf(arrival) && !function.compiled)
      placement.notes.push_back(concat("wave offset copied from ", nameOf(arrival), " to ", nameOf(use.reg)));
    break;
  }
  if (const EntryRegister* likely = entryStateOf(function).find(Input::WaveOffset);
      likely && !placement.waveOffset)
    placement.waveOffset = likely->registers.first;
  if (function.compiled) {
    placement.srsrc = function.compiled->srsrc ? function.compiled->srsrc : placement.srsrc;
    placement.notes = function.compiled->placementNotes;
  }
  return placement;
}

} // namespace

const Placement& placementOf(const Function& function) {
  return function.results.get("placement", [&] { return place(function); });
}

} // namespace wavelens
