#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "conj_schedule.hpp"
#include "samebits/conformance/detail/case.hpp"
#include "view_bytes.hpp"
#include "wrapped_backend.hpp"

namespace samebits::conformance {
namespace {

using testing::Contains;
using testing::Key;
using testing::Pair;

class ConjBackend final : public Backend {
 public:
  using Answer = std::function<void(const ConjRequest&, Output&)>;
  explicit ConjBackend(Answer answer)
      : Backend({.description = {"conj"}}), answer_(std::move(answer)) {}

 private:
  void respond(const Request& request, std::span<Output> outputs) override {
    answer_(std::get<ConjRequest>(request), outputs[0]);
  }

  Answer answer_;
};

void answer_rightly(const ConjRequest& request, Output& out) {
  make_backend("cpu")->answer(request, out);
}

// The cause of each failure among the cases that match `filter`, by id.
std::map<std::string, std::string> failures(const std::string& filter, ConjBackend::Answer answer) {
  ConjBackend backend(std::move(answer));
  std::map<std::string, std::string> causes;
  for (const Case& each : select_cases({.filters = {filter}})) {
    if (const reports::Outcome outcome = each.run({backend});
        outcome.status != reports::Status::pass) {
      causes[each.id] = outcome.cause;
    }
  }
  return causes;
}

// Copies, and then applies `negate` to the imaginary parts of a packed complex64 output.
ConjBackend::Answer negating_with(float (*negate)(float)) {
  return [negate](ConjRequest request, Output& out) {
    const Conjugate wanted = std::exchange(request.conjugate, Conjugate::no);
    answer_rightly(request, out);
    const std::span<const std::byte> bytes = bytes_of(out.view());
    auto* const lowest = out.storage().data() + (bytes.data() - out.storage().data());
    for (std::int64_t i = 0; wanted == Conjugate::yes && i < out.view().count(); ++i) {
      float& imag = reinterpret_cast<float*>(lowest)[2 * i + 1];
      imag = negate(imag);
    }
  };
}

TEST(ConjCases, PassOnTheReferenceAndReachTheKernelsThatTheyName) {
  constexpr std::array kPrefixes{"conj.flat.", "conj.strided.", "conj.tiled."};
  for (const Case& each : select_cases({.filters = {"conj.*"}})) {
    ConjBackend backend([&](const ConjRequest& request, Output& out) {
      const detail::ConjPlan plan =
          request.imag
              ? detail::plan_conj(request.input, *request.imag, out.view(), request.conjugate)
              : detail::plan_conj(request.input, out.view(), request.conjugate);
      EXPECT_THAT(each.id, testing::StartsWith(
                               kPrefixes.at(static_cast<std::size_t>(cuda::kernel_for(plan)))));
      answer_rightly(request, out);
    });
    EXPECT_EQ(each.run({backend}).status, reports::Status::pass) << each.id;
  }
}

TEST(ConjCases, PassWithATrueNegation) {
  const auto negate = negating_with([](float x) { return -x; });
  EXPECT_THAT(failures("conj.*.edges*.complex64", negate), testing::IsEmpty());
  EXPECT_THAT(failures("conj.*.twice.complex64", negate), testing::IsEmpty());
}

TEST(ConjCases, CatchSubtractionFromZero) {
  const auto subtract = negating_with([](float x) { return std::isnan(x) ? -x : 0.0F - x; });
  EXPECT_THAT(
      failures("conj.*.edges*.complex64", subtract),
      testing::ElementsAre(Key("conj.flat.edges-parts.complex64"), Key("conj.flat.edges.complex64"),
                           Key("conj.strided.edges.complex64"), Key("conj.tiled.edges.complex64")));
  EXPECT_EQ(failures("conj.*.twice.complex64", subtract).size(), 3);
}

TEST(ConjCases, DigestBothAnswersOfADoubleConjugationThatFails) {
  const auto digest_with = [](float (*negate)(float)) {
    ConjBackend backend(negating_with(negate));
    return run_matching(backend, {"conj.flat.twice.complex64"}).cases.at(0).outcome.digest;
  };
  // Only their first answers differ.
  EXPECT_NE(digest_with([](float) { return 9.0F; }),
            digest_with([](float x) { return x == 7.0F ? 9.0F : 7.0F; }));
}

TEST(ConjCases, CatchCanonicalNans) {
  const auto canonicalise =
      negating_with([](float x) { return std::isnan(x) ? std::copysign(std::nanf(""), -x) : -x; });
  EXPECT_THAT(
      failures("conj.*.edges.complex64", canonicalise),
      testing::AllOf(testing::SizeIs(3), testing::Each(testing::Pair(testing::_, "nan-bits"))));
}

TEST(ConjCases, CatchFlushedSubnormals) {
  const auto flush =
      negating_with([](float x) { return std::fpclassify(x) == FP_SUBNORMAL ? -(x * 0.0F) : -x; });
  EXPECT_EQ(failures("conj.*.edges.complex64", flush).size(), 3);
}

TEST(ConjCases, CatchAFlagThatIsIgnored) {
  const auto always = [](Conjugate conjugate) {
    return [conjugate](const ConjRequest& request, Output& out) {
      answer_rightly({request.input, request.imag, conjugate}, out);
    };
  };
  EXPECT_EQ(failures("conj.*.rank?.*", always(Conjugate::no)).size(), 14);
  EXPECT_EQ(failures("conj.*.flag-off.*", always(Conjugate::yes)).size(), 6);
}

TEST(ConjCases, CatchPartsReadAsIfPacked) {
  const auto as_flaggems = [](const ConjRequest& request, Output& out) {
    const auto* const parts = static_cast<const float*>(request.input.data());
    const Dims& shape = request.input.shape();
    conj(ConstView(parts, shape), ConstView(parts + 1, shape), out.view());
  };
  EXPECT_EQ(failures("conj.flat.3x4.complex64", as_flaggems).size(), 1);
}

TEST(ConjCases, CatchStridesThatAreIgnored) {
  const auto as_packed = [](const ConjRequest& request, Output& out) {
    const ConstView& input = request.input;
    conj(ConstView(input.data(), input.dtype(), input.shape()), out.view());
  };
  EXPECT_EQ(failures("conj.*.transposed.*", as_packed).size(), 4);
  EXPECT_EQ(failures("conj.*.sliced.*", as_packed).size(), 6);
  EXPECT_EQ(failures("conj.*.real.float32", as_packed).size(), 2);
}

TEST(ConjCases, CatchAWritePastTheEnd) {
  const auto overrun = [](const ConjRequest& request, Output& out) {
    answer_rightly(request, out);
    static_cast<std::byte*>(out.view().data())[bytes_of(out.view()).size()] = std::byte{0};
  };
  EXPECT_THAT(failures("conj.flat.3x4.*", overrun),
              Contains(Pair("conj.flat.3x4.complex64", "out-of-bounds")));
  EXPECT_THAT(failures("conj.flat.empty.*", overrun),
              Contains(Pair("conj.flat.empty.complex128", "out-of-bounds")));
}

}  // namespace
}  // namespace samebits::conformance
