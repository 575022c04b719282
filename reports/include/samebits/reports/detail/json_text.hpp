#pragma once

// The JSON library's parser and writer, which take seconds to compile, and so are compiled once.

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace samebits::reports {

/// Throws nlohmann::json::exception.
nlohmann::json parse_json(std::string_view text);
/// Null if the text is not JSON.
nlohmann::json parse_json_or_null(std::string_view text);

/// Bytes that are not UTF-8 become U+FFFD. A negative `indent` gives one line.
std::string dump_json(const nlohmann::json& json);
std::string dump_json(const nlohmann::ordered_json& json, int indent = -1);

}  // namespace samebits::reports
