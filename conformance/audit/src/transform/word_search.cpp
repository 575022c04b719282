#include "transform/word_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "elements.hpp"
#include "live/twins.hpp"

namespace samebits::conformance::live {
namespace {

constexpr std::ptrdiff_t kClimbs = 4;
constexpr int kMostSteps = 256;

auto height(double sign) {
  return [sign](const Point& point) {
    return std::isnan(point.value) ? -std::numeric_limits<long double>::infinity()
                                   : sign * point.value;
  };
}

template <typename Word>
void apply(const WordTransform& transform, std::span<const Words> inputs, Output& out) {
  std::vector<std::vector<Word>> columns(transform.words_per_value);
  std::vector<ConstView> views;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    for (const Words& words : inputs) {
      columns[k].push_back(static_cast<Word>(words.at(k)));
    }
    views.emplace_back(columns[k]);
  }
  transform.apply(views, out);
}

}  // namespace

WordSearch::WordSearch(const WordTransform& transform, std::function<void(const Point&)> observer)
    : transform_(transform),
      observer_(std::move(observer)),
      bits_(8 * size_of(transform.word)),
      all_ones_(UINT64_MAX >> (64 - bits_)) {}

Output WordSearch::values(std::span<const Words> inputs) const {
  Output out(transform_.dtype, {std::ssize(inputs)});
  (bits_ == 32 ? apply<std::uint32_t> : apply<std::uint64_t>)(transform_, inputs, out);
  return out;
}

std::vector<Point> WordSearch::evaluate(std::span<const Words> inputs) const {
  const Output out = values(inputs);
  const ConstView view = out.view();
  const std::vector<double> near = widened(view);
  std::vector<Point> points;
  points.reserve(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    points.push_back({inputs[i], exact_part(view, i, near[i])});
    observer_(points.back());
  }
  return points;
}

std::vector<std::uint64_t> WordSearch::runs(bool from_an_end) const {
  std::vector<std::uint64_t> words;
  for (std::size_t length = bits_; length > 0; --length) {
    for (std::size_t shift = 0; shift <= (from_an_end ? 0 : bits_ - length); ++shift) {
      const std::uint64_t run = all_ones_ >> (bits_ - length) << shift;
      words.insert(words.end(), {run ^ all_ones_, run});
    }
  }
  return words;
}

std::vector<Words> WordSearch::edges() const {
  const bool takes_two = transform_.words_per_value == 2;
  const std::vector<std::uint64_t> others = takes_two ? runs(true) : std::vector<std::uint64_t>{0};
  std::vector<Words> inputs;
  for (const std::uint64_t word : runs(false)) {
    for (const std::uint64_t other : others) {
      inputs.push_back({word, other});
      if (takes_two) {
        inputs.push_back({other, word});
      }
    }
  }
  return inputs;
}

std::vector<Words> WordSearch::random(std::uint64_t seed, std::int64_t count) const {
  std::vector<Words> inputs(count);
  std::uint64_t drawn = 0;
  for (Words& words : inputs) {
    for (std::size_t k = 0; k < transform_.words_per_value; ++k) {
      words.at(k) = unrelated_word(seed, drawn++) & all_ones_;
    }
  }
  return inputs;
}

std::vector<Words> WordSearch::flips(const Words& words) const {
  std::vector<Words> inputs(transform_.words_per_value * bits_, words);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].at(i / bits_) ^= std::uint64_t{1} << i % bits_;
  }
  return inputs;
}

Point WordSearch::climb(Point point, double sign) const {
  const std::vector<std::uint64_t> ends = runs(true);
  for (int step = 0; step < kMostSteps; ++step) {
    std::vector<Words> inputs;
    for (std::size_t k = 0; k < transform_.words_per_value; ++k) {
      const std::uint64_t word = point.words.at(k);
      const auto add = [&](std::uint64_t other) {
        inputs.push_back(point.words);
        inputs.back().at(k) = other & all_ones_;
      };
      for (std::size_t bit = 0; bit < bits_; ++bit) {
        add(word + (std::uint64_t{1} << bit));
        add(word - (std::uint64_t{1} << bit));
      }
      // A narrow type is flat over many bits, which only a change of all of them gets across.
      for (const std::uint64_t mask : ends) {
        add(mask);
        add(word | mask);
        add(word & mask);
      }
    }
    const Point best = std::ranges::max(evaluate(inputs), {}, height(sign));
    if (height(sign)(best) <= height(sign)(point)) {
      break;
    }
    point = best;
  }
  return point;
}

Point WordSearch::extreme(std::vector<Point> starts, double sign) const {
  // The first of the best is kept, since the plainest words come first.
  Point best = std::ranges::max(starts, {}, height(sign));
  const auto last = starts.begin() + std::min(kClimbs, std::ssize(starts));
  std::ranges::partial_sort(starts, last, std::greater{}, height(sign));
  std::for_each(starts.begin(), last, [&](const Point& start) {
    best = std::ranges::max(best, climb(start, sign), {}, height(sign));
  });
  return best;
}

}  // namespace samebits::conformance::live
