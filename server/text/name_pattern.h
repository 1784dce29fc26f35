// The patterns by which users pick functions.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wavelens {

/// `*` stands for any text and `?` for one character. The pattern has to match all of the symbol, or all of
/// one of its readable forms: "void ck::scale<float>(float*)", "ck::scale<float>", "ck::scale",
/// "scale<float>" or "scale".
bool matchesFunction(std::string_view pattern, std::string_view symbol);

/// Whether one of the patterns matches, or there is none.
bool isPicked(std::span<const std::string> patterns, std::string_view symbol);

} // namespace wavelens
