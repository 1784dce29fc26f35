// Paths as they stand in URIs, for the protocol and for SARIF.
#pragma once

#include <cctype>
#include <string>
#include <string_view>

namespace wavelens {

/// Slashes stay as they are.
inline std::string percentEncoded(std::string_view path) {
  constexpr std::string_view Digits = "0123456789ABCDEF";
  constexpr std::string_view Unreserved = "-._~/";
  std::string encoded;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) || Unreserved.find(c) != std::string_view::npos)
      encoded += c;
    else
      encoded += {'%', Digits[byte >> 4], Digits[byte & 15]};
  }
  return encoded;
}

} // namespace wavelens
