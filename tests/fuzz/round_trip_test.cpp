// Write, then read: random arrays through each format, and random reports through JSON.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <tuple>

#include "conformance/arrays/array_files.hpp"
#include "elements.hpp"
#include "samebits/conformance/detail/array_writer.hpp"
#include "samebits/reports/json.hpp"

namespace samebits {
namespace {

using namespace conformance;
using namespace reports;
using Random = std::mt19937_64;

/// Half are from the edges: zeros, subnormals, extremes, infinities, and NaNs with any payload.
std::uint64_t random_bits(DType part, Random& random) {
  const std::size_t width = 8 * size_of(part);
  const std::map<DType, int> fraction_widths{
      {DType::float16, 10}, {DType::bfloat16, 7}, {DType::float32, 23}, {DType::float64, 52}};
  const std::uint64_t sign = std::uint64_t{1} << (width - 1);
  const std::uint64_t unit = std::uint64_t{1} << (is_integer(part) ? 1 : fraction_widths.at(part));
  const std::uint64_t infinity = sign - unit;
  const std::array<std::uint64_t, 8> edges{
      0, 1, random() % unit, unit, infinity - 1, infinity, infinity | random() % unit, sign - 1};
  const std::uint64_t edge = edges.at(random() % edges.size());
  const std::uint64_t signed_edge = edge | (random() & sign);
  return random() % 2 == 0 ? signed_edge : random();
}

struct Array {
  DType dtype;
  Dims shape;
  std::string bytes;

  explicit Array(Random& random)
      : dtype(static_cast<DType>(random() % (static_cast<int>(DType::complex128) + 1))),
        shape(random() % 5) {
    std::ranges::generate(shape, [&] { return 1 + random() % 6; });
    for (std::int64_t i = 0; i < element_count(shape) * parts_of(dtype); ++i) {
      const std::uint64_t bits = random_bits(part_dtype(dtype), random);
      bytes.append(reinterpret_cast<const char*>(&bits), size_of(part_dtype(dtype)));
    }
  }

  const char* at(std::int64_t index) const { return bytes.data() + index * size_of(dtype); }

  /// In parts of any length.
  void write(const std::string& path, ArrayFormat format, Random& random) const {
    ArrayWriter writer(path, format, dtype, shape);
    for (std::int64_t left = element_count(shape); left > 0;) {
      const auto part = static_cast<std::int64_t>(1 + random() % left);
      writer.write({at(element_count(shape) - left), dtype, {part}});
      left -= part;
    }
    writer.commit();
  }
};

/// Every bit, except that a decimal keeps no more of a NaN than its sign.
void expect_same(const Array& array, const ArrayReader& reader, bool is_decimal) {
  ASSERT_EQ(reader.dtype(), array.dtype);
  ASSERT_EQ(reader.count(), element_count(array.shape));
  const ArrayChunk read = reader.read(0, reader.count());
  const ConstView written(array.at(0), array.dtype, array.shape);
  const std::size_t size = size_of(part_dtype(array.dtype));
  for (std::int64_t i = 0; i < reader.count() * parts_of(array.dtype); ++i) {
    const double before = part_at(written, i);
    const double after = part_at(read.view(), i);
    ASSERT_TRUE(is_decimal && std::isnan(before)
                    ? std::isnan(after) && std::signbit(before) == std::signbit(after)
                    : std::memcmp(&array.bytes[i * size], &read.bytes[i * size], size) == 0)
        << "part " << i << " was " << before << ", and is " << after;
  }
  for (std::int64_t i = 0; i < reader.count(); ++i) {
    ASSERT_TRUE(read.agrees(i, array.at(i))) << i;
  }
}

TEST(WriteThenRead, Arrays) {
  const ScratchFolder folder;
  int ambiguous = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Array array(random);
    for (const auto& [format, name] : {std::pair{ArrayFormat::raw, "a.bin"},
                                       {ArrayFormat::npy, "a.npy"},
                                       {ArrayFormat::csv, "a.csv"},
                                       {ArrayFormat::tsv, "a.tsv"},
                                       {ArrayFormat::txt, "rows.txt"},
                                       {ArrayFormat::text, "a.txt"},
                                       {ArrayFormat::hex, "hex.txt"}}) {
      array.write(folder / name, format, random);
      SCOPED_TRACE(fmt::format("seed {}, {} in {}", seed, name_of(array.dtype), name));
      try {
        const ArrayReader reader(folder / name, {.expected_dtype = array.dtype,
                                                 .expected_count = element_count(array.shape)});
        expect_same(array, reader, reader.decimal_places().has_value());
        EXPECT_TRUE(format != ArrayFormat::npy || reader.shape() == array.shape);
      } catch (const std::invalid_argument& refusal) {
        // A few words that have only decimal digits do not show their base.
        EXPECT_THAT(refusal.what(), testing::HasSubstr("may be hex or decimal"));
        EXPECT_LE(element_count(array.shape), 8);
        ++ambiguous;
      }
    }
  }
  EXPECT_LT(ambiguous, 30);
}

template <typename T, typename... Some>
concept OneOf = (std::is_same_v<T, Some> || ...);

/// A type that gains a member stops its binding compiling, so JSON cannot lose that unnoticed.
template <typename T>
auto members_of(auto& x) {
  if constexpr (OneOf<T, Element, reports::Fault, Shard, WaiverFile, Quantile, Landmark>) {
    auto& [a, b] = x;
    return std::tie(a, b);
  } else if constexpr (OneOf<T, AppliedWaiver, Part, BackendDescription, ErrorProfile, Pictures>) {
    auto& [a, b, c] = x;
    return std::tie(a, b, c);
  } else if constexpr (OneOf<T, Mismatch, SweepValues>) {
    auto& [a, b, c, d] = x;
    return std::tie(a, b, c, d);
  } else if constexpr (OneOf<T, SweepFigures, GpuInfo>) {
    auto& [a, b, c, d, e] = x;
    return std::tie(a, b, c, d, e);
  } else if constexpr (OneOf<T, Comparison, AuditFigures, KsFigures, SweepAccuracy, CaseResult,
                             ElementMap>) {
    auto& [a, b, c, d, e, f] = x;
    return std::tie(a, b, c, d, e, f);
  } else if constexpr (OneOf<T, Waiver, Settings>) {
    auto& [a, b, c, d, e, f, g] = x;
    return std::tie(a, b, c, d, e, f, g);
  } else if constexpr (OneOf<T, SampleShape>) {
    auto& [a, b, c, d, e, f, g, h] = x;
    return std::tie(a, b, c, d, e, f, g, h);
  } else if constexpr (OneOf<T, Report, Diagnosis>) {
    auto& [a, b, c, d, e, f, g, h, i] = x;
    return std::tie(a, b, c, d, e, f, g, h, i);
  } else if constexpr (OneOf<T, Environment>) {
    auto& [a, b, c, d, e, f, g, h, i, j] = x;
    return std::tie(a, b, c, d, e, f, g, h, i, j);
  } else {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = x;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m);
  }
}

/// Every value, exactly.
template <typename T>
std::string spelled(const T& x) {
  std::string text;
  if constexpr (std::is_arithmetic_v<T> || OneOf<T, std::string>) {
    text = fmt::format("{}", x);
  } else if constexpr (std::is_enum_v<T>) {
    text = std::to_string(static_cast<int>(x));
  } else if constexpr (requires { x.has_value(); }) {
    text = x ? spelled(*x) : "";
  } else if constexpr (requires { x.second; }) {
    text = spelled(x.first) + spelled(x.second);
  } else if constexpr (std::ranges::range<T>) {
    for (const auto& item : x) {
      text += spelled(item);
    }
  } else {
    std::apply([&](auto&... members) { ((text += spelled(members)), ...); }, members_of<T>(x));
  }
  return fmt::format("({})", text);
}

// What a run never gives, and so the format has no place for.

void settle(auto& /*x*/) {}
void settle(Status& x) { x = kStatuses.at(static_cast<std::size_t>(x) % kStatuses.size()); }
void settle(ErrorProfile::Axis& x) { x = static_cast<ErrorProfile::Axis>(static_cast<int>(x) % 3); }
void settle(SweepValues& x) { x.ideal = x.distance ? x.ideal : ""; }
void settle(Shard& x) { x = {std::min(x.index, x.count) | 1U, std::max(x.index, x.count) | 1U}; }

void settle(Comparison& x) {
  x.mismatches = std::min(x.mismatches, x.compared);
  x.within_bounds = std::min(x.within_bounds, x.mismatches);
  if (!x.ulp_histogram.empty()) {
    x.ulp_histogram.back() |= 1;
  }
}

void settle(ElementMap& x) {
  x.first >>= 1;
  x.begin = std::min(x.begin, x.first);
  x.end |= std::uint64_t{3} << 62;
  x.levels.resize(std::max<std::size_t>(x.levels.size(), 1));
  for (std::vector<std::uint64_t>& counts : x.levels) {
    counts.insert(counts.end(), counts.size() + 2, 7);  // Equal counts are packed.
  }
}

void settle(SampleShape& x) {
  x.count |= 1;
  x.band = std::max(std::abs(x.band), 1e-9);
  if (x.quantiles.empty()) {
    x.lowest = x.highest = "";
  }
}

void settle(ErrorProfile& x) {
  for (auto& [slot, ulps] : x.largest) {
    ulps = std::abs(ulps);
  }
}

void settle(CaseResult& x) {
  const Status status = x.outcome.status;
  x.command = status == Status::pass || status == Status::skipped ? "" : x.command;
  x.seconds = static_cast<double>(std::bit_cast<std::uint64_t>(x.seconds) % 1000000) / 1000;
  if (x.outcome.audit) {
    x.outcome.ks.reset();
  }
}

void settle(Report& x) {
  x.seconds = static_cast<double>(x.cases.size()) / 8;
  x.cases.resize(std::max<std::size_t>(x.cases.size(), 1));
}

std::string random_text(Random& random) {
  constexpr std::array kPieces = std::to_array<std::string_view>({"a",
                                                                  "7",
                                                                  " ",
                                                                  "\"",
                                                                  "\\",
                                                                  "\n",
                                                                  {"\0", 1},
                                                                  "\x7F",
                                                                  "[{",
                                                                  "}],",
                                                                  "é",
                                                                  "\u2028",
                                                                  "\U0001F3B2"});
  std::string text;
  while (random() % 4 != 0) {
    text += kPieces.at(random() % kPieces.size());
  }
  return text;
}

template <typename T>
T made(Random& random) {
  T x{};
  if constexpr (OneOf<T, std::string>) {
    x = random_text(random);
  } else if constexpr (OneOf<T, double>) {
    x = std::bit_cast<double>(random_bits(DType::float64, random));
    x = std::isfinite(x) && x != 0 ? x : static_cast<double>(random() % 100);
  } else if constexpr (std::is_integral_v<T>) {
    x = static_cast<T>(random_bits(DType::uint64, random) & std::numeric_limits<T>::max());
  } else if constexpr (std::is_enum_v<T>) {
    x = static_cast<T>(random() % 256);
  } else if constexpr (requires { x.has_value(); }) {
    x = random() % 3 != 0 ? T(made<typename T::value_type>(random)) : T();
  } else if constexpr (requires { typename T::mapped_type; }) {
    while (random() % 3 != 0) {
      const auto key = made<typename T::key_type>(random);
      x[key] = made<typename T::mapped_type>(random);
    }
  } else if constexpr (std::ranges::range<T>) {
    x.resize(random() % 4);
    std::ranges::generate(x, [&] { return made<typename T::value_type>(random); });
  } else {
    std::apply(
        [&]<typename... Members>(Members&... members) { ((members = made<Members>(random)), ...); },
        members_of<T>(x));
  }
  settle(x);
  return x;
}

TEST(WriteThenRead, Reports) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const auto report = made<Report>(random);
    ASSERT_EQ(spelled(report_from_json(json_text(report))), spelled(report)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace samebits
