#include "fixes/wait_text.h"

#include "program/preprocessing.h"
#include "text/strings.h"

#include <llvm/ADT/StringRef.h>

namespace wavelens {
namespace {

constexpr std::array WaitcntCounters{Counter::Load, Counter::Export, Counter::Ds};

std::string spellWaitcnt(const timing::FunctionBody& body, const timing::Counters& counters,
                         const timing::Wait& wait, bool asMir) {
  const auto field = [&](Counter counter) { return std::min(wait[counter], counters.largest(counter)); };
  if (asMir)
    return concat("S_WAITCNT ", encodeWaitcnt(body.gpu, {field(Counter::Load), field(Counter::Export),
                                                         field(Counter::Ds)}));
  std::string text = "s_waitcnt";
  for (const Counter counter : WaitcntCounters)
    if (wait.covers(counter))
      text += concat(' ', counters.nameOf(counter), '(', wait[counter], ')');
  return text;
}

/// Empty if the wait has no count for s_wait_alu.
std::string spellDependencies(const timing::Wait& wait, bool asMir) {
  constexpr unsigned WaitsForNothing = 0xFFFF;
  unsigned operand = WaitsForNothing;
  std::string fields;
  for (const auto& [counter, field] :
       {std::pair(Counter::VaVdst, Dependency::VaVdst), {Counter::VmVsrc, Dependency::VmVsrc}}) {
    if (!wait.covers(counter))
      continue;
    operand &= encodeDependency(field, wait[counter]);
    fields += concat(" depctr_", splitNameOf(counter), '(', wait[counter], ')');
  }
  return fields.empty() ? "" : asMir ? concat("S_WAITCNT_DEPCTR ", operand) : "s_wait_alu" + fields;
}

/// An s_wait_alu counts only if it has no other fields, which new text would lose.
std::optional<timing::Wait> waitToTighten(const timing::FunctionBody& body, const timing::Counters& counters,
                                          InstructionId id) {
  const std::optional<timing::Wait> dependencies = counters.dependenciesOf(body[id]);
  if (!dependencies)
    return counters.waitOf(body[id]);
  const std::string_view text = body.program.textAt(body[id].site);
  return body.gpu.hasSplitCounters && lowerCase(text) == spellDependencies(*dependencies, false)
             ? dependencies
             : std::nullopt;
}

/// Where the parenthesis that opens at `open` is closed.
std::size_t closingOf(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < text.size(); ++i) {
    depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
    if (depth == 0)
      return i;
  }
  return std::string_view::npos;
}

/// Changes only the counts that must change, so that the author's expressions for the others stay.
std::optional<std::string> withCounts(std::string text, const timing::Counters& counters,
                                      const timing::Wait& old, const timing::Wait& wanted) {
  const auto isNamed = [&](Counter counter) { return contains(text, concat(counters.nameOf(counter), '(')); };
  if (contains(text, "_sat") || contains(text, "cnt (") || std::ranges::none_of(WaitcntCounters, isNamed))
    return std::nullopt;
  for (const Counter counter : WaitcntCounters) {
    if (wanted[counter] == old[counter])
      continue;
    const std::string name = concat(counters.nameOf(counter), '(');
    const std::size_t at = text.find(name);
    if (at == std::string::npos) {
      text += concat(' ', name, wanted[counter], ')');
      continue;
    }
    const std::size_t open = at + name.size() - 1, close = closingOf(text, open);
    if (close == std::string::npos)
      return std::nullopt;
    text.replace(open + 1, close - open - 1, concat(wanted[counter]));
  }
  return text;
}

} // namespace

std::vector<std::string> spellWait(const timing::FunctionBody& body, const timing::Counters& counters,
                                   const timing::Wait& wait, bool asMir) {
  std::vector<std::string> lines;
  if (!body.gpu.hasSplitCounters) {
    const bool waitsForStores = body.gpu.hasStoreCounter && wait.covers(Counter::Store);
    if (!waitsForStores || std::ranges::any_of(WaitcntCounters, [&](Counter c) { return wait.covers(c); }))
      lines.push_back(spellWaitcnt(body, counters, wait, asMir));
    if (waitsForStores)
      lines.push_back(concat(asMir ? "S_WAITCNT_VSCNT undef $sgpr_null, " : "s_waitcnt_vscnt null, ",
                             wait[Counter::Store]));
    return lines;
  }
  const Counter partner = wait.covers(Counter::Load) ? Counter::Load : Counter::Store;
  const bool isPair = wait.covers(partner) && wait.covers(Counter::Ds);
  for (const Counter counter : AllCounters) {
    if (!wait.covers(counter) || counter == Counter::VaVdst || counter == Counter::VmVsrc ||
        (isPair && counter == Counter::Ds))
      continue;
    std::string line = concat("s_wait_", counters.nameOf(counter));
    if (isPair && counter == partner) {
      const unsigned both = wait[counter] << 8 | wait[Counter::Ds];
      line += concat("_dscnt ", asMir ? concat(both) : hex(both));
    } else {
      line += concat(' ', wait[counter]);
    }
    lines.push_back(asMir ? llvm::StringRef(line).upper() : line);
  }
  if (std::string dependencies = spellDependencies(wait, asMir); !dependencies.empty())
    lines.push_back(std::move(dependencies));
  return lines;
}

std::optional<std::string> tightenedWait(const timing::FunctionBody& body, const timing::Counters& counters,
                                         InstructionId id, const timing::Wait& needed, bool asMir) {
  const Instruction& instruction = body[id];
  const OpcodeInfo& info = instruction.info();
  const std::string_view text = body.program.textAt(instruction.site);
  const bool isSpeltOut = lowerCase(text).starts_with(info.mnemonic);
  if (!isSpeltOut || !info.isWait() || !info.is(Trait::Sopp))
    return std::nullopt;
  const timing::Wait old = *waitToTighten(body, counters, id);
  timing::Wait wanted = old;
  wanted.tighten(needed);
  if (info.wait.form == WaitInfo::Form::Waitcnt && !asMir && !needed.covers(Counter::Store))
    if (std::optional<std::string> edited = withCounts(std::string(text), counters, old, wanted))
      return edited;
  const std::vector<std::string> lines = spellWait(body, counters, wanted, asMir);
  return lines.size() == 1 ? std::optional(lines[0]) : std::nullopt;
}

std::optional<Fix> tighteningBefore(const timing::FunctionBody& body, const timing::Counters& counters,
                                    InstructionId use, InstructionId straightFrom,
                                    const timing::Wait& needed) {
  using namespace timing;
  constexpr InstructionId FarthestWait = 64;
  // Nearly every instruction counts for one of the counters that depend on the mode.
  const bool countsAll =
      std::ranges::any_of(AllCounters, [&](Counter c) { return dependsOnMode(c) && needed.covers(c); });
  const InstructionId farthest = use - std::min(use - straightFrom, countsAll ? 1 : FarthestWait);
  for (InstructionId id = use; id-- > farthest;) {
    const auto isNeeded = [&](QueueEntry t) { return needed.covers(counters.counterOf(t.queue)); };
    if (std::ranges::any_of(counters.entriesOf(body[id]), isNeeded))
      break;
    const std::optional<Wait> wait = waitToTighten(body, counters, id);
    const auto coversIfNeeded = [&](Counter c) { return !needed.covers(c) || wait->covers(c); };
    if (!wait || (id + 1 != use && !std::ranges::all_of(AllCounters, coversIfNeeded)))
      continue;
    // In a macro or a repetition the count may be an argument, which other expansions need as it is.
    if (body[id].site.context != TopLevel || body.program.isListing ||
        wouldDamageMacro(body.program, body.program.spelling(body[id].site)))
      break;
    if (std::optional<std::string> text =
            tightenedWait(body, counters, id, needed, body.program.compilation != nullptr))
      return Fix{concat("Change the wait to ", *text), {{body.program.spelling(body[id].site), *text}}};
  }
  return std::nullopt;
}

} // namespace wavelens
