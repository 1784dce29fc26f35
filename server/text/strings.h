// Building and comparing the strings of messages. The standard library of our oldest platform has no
// std::format.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavelens {

inline void appendPiece(std::string& text, std::string_view piece) { text += piece; }
inline void appendPiece(std::string& text, char piece) { text += piece; }
template <std::integral Number>
void appendPiece(std::string& text, Number piece) {
  text += std::to_string(piece);
}

/// Strings, characters and integers, one after another.
template <typename... Pieces>
std::string concat(const Pieces&... pieces) {
  std::string text;
  (appendPiece(text, pieces), ...);
  return text;
}

std::string join(const std::vector<std::string>& items, std::string_view separator);
/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items);
/// "1 byte", "2 bytes".
std::string counted(std::uint64_t count, std::string_view noun);
/// "0x1f".
std::string hex(std::uint64_t value);
std::string lowerCase(std::string_view text);
std::string_view trimmed(std::string_view text);
/// A whole string as an integer in the assembler's notation: decimal, 0x, 0b or octal, with a sign.
std::optional<std::int64_t> parseInteger(std::string_view text);

inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

inline bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view p) { return text.starts_with(p); });
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

} // namespace wavelens
