#include "samebits/detail/region.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

#include "fill/overlap.hpp"
#include "fill/shown.hpp"
#include "samebits/detail/plan.hpp"

namespace samebits::detail {
namespace {

void check_writable(const View& out, const Recipe& recipe) {
  if (out.dtype() != recipe.dtype()) {
    throw std::invalid_argument("the output is " + std::string(name_of(out.dtype())) + " but " +
                                std::string(recipe.name()) + " gives " +
                                std::string(name_of(recipe.dtype())));
  }
  if (out.count() == 0) {
    return;
  }
  if (out.data() == nullptr) {
    throw std::invalid_argument("the output is a null pointer");
  }
  require_no_evident_overlap(out);
}

/// `first` and `steps` count elements.
Region region_of(const View& out, const Tensor& tensor, std::int64_t first, const Dims& steps) {
  std::vector<Axis> axes{{tensor.parts, 1, 1}};
  for (std::size_t dim = 0; dim < steps.size(); ++dim) {
    if (out.shape()[dim] > 1) {
      axes.push_back(
          {out.shape()[dim], steps[dim] * tensor.parts, out.strides()[dim] * tensor.parts});
    }
  }
  return {first * tensor.parts, static_cast<std::byte*>(out.data()), simplified(std::move(axes))};
}

/// The stride with which `out` is one dimension in row-major order.
std::int64_t flat_stride(const View& out) {
  const Dims packed = row_major_strides(out.shape());
  std::vector<Axis> axes;
  axes.reserve(packed.size());
  for (std::size_t dim = 0; dim < packed.size(); ++dim) {
    axes.push_back({out.shape()[dim], packed[dim], out.strides()[dim]});
  }
  axes = simplified(std::move(axes));
  if (axes.size() > 1) {
    throw std::invalid_argument(
        "a slice of a tensor with its own strides needs a packed or one-dimensional output");
  }
  return axes[0].stride;
}

/// A row-major range of a tensor whose stream runs in another order is a few boxes.
std::vector<Region> boxes_of_slice(const View& out, const Recipe& recipe, std::int64_t first) {
  const Dims& shape = recipe.shape();
  const Dims packed = row_major_strides(shape);
  const std::int64_t stride = flat_stride(out);
  Dims strides = packed;
  for (std::int64_t& each : strides) {
    each *= stride;
  }

  std::vector<Region> regions;
  const std::int64_t last = first + out.count();
  for (std::int64_t at = first; at < last;) {
    // The largest box that starts here: whole blocks of the outermost dimension that allows it.
    std::size_t outer = 0;
    while (at % packed[outer] != 0 || packed[outer] > last - at) {
      ++outer;
    }
    Dims box = shape;
    std::int64_t start = 0;
    for (std::size_t dim = 0; dim <= outer; ++dim) {
      const std::int64_t index = at / packed[dim] % shape[dim];
      start += index * tensor_of(recipe).steps[dim];
      box[dim] = dim < outer ? 1 : std::min(shape[dim] - index, (last - at) / packed[dim]);
    }
    const auto bytes = (at - first) * stride * static_cast<std::int64_t>(size_of(out.dtype()));
    const View part(static_cast<std::byte*>(out.data()) + bytes, out.dtype(), box, strides);
    regions.push_back(region_of(part, tensor_of(recipe), start, tensor_of(recipe).steps));
    at += part.count();
  }
  return regions;
}

}  // namespace

std::vector<Axis> simplified(std::vector<Axis> axes) {
  std::erase_if(axes, [](const Axis& axis) { return axis.extent == 1; });
  if (axes.empty()) {
    return {{1, 1, 1}};
  }
  std::ranges::sort(axes, std::greater{}, &Axis::step);
  std::size_t last = 0;
  for (std::size_t next = 1; next < axes.size(); ++next) {
    const Axis outer = axes[last];
    const Axis inner = axes[next];
    if (outer.step == inner.extent * inner.step && outer.stride == inner.extent * inner.stride) {
      axes[last] = {outer.extent * inner.extent, inner.step, inner.stride};
    } else {
      axes[++last] = inner;
    }
  }
  axes.resize(last + 1);
  return axes;
}

std::vector<Region> whole_regions(const View& out, const Recipe& recipe) {
  if (out.shape() == recipe.shape()) {
    return shard_regions(out, recipe, Dims(out.shape().size()));
  }
  const bool either_is_flat = out.shape().size() <= 1 || recipe.shape().size() <= 1;
  if (!either_is_flat || out.count() != recipe.count()) {
    throw std::invalid_argument("the output has shape " + shown(out.shape()) +
                                " but the tensor has shape " + shown(recipe.shape()));
  }
  return slice_regions(out, recipe, 0);
}

std::vector<Region> slice_regions(const View& out, const Recipe& recipe, std::int64_t first) {
  check_writable(out, recipe);
  if (first < 0 || out.count() > recipe.count() - first) {
    throw std::invalid_argument("a slice of " + std::to_string(out.count()) + " elements from " +
                                std::to_string(first) + " does not lie in a tensor of " +
                                std::to_string(recipe.count()));
  }
  if (out.count() == 0) {
    return {};
  }
  if (tensor_of(recipe).steps != row_major_strides(recipe.shape())) {
    return boxes_of_slice(out, recipe, first);
  }
  return {region_of(out, tensor_of(recipe), first, row_major_strides(out.shape()))};
}

std::vector<Region> shard_regions(const View& out, const Recipe& recipe, const Dims& origin) {
  check_writable(out, recipe);
  const Dims& shape = recipe.shape();
  bool inside = origin.size() == shape.size() && out.shape().size() == shape.size();
  for (std::size_t dim = 0; inside && dim < shape.size(); ++dim) {
    inside = origin[dim] >= 0 && out.shape()[dim] <= shape[dim] - origin[dim];
  }
  if (!inside) {
    throw std::invalid_argument("a shard of shape " + shown(out.shape()) + " at " + shown(origin) +
                                " does not lie in a tensor of shape " + shown(shape));
  }
  if (out.count() == 0) {
    return {};
  }
  const Dims& steps = tensor_of(recipe).steps;
  const std::int64_t first =
      std::inner_product(origin.begin(), origin.end(), steps.begin(), std::int64_t{0});
  return {region_of(out, tensor_of(recipe), first, steps)};
}

}  // namespace samebits::detail
