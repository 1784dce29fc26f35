#include "reference/glossary.h"

namespace wavelens::reference {

std::vector<std::string_view> wordsOf(std::string_view text, char separator) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    words.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

std::string_view Glossary::meaningOf(std::string_view name) const {
  for (const auto& [names, meaning] : name.empty() ? terms_.first(0) : terms_)
    for (std::size_t at = names.find(name); at != std::string_view::npos; at = names.find(name, at + 1)) {
      const std::size_t end = at + name.size();
      if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' '))
        return meaning;
    }
  return {};
}

std::vector<Term> Glossary::terms() const {
  std::vector<Term> each;
  for (const Term& term : terms_)
    for (const std::string_view name : wordsOf(term.names))
      each.push_back({name, term.meaning});
  return each;
}

} // namespace wavelens::reference
