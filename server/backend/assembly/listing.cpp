#include "backend/assembly/listing.h"

#include "backend/assembly/statement_edges.h"
#include "text/strings.h"

#include <charconv>
#include <set>
#include <span>

namespace wavelens {
namespace {

/// A listing shows what it is well within this.
constexpr std::size_t Opening = 4096;

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

/// The hexadecimal digits that `text` starts with, taken off it.
std::string_view takeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789abcdefABCDEF"));
  text.remove_prefix(digits.size());
  return digits;
}

std::uint64_t valueOf(std::string_view digits) {
  std::uint64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return value;
}

/// The `copy` of `0000000000001600 <copy>:`, where the address may be missing.
std::optional<std::string_view> headingName(std::string_view line) {
  line = trimmed(line);
  takeDigits(line);
  line = trimmed(line);
  if (line.size() < 4 || !line.starts_with('<') || !line.ends_with(">:"))
    return std::nullopt;
  return line.substr(1, line.size() - 3);
}

bool isBanner(std::string_view line) {
  return line.starts_with("Disassembly of section ") || contains(line, ":\tfile format elf") ||
         contains(line, ": file format elf") || contains(line, "  file format elf");
}

/// What objdump prints among the code: a run of zeros, and a relocation.
bool isRemark(std::string_view line) {
  line = trimmed(line);
  return line == "..." ||
         (!takeDigits(line).empty() && line.starts_with(':') && contains(line, " R_AMDGPU_"));
}

/// A linker fills gaps with zeros, and objdump prints a short run of them as instructions.
bool isZeroWord(std::string_view line) {
  const std::optional<ListedEncoding> listed = listedEncoding(line);
  return listed && listed->bytes == std::string(4, '\0');
}

} // namespace

bool isListing(std::string_view text) {
  for (text = text.substr(0, Opening); !text.empty();) {
    const std::string_view line = takeLine(text);
    if (statementAt(line) == line.substr(0, line.find_last_not_of(" \t") + 1) &&
        (isBanner(line) || headingName(line)))
      return true;
  }
  return false;
}

void rewriteListing(std::string& text) {
  std::set<std::string> names;
  bool isAfterEnd = false;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = takeLine(rest);
    const std::span<char> writable(text.data() + (line.data() - text.data()), line.size());
    const std::optional<std::string_view> name = headingName(line);
    // Local symbols of a linked file may share a name.
    if (name && !contains(*name, "\"") && names.emplace(*name).second) {
      const std::size_t begin = name->data() - line.data();
      std::fill_n(writable.begin(), begin, ' ');
      writable[begin - 1] = writable[begin + name->size()] = '"';
      isAfterEnd = false;
    } else if (name || isBanner(line) || isRemark(line) || (isAfterEnd && isZeroWord(line))) {
      std::fill(writable.begin(), writable.end(), ' ');
    } else if (!trimmed(line).empty() && !trimmed(line).starts_with("s_nop")) {
      isAfterEnd = endsFlow(line);
    }
  }
}

bool endsFlow(std::string_view instruction) {
  return startsWithAny(trimmed(instruction),
                       {"s_endpgm", "s_setpc_b64", "s_set_pc_i64", "s_branch", "s_code_end"});
}

std::optional<ListedEncoding> listedEncoding(std::string_view text) {
  text.remove_prefix(statementAt(text).size());
  std::string_view comment = trimmed(takeLine(text));
  if (!comment.starts_with("// "))
    return std::nullopt;
  comment.remove_prefix(3);
  ListedEncoding listed{valueOf(takeDigits(comment))};
  if (!comment.starts_with(':'))
    return std::nullopt;
  for (comment.remove_prefix(1); comment.starts_with(' ');) {
    comment.remove_prefix(1);
    const std::string_view digits = takeDigits(comment);
    if (digits.size() != 8)
      break;
    for (unsigned shift = 0; shift < 32; shift += 8)
      listed.bytes += static_cast<char>(valueOf(digits) >> shift);
  }
  return listed.bytes.empty() ? std::nullopt : std::optional(listed);
}

} // namespace wavelens
