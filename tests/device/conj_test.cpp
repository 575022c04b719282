#include "samebits/cuda/conj.hpp"

#include <bit>
#include <set>
#include <tuple>

#include "conj_schedule.hpp"
#include "device/gpu_test.hpp"
#include "reference/conj_problem.hpp"

namespace samebits::cuda {
namespace {

using samebits::detail::plan_conj;
using GpuConj = GpuTest;

std::vector<std::byte> contents_of(const Buffer& buffer) {
  std::vector<std::byte> bytes(buffer.size());
  buffer.download(bytes);
  return bytes;
}

// Returns the plan that was carried out.
ConjPlan expect_solved(const ConjProblem& problem) {
  const Buffer first(problem.inputs.front().bytes);
  const Buffer last(problem.inputs.back().bytes);
  const Buffer result(problem.output.bytes);
  const View input = problem.inputs.front().view(first.data());
  const View imag = problem.inputs.back().view(last.data());
  const View output = problem.output.view(result.data());
  const bool separate = problem.inputs.size() == 2;
  if (separate) {
    cuda::conj(input, imag, output, problem.conjugate);
  } else {
    cuda::conj(input, output, problem.conjugate);
  }
  EXPECT_TRUE(contents_of(result) == problem.expected());
  return separate ? plan_conj(input, imag, output, problem.conjugate)
                  : plan_conj(input, output, problem.conjugate);
}

ConjKernel expect_solved(DType dtype, const Dims& shape, const Dims& strides) {
  return kernel_for(
      expect_solved({{{dtype, shape, strides}}, {dtype, shape, row_major_strides(shape)}}));
}

TEST_F(GpuConj, IsRightOnRandomLayoutsWithEveryKernelAndAccess) {
  ConjProblems problems(1);
  std::set<std::tuple<ConjKernel, std::int64_t, bool>> reached;
  for (int number = 0; number < 1500 && !HasFailure(); ++number) {
    SCOPED_TRACE(number);
    const ConjPlan plan = expect_solved(problems.next());
    reached.emplace(kernel_for(plan), plan.element_size, moves_whole_elements(plan));
  }
  // Three kernels, each on whole elements of five sizes and on parts of two.
  EXPECT_EQ(reached.size(), 3 * (5 + 2));
}

TEST_F(GpuConj, WorksInPlaceOnAnotherStream) {
  auto* const stream = std::bit_cast<Stream>(std::uintptr_t{2});  // cudaStreamPerThread
  ConjProblems problems(2);
  for (int number = 0; number < 100; ++number) {
    const Operand operand = problems.next().output;
    const Buffer buffer(operand.bytes);
    cuda::conj(operand.view(buffer.data()), operand.view(buffer.data()), Conjugate::yes, stream);
    synchronize(stream);
    ASSERT_TRUE(contents_of(buffer) == (ConjProblem{{operand}, operand}.expected())) << number;
  }
}

TEST_F(GpuConj, FinishesWhatChunksLeaveOver) {
  for (const DType dtype : {DType::uint8, DType::float16, DType::float32, DType::complex64}) {
    for (const std::int64_t count : {1, 2, 3, 15, 16, 17, 513}) {
      expect_solved(dtype, {count}, {1});
    }
  }
}

TEST_F(GpuConj, TakesManyDimensionsThatDoNotMerge) {
  Dims shape(kMaxRank, 1);
  Dims strides(kMaxRank, 0);
  for (std::size_t bit = 0; bit < 16; ++bit) {
    shape[4 * bit] = 2;
    strides[4 * bit] = std::int64_t{1} << bit;
  }
  EXPECT_EQ(expect_solved(DType::complex64, shape, strides), ConjKernel::strided);
}

TEST_F(GpuConj, TakesThousandsOfSmallMatrices) {
  EXPECT_EQ(expect_solved(DType::complex64, {4100, 16, 17}, {272, 1, 16}), ConjKernel::tiled);
}

TEST_F(GpuConj, TakesEmptyViews) {
  const View empty(nullptr, DType::complex128, {0, 5});
  cuda::conj(empty, empty);
  EXPECT_NO_THROW(synchronize());
}

TEST_F(GpuConj, RefusesMisalignedPointers) {
  const Buffer buffer(32);
  const View view(buffer.data() + 2, DType::complex64, {2});
  EXPECT_THROW(cuda::conj(view, view), std::invalid_argument);
}

// One small matrix, broadcast to over 2^32 elements. Bytes keep that to 4 GiB, and go through the
// same index arithmetic as complex numbers.
void expect_64_bit_indexing(const Dims& strides, ConjKernel kernel) {
  const Dims shape{61, 63};
  const ConjProblem one{{{DType::uint8, shape, strides}}, {DType::uint8, shape, {63, 1}}};
  const std::int64_t size = element_count(shape);
  const std::int64_t copies = (1LL << 32) / size + 3;
  const std::array samples{0LL, (1LL << 31) / size, (1LL << 32) / size, copies - 1LL};

  const Buffer source(one.inputs[0].bytes);
  Buffer result(static_cast<std::size_t>(copies * size));
  for (const auto copy : samples) {
    result.upload(one.output.bytes, copy * size);
  }
  const View input(source.data(), DType::uint8, {copies, 61, 63}, {0, strides[0], strides[1]});
  const View output(result.data(), DType::uint8, input.shape());
  ASSERT_EQ(kernel_for(plan_conj(input, output, Conjugate::yes)), kernel);
  cuda::conj(input, output);

  std::vector<std::byte> actual(size);
  for (const auto copy : samples) {
    result.download(actual, copy * size);
    EXPECT_TRUE(actual == one.expected()) << "copy " << copy;
  }
}

using GpuConjHuge = GpuTest;

TEST_F(GpuConjHuge, Flat) { expect_64_bit_indexing({0, 0}, ConjKernel::flat); }
TEST_F(GpuConjHuge, Strided) { expect_64_bit_indexing({63, 1}, ConjKernel::strided); }
TEST_F(GpuConjHuge, Tiled) { expect_64_bit_indexing({1, 61}, ConjKernel::tiled); }

}  // namespace
}  // namespace samebits::cuda
