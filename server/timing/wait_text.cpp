#include "timing/wait_text.h"

#include "text/strings.h"
#include "timing/llvm_facts.h"

#include <cctype>

namespace wavelens::timing {
namespace {

constexpr std::array WaitcntCounters{Counter::Load, Counter::Export, Counter::Ds};

std::string upperCase(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

std::string spellWaitcnt(const Code& code, const Counters& counters, const Wait& wait, bool asMir) {
  const auto field = [&](Counter counter) { return std::min(wait[counter], counters.largest(counter)); };
  if (asMir)
    return concat("S_WAITCNT ", encodeWaitcnt(code.gpu, {field(Counter::Load), field(Counter::Export),
                                                         field(Counter::Ds)}));
  std::string text = "s_waitcnt";
  for (const Counter counter : WaitcntCounters)
    if (wait.covers(counter))
      text += concat(' ', counters.nameOf(counter), '(', wait[counter], ')');
  return text;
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
std::optional<std::string> withCounts(std::string text, const Counters& counters, const Wait& old,
                                      const Wait& wanted) {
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

std::vector<std::string> spellWait(const Code& code, const Counters& counters, const Wait& wait, bool asMir) {
  if (code.gpu.major < 12)
    return {spellWaitcnt(code, counters, wait, asMir)};
  const Counter partner = wait.covers(Counter::Load) ? Counter::Load : Counter::Store;
  const bool isPair = wait.covers(partner) && wait.covers(Counter::Ds);
  std::vector<std::string> lines;
  for (const Counter counter : AllCounters) {
    if (!wait.covers(counter) || (isPair && counter == Counter::Ds))
      continue;
    std::string line = concat("s_wait_", counters.nameOf(counter));
    if (isPair && counter == partner) {
      const unsigned both = wait[counter] << 8 | wait[Counter::Ds];
      line += concat("_dscnt ", asMir ? concat(both) : hex(both));
    } else {
      line += concat(' ', wait[counter]);
    }
    lines.push_back(asMir ? upperCase(line) : line);
  }
  return lines;
}

std::optional<std::string> tightenedWait(const Code& code, const Counters& counters, InstructionId id,
                                         const Wait& needed, bool asMir) {
  const Instruction& instruction = code[id];
  const std::string& mnemonic = instruction.info().mnemonic;
  const std::string_view text = code.program.textAt(instruction.site);
  const bool isSpeltOut = lowerCase(text).starts_with(mnemonic);
  if (!isSpeltOut || (mnemonic != "s_waitcnt" && !mnemonic.starts_with("s_wait_")))
    return std::nullopt;
  const Wait old = *counters.waitOf(instruction);
  Wait wanted = old;
  wanted.tighten(needed);
  if (mnemonic == "s_waitcnt" && !asMir)
    if (std::optional<std::string> edited = withCounts(std::string(text), counters, old, wanted))
      return edited;
  const std::vector<std::string> lines = spellWait(code, counters, wanted, asMir);
  return lines.size() == 1 ? std::optional(lines[0]) : std::nullopt;
}

} // namespace wavelens::timing
