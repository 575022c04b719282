#pragma once

// What a foreign backend says that it can do. samebits/plugin.h gives each field's meaning.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/question.hpp"

namespace samebits::conformance {

struct Declaration {
  std::uint32_t flags = 0;
  std::vector<std::string> supports;
  std::string triton = "latest";
  std::vector<std::string> configurations{};
  /// As in a BackendDescription.
  std::string device{};
  std::map<std::string, std::string> versions{};
  /// The value of --device that finds the same device again.
  std::string device_flag{};
  /// As in BackendTraits.
  std::optional<Gpu> gpu{};
  /// The version of PyTorch that it is or follows, if it says.
  std::string torch{};
};

nlohmann::json json_of(const Declaration& declaration);
Declaration declaration_from(const nlohmann::json& json);

/// What comes before the distribution in a transform's name.
struct TransformKind {
  std::string_view name;
  DType word;
  std::size_t words;
};

inline constexpr std::array kTransformKinds =
    std::to_array<TransformKind>({{"transform32", DType::uint32, 1},
                                  {"transform2x32", DType::uint32, 2},
                                  {"transform64", DType::uint64, 1},
                                  {"transform2x64", DType::uint64, 2}});

/// Throws Unsupported if the question needs a SAMEBITS_PLUGIN_ flag that `flags` lacks.
void require_layout(std::uint32_t flags, const Question& question, std::span<const Output> outputs);

class Support {
 public:
  /// Throws std::invalid_argument for a word that means nothing, lest a slip skip cases in silence.
  explicit Support(const Declaration& declaration);

  /// Throws Unsupported, saying what is missing, unless the declaration covers the question.
  void require(const Question& question, std::span<const Output> outputs) const;
  /// Whether it can answer the question for a small packed output.
  bool covers(const Question& question, DType dtype) const;
  /// In any dtype and with any parameters.
  bool declares(std::string_view name) const;
  const std::vector<std::string>& configurations() const { return configurations_; }

 private:
  struct Line {
    std::string name;
    std::vector<DType> dtypes;
    /// The parameters that it does not heed, with the one value that each may then have.
    Parameters fixed;
  };

  static Line read_line(const std::string& text, std::string_view triton);

  std::uint32_t flags_;
  std::vector<std::string> configurations_;
  std::vector<Line> lines_;
};

}  // namespace samebits::conformance
