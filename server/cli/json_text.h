// How the JSON and SARIF outputs turn values into text.
#pragma once

#include <nlohmann/json.hpp>

namespace wavelens::cli {

using Json = nlohmann::ordered_json;

/// Plain ASCII, so no character can act on a terminal. Bytes that are not UTF-8 become U+FFFD.
/// An indent of -1 gives one line.
inline std::string dump(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

} // namespace wavelens::cli
