#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "samebits/reports/detail/text.hpp"

namespace samebits::reports {

/// A JSON value that knows its place in the file, so that an error can name it.
class JsonField {
 public:
  explicit JsonField(const nlohmann::json& json, std::string place = {})
      : json_(&json), place_(std::move(place)) {}

  const nlohmann::json& json() const { return *json_; }

  [[noreturn]] void refuse(std::string_view complaint) const {
    throw std::invalid_argument(fmt::format("{} {}", printable(place_.substr(0, 200)), complaint));
  }

  /// Unset if the member is missing or null.
  std::optional<JsonField> find(const std::string& key) const {
    require(json_->is_object(), "an object");
    const auto member = json_->find(key);
    if (member == json_->end() || member->is_null()) {
      return std::nullopt;
    }
    return JsonField(*member, place_of(key));
  }

  JsonField at(const std::string& key) const {
    require(json_->is_object(), "an object");
    if (!json_->contains(key)) {
      JsonField(*json_, place_of(key)).refuse("is missing");
    }
    return JsonField(json_->at(key), place_of(key));
  }

  std::string text() const {
    require(json_->is_string(), "a string");
    return json_->get<std::string>();
  }

  template <typename Integer = std::uint64_t>
  Integer count() const {
    require(json_->is_number_unsigned() && std::in_range<Integer>(json_->get<std::uint64_t>()),
            "a count");
    return json_->get<Integer>();
  }

  /// A 64-bit word, written as a string.
  std::uint64_t digits(int base) const {
    const std::string written = text();
    const char* const end = written.data() + written.size();
    std::uint64_t value = 0;
    const std::from_chars_result read = std::from_chars(written.data(), end, value, base);
    require(read.ec == std::errc{} && read.ptr == end, base == 16 ? "hex digits" : "digits");
    return value;
  }

  double number(double not_finite = std::numeric_limits<double>::quiet_NaN()) const {
    require(json_->is_number() || json_->is_null(), "a number");
    return json_->is_null() ? not_finite : json_->get<double>();
  }

  /// A number that may not be null.
  double finite() const {
    require(json_->is_number(), "a number");
    return json_->get<double>();
  }

  /// The items of an array of two.
  std::pair<JsonField, JsonField> pair() const {
    require(json_->is_array() && json_->size() == 2, "a pair");
    return {JsonField(json_->front(), fmt::format("{}[0]", place_)),
            JsonField(json_->back(), fmt::format("{}[1]", place_))};
  }

  std::vector<JsonField> items() const {
    require(json_->is_array(), "an array");
    std::vector<JsonField> items;
    items.reserve(json_->size());
    for (const nlohmann::json& item : *json_) {
      items.emplace_back(item, fmt::format("{}[{}]", place_, items.size()));
    }
    return items;
  }

  void read(std::string& value) const { value = text(); }
  void read(double& value) const { value = number(); }
  template <std::integral Integer>
  void read(Integer& value) const {
    value = count<Integer>();
  }
  void read(bool& value) const {
    require(json_->is_boolean(), "true or false");
    value = json_->get<bool>();
  }
  void read(std::map<std::string, std::string>& texts) const {
    require(json_->is_object(), "an object");
    for (const auto& item : json_->items()) {
      texts[item.key()] = JsonField(item.value(), place_of(item.key())).text();
    }
  }

 private:
  std::string place_of(const std::string& key) const {
    return place_.empty() ? key : fmt::format("{}.{}", place_, key);
  }

  void require(bool holds, std::string_view what) const {
    if (!holds) {
      refuse(fmt::format("must be {}", what));
    }
  }

  const nlohmann::json* json_;
  std::string place_;
};

}  // namespace samebits::reports
