#include "live/driver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "elements.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance::live {
namespace {

/// A tile of 4 x 8192 float64 values.
constexpr std::size_t kWideGuardBytes = std::size_t{1} << 18;

std::string described(const Call& call) {
  std::string text = fmt::format("{}[{}]", name_of(call.dtype), fmt::join(call.shape, "x"));
  if (!call.strides.empty()) {
    text += fmt::format(" with strides {}", fmt::join(call.strides, ","));
  }
  if (call.state) {
    text += fmt::format(" at seed {}, offset {}", call.state->seed, call.state->offset);
  }
  if (!call.configuration.empty()) {
    text += fmt::format(" under '{}'", call.configuration);
  }
  return text;
}

}  // namespace

Drawn Driver::draw(const Call& call, Prefill prefill) {
  Output out(call.dtype, call.shape,
             call.strides.empty() ? row_major_strides(call.shape) : call.strides, 0,
             wide_guards_ ? kWideGuardBytes : Output::kGuardBytes);
  if (prefill == Prefill::other) {
    std::ranges::fill(out.storage(), kOtherPrefill);
  }
  Generator generator(0);
  generator.set_state(*call.state);
  try {
    sampler_(out, generator, call.configuration);
  } catch (const std::invalid_argument& refusal) {
    throw Unsupported(refusal.what());
  }
  const ConstView elements = out.packed();
  const std::span<const std::byte> bytes = bytes_of(elements);
  Drawn drawn{widened(elements), {bytes.begin(), bytes.end()}, *call.state, generator.state()};
  if (const long double origin = hypothesis_.origin(); origin != 0) {
    for (std::size_t i = 0; i < drawn.values.size(); ++i) {
      drawn.values[i] = static_cast<double>(exact_part(elements, i, drawn.values[i]) - origin);
    }
  }
  if (prefill == Prefill::poison) {
    drawn.stray_bytes = out.stray_bytes();
    drawn.out_of_range = objection_to(drawn, elements);
  }
  if (drawn.stray_bytes > 0 && !strayed_) {
    strayed_ = call;
  }
  if (drawn.out_of_range && !left_range_) {
    left_range_ = call;
  }
  return drawn;
}

std::optional<Objection> Driver::objection_to(const Drawn& drawn, const ConstView& elements) const {
  // The range is an interval, so only a value beyond those that have passed needs a look.
  const bool is_discrete = stats::is_discrete(hypothesis_.law().distribution);
  double least = NAN;
  double greatest = NAN;
  for (std::size_t i = 0; i < drawn.values.size(); ++i) {
    const double near = drawn.values[i];
    const bool is_whole = !is_discrete || near == std::floor(near);
    if ((near >= least && near <= greatest && is_whole) ||
        is_filled_with(drawn, i, Output::kPoison)) {
      continue;
    }
    const long double value =
        exact_part(elements, i, near + static_cast<double>(hypothesis_.origin()));
    if (const std::optional<Stray> stray = hypothesis_.objection_to(value);
        stray && !(accepts_outliers_ && stray == Stray::outlier)) {
      const auto element = static_cast<std::int64_t>(i) / parts_of(elements.dtype());
      return Objection{element,
                       fmt::format("element {}, {}, is {}", element,
                                   element_at(elements, element).decimal, describe(*stray))};
    }
    least = std::fmin(least, near);
    greatest = std::fmax(greatest, near);
  }
  return std::nullopt;
}

std::vector<Drawn> Driver::draw(const Script& calls) {
  std::vector<Drawn> drawn;
  for (Call call : calls) {
    if (!call.state) {
      call.state = drawn.back().to;
    } else if (call.state->offset > largest_offset_) {
      throw Unsupported(fmt::format("its largest offset is {}", largest_offset_));
    }
    drawn.push_back(draw(call));
  }
  return drawn;
}

bool is_filled_with(const Drawn& drawn, std::size_t index, std::byte byte) {
  const std::size_t size = drawn.bytes.size() / drawn.values.size();
  return std::ranges::all_of(std::span(drawn.bytes).subspan(index * size, size),
                             [byte](std::byte held) { return held == byte; });
}

std::string described(const Script& calls) {
  constexpr std::size_t kListed = 3;
  std::string text = described(calls.front());
  for (std::size_t i = 1; i < std::min(calls.size(), kListed); ++i) {
    text += fmt::format(", then {}", described(calls[i]));
  }
  if (calls.size() > kListed) {
    text += fmt::format(", and so on to {} calls", calls.size());
  }
  return text;
}

}  // namespace samebits::conformance::live
