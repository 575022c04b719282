// A row of a Fortran-order array is spread over the whole file. So the array is turned round once,
// in tiles that are long enough at both ends for reads and writes to be large.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "files/formats.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t kTileBytes = 32 << 20;

Dims reversed(Dims dims) {
  std::ranges::reverse(dims);
  return dims;
}

Dims column_major_strides(const Dims& shape) {
  return reversed(row_major_strides(reversed(shape)));
}

std::int64_t dot(const Dims& index, const Dims& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

/// Calls `visit(index, extents)` for the blocks that cover `shape`, in row-major order.
template <typename Visit>
void for_each_block(const Dims& shape, const Dims& block, Visit visit) {
  Dims index(shape.size(), 0);
  Dims extents = block;
  for (bool more = true; more;) {
    for (std::size_t d = 0; d < shape.size(); ++d) {
      extents[d] = std::min(block[d], shape[d] - index[d]);
    }
    visit(index, extents);
    more = false;
    for (std::size_t d = shape.size(); !more && d-- > 0;) {
      index[d] += block[d];
      more = index[d] < shape[d];
      index[d] = more ? index[d] : 0;
    }
  }
}

/// Grows from the first and the last dimension in turn.
Dims tile_for(const Dims& shape, std::int64_t max_count) {
  Dims tile(shape.size(), 1);
  for (bool front = true; tile != shape && 2 * element_count(tile) <= max_count; front = !front) {
    std::size_t d = front ? 0 : shape.size() - 1;
    while (tile[d] == shape[d]) {
      d = front ? d + 1 : d - 1;
    }
    tile[d] = std::min(2 * tile[d], shape[d]);
  }
  return tile;
}

/// Calls `visit(position in the array, position in the tile, length)` for each stretch of a tile
/// that is contiguous in a row-major array.
template <typename Visit>
void for_each_run(const Dims& shape, const Dims& corner, const Dims& tile, Visit visit) {
  Dims run(shape.size(), 1);
  for (std::size_t d = shape.size(); d-- > 0;) {
    run[d] = tile[d];
    if (tile[d] != shape[d]) {
      break;
    }
  }
  const Dims strides = row_major_strides(shape);
  const std::int64_t length = element_count(run);
  std::int64_t done = 0;
  for_each_block(tile, run, [&](const Dims& index, const Dims& /*extents*/) {
    visit(dot(corner, strides) + dot(index, strides), done, length);
    done += length;
  });
}

/// In small squares of the first and the last dimension, which stay in the cache.
template <std::int64_t kSize>
void reorder(const Dims& tile, const std::byte* in, std::byte* out) {
  const Dims in_strides = column_major_strides(tile);
  const Dims out_strides = row_major_strides(tile);
  const std::int64_t in_step = in_strides.back() * kSize;
  const std::int64_t out_step = out_strides.front() * kSize;
  Dims square(tile.size(), 1);
  square.front() = square.back() = 16;
  for_each_block(tile, square, [&](const Dims& index, const Dims& extents) {
    const std::byte* from = in + dot(index, in_strides) * kSize;
    std::byte* to = out + dot(index, out_strides) * kSize;
    const std::int64_t rows = extents.front();
    const std::int64_t columns = extents.back();
    for (std::int64_t i = 0; i < rows; ++i) {
      for (std::int64_t j = 0; j < columns; ++j) {
        std::memcpy(to + i * out_step + j * kSize, from + i * kSize + j * in_step, kSize);
      }
    }
  });
}

/// By log2 of an element's size.
constexpr std::array kReorders{&reorder<1>, &reorder<2>, &reorder<4>, &reorder<8>, &reorder<16>};

}  // namespace

StoredArray from_fortran_order(const StoredArray& array) {
  StoredArray copy = array;
  copy.origin += ", Fortran order";
  Dims shape = array.shape;
  std::erase(shape, 1);
  if (shape.size() < 2) {
    return copy;
  }
  copy.file = File::temporary();
  copy.offset = 0;

  const auto size = static_cast<std::int64_t>(size_of(array.dtype));
  const Dims largest = tile_for(shape, kTileBytes / size);
  std::vector<std::byte> in(element_count(largest) * size);
  std::vector<std::byte> out(in.size());
  for_each_block(shape, largest, [&](const Dims& corner, const Dims& tile) {
    for_each_run(reversed(shape), reversed(corner), reversed(tile),
                 [&](std::int64_t position, std::int64_t done, std::int64_t length) {
                   array.file.read(array.offset + position * size,
                                   std::span(in).subspan(done * size, length * size));
                 });
    kReorders.at(std::countr_zero(size_of(array.dtype)))(tile, in.data(), out.data());
    for_each_run(
        shape, corner, tile, [&](std::int64_t position, std::int64_t done, std::int64_t length) {
          copy.file.write(position * size, std::span(out).subspan(done * size, length * size));
        });
  });
  return copy;
}

}  // namespace samebits::conformance
