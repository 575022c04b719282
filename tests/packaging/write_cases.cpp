// Writes the recordings to cases.bin, in a form that consumer/replay.cpp reads with no JSON and no
// SHA-256. A stream's checksums are written only if its bytes have the recorded digest.

#include <gtest/gtest.h>

#include <fstream>

#include "consumer/checksum.hpp"
#include "primitive_vectors.hpp"
#include "reference/stream_recordings.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/primitive.hpp"

namespace samebits {
namespace {

// A large case also gets windows, from its start to its end, for platforms that are slow.
constexpr std::int64_t kWindow = 1024;
constexpr int kWindows = 8;

void write_array(std::ostream& file, const ConstView& array) {
  const auto size = static_cast<std::streamsize>(array.count() * size_of(array.dtype()));
  (file << size << ' ').write(static_cast<const char*>(array.data()), size) << '\n';
}

void write_stream(std::ostream& file, const RecordedSlice& slice) {
  const Recipe recipe = recipe_of(slice);
  const Bytes bytes = bytes_of(recipe, slice.first, slice.last);
  ASSERT_EQ(sha256_of(bytes), slice.entry.at("sha256").get<std::string>()) << slice.entry;
  file << "recipe " << slice.recipe << ' ' << slice.parameters.size();
  for (const auto& [name, value] : slice.parameters) {
    file << ' ' << name << ' ' << std::quoted(value.text());
  }
  const detail::InputLists inputs = recorded_inputs(slice.entry);
  file << ' ' << inputs.size();
  for (const auto& [name, list] : inputs) {
    file << ' ' << name << ' ' << detail::inputs_of(recipe).at(name).count() << ' ';
    write_array(file, list);
  }
  file << ' ' << std::quoted(slice.entry.value("next_offset", ""));

  const auto write_range = [&](std::int64_t from, std::int64_t count) {
    const std::size_t size = size_of(recipe.dtype());
    file << ' ' << slice.first + from << ' ' << count << ' '
         << checksum(bytes.data() + from * size, count * size);
  };
  const std::int64_t count = slice.last - slice.first;
  const int windows = count > kWindow * kWindows ? kWindows : 0;
  // No window of a whole plan costs less than its tensor, and the older releases add no arithmetic.
  const std::string release = slice.entry.at("params").value("torch", "2.16");
  const std::int64_t read = inputs.empty() ? 0 : detail::inputs_of(recipe).begin()->second.count();
  const bool is_slow =
      release != "2.16" || (detail::has_whole_plan(recipe) && std::max(count, read) > kWindow);
  file << ' ' << is_slow << ' ' << windows;
  write_range(0, count);
  for (int i = 0; i < windows; ++i) {
    write_range((count - kWindow) * i / (windows - 1), kWindow);
  }
  file << '\n';
}

void write_edges(std::ostream& file, recordings::EdgeCase& edges) {
  file << "primitive " << edges.primitive << ' ' << name_of(edges.dtype) << '\n';
  for (auto* arrays : {&edges.operands, &edges.results}) {
    for (recordings::BitArray& array : *arrays) {
      write_array(file, array.view());
    }
  }
}

TEST(Packaging, WritesTheRecordedCases) {
  std::ofstream file("cases.bin", std::ios::binary);
  for (const RecordedSlice& slice : stream_recordings(0, INT64_MAX)) {
    write_stream(file, slice);
  }
  for (recordings::EdgeCase& edges : recordings::edge_cases()) {
    for (const Primitive& primitive : primitives()) {
      if (primitive.name == edges.primitive && primitive.operand_dtype == edges.dtype) {
        write_edges(file, edges);
      }
    }
  }
  EXPECT_TRUE(file << "end\n" << std::flush);
}

}  // namespace
}  // namespace samebits
