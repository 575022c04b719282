#include "recipes/torch_layout.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "recipes/torch_release.hpp"
#include "samebits/detail/gpu_size.hpp"

namespace samebits {
namespace {

using detail::kThreadsPerBlock;

/// The largest byte offset that PyTorch leaves to 32-bit indexing.
constexpr std::uint64_t kMaxByteOffset = (std::uint64_t{1} << 31) - 2;
/// Far beyond any GPU's memory. It bounds the number of pieces.
constexpr std::uint64_t kMaxTensorBytes = std::uint64_t{1} << 48;

/// One call's kernel launches, and the generator's offset as they reserve their counters.
class Launches {
 public:
  explicit Launches(const Arguments& arguments)
      : arguments_(&arguments),
        gpu_(chosen_gpu(arguments)),
        resident_(gpu_ ? detail::resident_threads(*gpu_) : detail::fewest_resident_threads()),
        layout_{{}, generator_offset(arguments)} {}

  /// Whether some thread has more than one run of `count` values, on a GPU that may be meant.
  bool has_second_pass(std::uint64_t count, std::uint32_t run) const {
    return count > resident_ * run;
  }

  /// Enough blocks for `count` values, if a thread takes `unroll` at a time from `blocks` of them.
  /// Until `change`, PyTorch reserves as if it took four from one.
  void reserve(std::uint64_t count, std::uint32_t unroll, std::uint32_t blocks,
               TorchChange change) {
    const std::uint64_t for_fours = ceil_div(count, threads(count) * 4);
    const std::uint64_t needed = blocks * ceil_div(count, threads(count) * unroll);
    const bool as_fours = by_release(*arguments_, change, for_fours, needed) == for_fours;
    layout_.next_offset_needs_gpu |= !gpu_ && has_second_pass(count, as_fours ? 4 : unroll);
    layout_.next_offset += 4 * (as_fours ? for_fours : needed);
  }

  /// The next `count` values of the stream, from the present offset.
  void draw(std::uint64_t count, std::uint32_t run, std::uint32_t outputs) {
    if (layout_.next_offset_needs_gpu || (!gpu_ && has_second_pass(count, run))) {
      ask_for_gpu("what PyTorch draws for a tensor this large");
    }
    const std::uint64_t counter = layout_.next_offset / 4;
    layout_.pieces.push_back(
        {drawn_, count, {detail::CounterRule::subsequence, counter, threads(count), run, outputs}});
    drawn_ += count;
  }

  TorchLayout finish() && { return std::move(layout_); }

 private:
  std::uint64_t threads(std::uint64_t count) const {
    return std::min(kThreadsPerBlock * ceil_div(count, kThreadsPerBlock), resident_);
  }

  const Arguments* arguments_;
  std::optional<Gpu> gpu_;
  /// With no GPU named, the smallest stands for them all until a launch outgrows it.
  std::uint64_t resident_;
  TorchLayout layout_;
  std::uint64_t drawn_ = 0;
};

/// A dimension, in values.
struct MergedDim {
  std::uint64_t size;
  std::uint64_t stride;
};

/// Innermost first, without those of size 1, and merged where one carries on from another.
std::vector<MergedDim> merged(const std::vector<MergedDim>& axes) {
  std::vector<MergedDim> result;
  for (const MergedDim& axis : axes) {
    if (!result.empty() && result.back().size * result.back().stride == axis.stride) {
      result.back().size *= axis.size;
    } else if (axis.size > 1) {
      result.push_back(axis);
    }
  }
  return result;
}

Dims strides_of(const Arguments& arguments) {
  return arguments.has(kStrides.name)
             ? detail::checked_strides(arguments.shape, arguments.dims(kStrides.name))
             : row_major_strides(arguments.shape);
}

/// How far the last value lies from the first.
std::uint64_t reach_of(const std::vector<MergedDim>& axes) {
  std::uint64_t reach = 0;
  for (const MergedDim& axis : axes) {
    reach += (axis.size - 1) * axis.stride;
  }
  return reach;
}

std::vector<MergedDim> memory_axes(const Arguments& arguments, std::uint64_t parts) {
  std::vector<MergedDim> axes{{arguments.count * parts, 1}};
  if (arguments.has(kStrides.name)) {
    const Dims strides = strides_of(arguments);
    axes = {{parts, 1}};
    for (const std::size_t dim : memory_order(arguments)) {
      axes.push_back({static_cast<std::uint64_t>(arguments.shape[dim]), strides[dim] * parts});
    }
    axes = merged(axes);
  }
  if (reach_of(axes) / parts >= kMaxTensorBytes / size_of(arguments.dtype)) {
    throw std::invalid_argument("a PyTorch tensor must span at most 2^48 bytes");
  }
  return axes;
}

/// Halves the outermost axis until every piece's byte offsets fit, and launches on each piece.
void launch_pieces(Launches& launches, std::vector<MergedDim> axes, std::uint64_t count,
                   std::uint64_t max_reach, std::uint32_t outputs) {
  if (reach_of(axes) <= max_reach) {
    launches.draw(count, 1, outputs);
    launches.reserve(count, outputs, 1, kWideAdvance);
    return;
  }
  const std::uint64_t size = axes.back().size;
  for (const std::uint64_t half : {size / 2, size - size / 2}) {
    axes.back().size = half;
    launch_pieces(launches, merged(axes), count / size * half, max_reach, outputs);
  }
}

/// Whether the elements fill a stretch of memory, in any order.
bool is_dense(const Dims& shape, const Dims& strides) {
  std::vector<std::pair<std::int64_t, std::int64_t>> by_stride;
  by_stride.reserve(shape.size());
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    by_stride.emplace_back(strides[dim], shape[dim]);
  }
  std::ranges::sort(by_stride);
  std::int64_t packed = 1;
  for (const auto& [stride, size] : by_stride) {
    if (size > 1 && stride != packed) {
      return false;
    }
    packed *= size;
  }
  return true;
}

/// The elements that a dropout thread loads at once, aligned and leaving no remainder.
std::uint32_t dropout_width(const Arguments& arguments) {
  const Dims strides = strides_of(arguments);
  const std::uint64_t start =
      arguments.has(kStorageOffset.name) ? arguments.word(kStorageOffset.name) : 0;
  const auto up_to = [&](std::size_t width) {
    while (arguments.count % width != 0 || start % width != 0) {
      width /= 2;
    }
    return static_cast<std::uint32_t>(width);
  };
  return is_dense(arguments.shape, strides)
             ? by_release(arguments, kEightAtOnce, up_to(4), up_to(16 / size_of(arguments.dtype)))
             : 1;
}

}  // namespace

std::optional<Gpu> chosen_gpu(const Arguments& arguments) {
  const bool counted = arguments.has(kSmCount.name);
  if (counted != arguments.has(kThreadsPerSm.name)) {
    throw detail::ParameterError(detail::spelled("sm-count and threads-per-sm") +
                                 " go together: give both, or gpu alone");
  }
  std::optional<Gpu> gpu;
  if (counted) {
    gpu = Gpu{static_cast<int>(arguments.integer(kSmCount.name)),
              static_cast<int>(arguments.integer(kThreadsPerSm.name))};
  }
  if (!arguments.has(kGpu.name)) {
    return gpu;
  }
  const Gpu named = gpu_named(arguments.text(kGpu.name));
  if (counted && named != *gpu) {
    arguments.reject(
        kGpu.name, "of the size that " + detail::spelled("sm-count and threads-per-sm") + " give");
  }
  return named;
}

std::uint64_t generator_offset(const Arguments& arguments) {
  if (arguments.word("offset") % 4 != 0) {
    arguments.reject("offset", "a multiple of 4, as in PyTorch");
  }
  return arguments.word("offset");
}

void ask_for_gpu(std::string_view what) {
  // Python's Generator takes a size only as a Gpu, which suits every other call too.
  const detail::Wording remedy("--gpu, or give --sm-count and --threads-per-sm",
                               "gpu=, or give gpu=samebits.Gpu(sm_count, threads_per_sm)");
  throw detail::SettingNeeded(detail::kGpuSetting,
                              std::string(what) + " depends on the GPU: name one with " + remedy);
}

TorchLayout distribution_layout(const Arguments& arguments, std::uint32_t outputs, int parts) {
  Launches launches(arguments);
  if (arguments.count > 0) {
    std::vector<MergedDim> axes = memory_axes(arguments, parts);
    const std::uint64_t count = arguments.count * parts;
    const std::uint64_t max_reach = kMaxByteOffset / (size_of(arguments.dtype) / parts);
    if (reach_of(axes) > max_reach) {
      launches.reserve(count, outputs, 1,
                       kWideAdvance);  // PyTorch reserves before it finds that it must split.
    }
    launch_pieces(launches, std::move(axes), count, max_reach, outputs);
  }
  return std::move(launches).finish();
}

TorchLayout dropout_layout(const Arguments& arguments) {
  Launches launches(arguments);
  const std::uint32_t width = dropout_width(arguments);
  if (arguments.count > 0) {
    // At width 2 a thread long discarded half of each block, and so used more than was reserved.
    const bool discards = width == 2 && !(launches.has_second_pass(arguments.count, 2) &&
                                          torch_has(arguments, kDropoutReservesAll));
    launches.draw(arguments.count, width, discards ? 2 : 4);
    launches.reserve(arguments.count, std::max(width, 4U), width == 8 ? 2 : 1, kDropoutReservesAll);
  }
  TorchLayout layout = std::move(launches).finish();
  if (width == 1) {
    layout.steps = row_major_strides(arguments.shape);
  }
  return layout;
}

TorchLayout idle_layout(const Arguments& arguments) {
  TorchLayout layout = Launches(arguments).finish();
  layout.pieces.push_back({0, arguments.count, {}});
  layout.steps = row_major_strides(arguments.shape);
  return layout;
}

}  // namespace samebits
