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

constexpr std::size_t kQuantilesOfEachCall = 16;

Objection objection_at(const ConstView& elements, std::int64_t element, Stray stray) {
  return {element, fmt::format("element {}, {}, is {}", element,
                               element_at(elements, element).decimal, describe(stray))};
}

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
    drawn.out_of_range = quantiles_ ? objection_to_quantiles(drawn, elements, call)
                                    : objection_to(drawn, elements, call);
  }
  if (drawn.stray_bytes > 0 && !strayed_) {
    strayed_ = call;
  }
  if (drawn.out_of_range && !left_range_) {
    left_range_ = call;
  }
  return drawn;
}

void Driver::note_end(double value, std::uint64_t element, const Call& call) {
  if (note_on_ends_.empty()) {
    note_on_ends_ =
        note_on_end(value, fmt::format("at element {} of {}", element, described(call)));
  }
}

std::optional<Objection> Driver::objection_to_quantiles(const Drawn& drawn,
                                                        const ConstView& elements,
                                                        const Call& call) {
  // A quantile is too slow to take of every value. The main sample has all of its taken.
  QuantileTransform transform = quantiles_.value();
  transform(std::span(drawn.values).first(std::min(drawn.values.size(), kQuantilesOfEachCall)), {});
  if (transform.end()) {
    note_end(transform.end()->value, transform.end()->first.index, call);
  }
  const Strays& strays = transform.strays();
  if (strays.count == 0 || is_filled_with(drawn, strays.first.index, Output::kPoison) ||
      (accepts_outliers_ && strays.kind == Stray::outlier)) {
    return std::nullopt;
  }
  return objection_at(elements, static_cast<std::int64_t>(strays.first.index), strays.kind);
}

std::optional<Objection> Driver::objection_to(const Drawn& drawn, const ConstView& elements,
                                              const Call& call) {
  // Where the range is an interval, only a value beyond those that have passed needs a look.
  const bool is_discrete = stats::is_discrete(hypothesis_.law().distribution);
  const bool has_gaps = hypothesis_.has_gaps();
  double least = NAN;
  double greatest = NAN;
  for (std::size_t i = 0; i < drawn.values.size(); ++i) {
    const double near = drawn.values[i];
    const bool is_whole = !is_discrete || near == std::floor(near);
    if ((near >= least && near <= greatest && is_whole && !has_gaps) ||
        is_filled_with(drawn, i, Output::kPoison)) {
      continue;
    }
    const long double value =
        exact_part(elements, i, near + static_cast<double>(hypothesis_.origin()));
    if (const std::optional<Stray> stray = hypothesis_.objection_to(value);
        stray && !(accepts_outliers_ && stray == Stray::outlier)) {
      return objection_at(elements, static_cast<std::int64_t>(i) / parts_of(elements.dtype()),
                          *stray);
    }
    if (hypothesis_.is_end(near)) {
      note_end(near, i / parts_of(elements.dtype()), call);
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

std::vector<Drawn> Driver::draw_for_tests(const Script& calls) {
  std::vector<Drawn> drawn = draw(calls);
  if (std::optional<QuantileTransform> transform = quantiles_) {
    for (std::uint64_t n = 0; n < drawn.size(); ++n) {
      drawn[n].values = (*transform)(drawn[n].values, {n, 0});
    }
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
