#pragma once

// A type states its JSON once, in an overload of `fields`, which serves to write it and to read it.

#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "json_field.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::reports {

/// The members of one JSON object, on their way out or in. A value is a count, a number, a text, a
/// list, a type with `fields`, or a wrapper with `encoded()` and `decode(JsonField)`.
class Archive {
 public:
  using Json = nlohmann::ordered_json;

  template <typename T>
  static Json encoded(const T& value) {
    if constexpr (requires { value.encoded(); }) {
      return value.encoded();
    } else if constexpr (std::is_constructible_v<Json, T>) {
      return value;
    } else if constexpr (requires { value.has_value(); }) {
      return value ? encoded(*value) : Json();
    } else if constexpr (requires { value.begin(); }) {
      Json items = Json::array();
      for (const auto& item : value) {
        items.push_back(encoded(item));
      }
      return items;
    } else {
      Json members = Json::object();
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): writing changes no member.
      fields(Archive(members), const_cast<T&>(value));
      return members;
    }
  }

  template <typename T>
  static void decode(const JsonField& json, T& value) {
    if constexpr (requires { value.decode(json); }) {
      value.decode(json);
    } else if constexpr (requires { json.read(value); }) {
      json.read(value);
    } else if constexpr (requires { value.has_value(); }) {
      decode(json, value.emplace());
    } else if constexpr (requires { value.begin(); }) {
      for (const JsonField& item : json.items()) {
        decode(item, value.emplace_back());
      }
    } else {
      fields(Archive(json), value);
    }
  }

  template <typename T>
  void required(const char* key, T&& value) const {
    if (out_ != nullptr) {
      (*out_)[key] = encoded(value);
    } else {
      decode(in_->at(key), value);
    }
  }

  /// Always written. If it is missing or null, the value stays as it is.
  template <typename T>
  void defaulted(const char* key, T& value) const {
    if (out_ != nullptr || in_->find(key)) {
      required(key, value);
    }
  }

  /// Left out if it is empty or 0.
  template <typename T>
  void optional(const char* key, T& value) const {
    if (out_ == nullptr || !is_empty(value)) {
      defaulted(key, value);
    }
  }

  /// Follows from other members, and so is never read.
  void derived(const char* key, Json value) const {
    if (out_ != nullptr) {
      (*out_)[key] = std::move(value);
    }
  }

  /// Whether there is a group of members: on writing if `is_wanted`, and on reading if `key` is.
  bool has(const char* key, bool is_wanted) const {
    return out_ != nullptr ? is_wanted : in_->json().contains(key);
  }

  /// For a group that is `value`'s members. Reading makes the value.
  template <typename T>
  bool has(const char* key, std::optional<T>& value) const {
    // Null is no word, though it may be a number that is not finite.
    if (in_ != nullptr &&
        (std::is_integral_v<T> ? in_->find(key).has_value() : in_->json().contains(key))) {
      value.emplace();
    }
    return value.has_value();
  }

  /// Refuses what has been read, unless it `holds`.
  void require(bool holds, std::string_view complaint, const char* key = nullptr) const {
    if (in_ != nullptr && !holds) {
      (key != nullptr ? in_->at(key) : *in_).refuse(complaint);
    }
  }

 private:
  explicit Archive(Json& out) : out_(&out) {}
  explicit Archive(const JsonField& in) : in_(&in) {}

  template <typename T>
  static bool is_empty(const T& value) {
    if constexpr (requires { value.empty(); }) {
      return value.empty();
    } else {
      return !value;
    }
  }

  Json* out_ = nullptr;
  const JsonField* in_ = nullptr;
};

/// JSON has null for all that is not finite, and each field has only one such value.
struct Extended {
  double& value;
  double not_finite = std::numeric_limits<double>::infinity();

  Archive::Json encoded() const { return value; }
  void decode(const JsonField& json) const { value = json.number(not_finite); }
};

/// A word as a text, since JavaScript and jq would round a number beyond 2^53.
struct Digits {
  std::uint64_t& value;
  int base = 10;

  Archive::Json encoded() const {
    return base == 16 ? fmt::format("{:016x}", value) : std::to_string(value);
  }
  void decode(const JsonField& json) const { value = json.digits(base); }
};

void fields(const Archive& json, Mismatch& x);
void fields(const Archive& json, Comparison& x);
void fields(const Archive& json, Pictures& x);
void fields(const Archive& json, CaseResult& x);
/// All but the version and the cases.
void fields(const Archive& json, Report& x);

/// Throws std::invalid_argument if the pictures of a report's `cases` would take too much memory.
void require_room_for_pictures(const JsonField& cases);

}  // namespace samebits::reports
