#include "backend/container/text_bundle.h"

#include "backend/container/bundles.h"
#include "text/file_system.h"

namespace wavelens::container {
namespace {

constexpr std::string_view Start = " __CLANG_OFFLOAD_BUNDLE____START__ ";
constexpr std::string_view End = " __CLANG_OFFLOAD_BUNDLE____END__ ";

} // namespace

std::optional<Language> languageOfTextBundle(std::string_view head) {
  head.remove_prefix(head.starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0);
  head.remove_prefix(std::min(head.find_first_not_of("\r\n"), head.size()));
  if (!startsWithAny(head, {"#", ";"}) || !head.substr(1).starts_with(Start))
    return std::nullopt;
  return head[0] == ';' ? Language::Ir : Language::Assembly;
}

void findInTextBundle(const Part& part, Finder& finder) {
  const std::string_view text = part.bytes;
  for (std::size_t start = text.find(Start); start != std::string_view::npos;) {
    const std::size_t id = start + Start.size();
    const std::size_t begin = std::min(text.find_first_of("\r\n", id), text.size());
    const std::size_t next = text.find(Start, begin);
    const std::size_t length = text.substr(begin, next - begin).find(End);
    if (const std::optional<std::string> gpu = gpuOfEntry(trimmed(text.substr(id, begin - id)))) {
      const bool isWhole = length != std::string_view::npos;
      // The sign of the closing comment is left out.
      Member member = part.memberAt({Step::Kind::Slice, begin, isWhole ? length - 1 : 0}, *gpu);
      member.error = isWhole ? "" : "the bundle is cut off or damaged: this entry has no end";
      finder.add(std::move(member));
    }
    start = next;
  }
}

} // namespace wavelens::container
