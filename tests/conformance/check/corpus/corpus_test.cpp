#include <gmock/gmock.h>

#include <complex>
#include <set>
#include <sstream>

#include "conformance/check/corpus/faults.hpp"
#include "conformance/suite/wrapped_backend.hpp"
#include "samebits/conformance/check.hpp"
#include "samebits/conformance/detail/array_writer.hpp"
#include "scratch_folder.hpp"

namespace samebits::conformance::corpus {
namespace {

using reports::Outcome;
using reports::Status;
using testing::Contains;
using testing::IsEmpty;
using testing::Not;

void save(const std::string& path, const ConstView& packed) {
  ArrayWriter writer(path, ArrayFormat::npy, packed.dtype(), packed.shape());
  writer.write(packed);
  writer.commit();
}

/// Saves what a port makes of a fault's request, as its user would, and checks the file.
class Dump {
 public:
  Dump(const Fault& fault, const Quirks& quirks) : recipe_(fault.recipe), flags_(fault.parameters) {
    Port port(quirks);
    if (recipe_ == "conj") {
      save_conj(port, flags_.contains("transposed"));
      return;
    }
    flags_.insert({{"seed", 2024}, {"count", 3001}});
    if (recipe_ == "torch.randint") {
      flags_["high"] = 1000;
    }
    const Recipe recipe(recipe_, flags_);
    Output out(recipe.dtype(), recipe.shape());
    port.answer(RecipeRequest{recipe}, out);
    save(folder_ / "out.npy", out.view());
    flags_.erase("count");
  }

  /// `changes` are flags as on the command line.
  Outcome check(const std::string& changes = "") const {
    if (recipe_ == "conj") {
      return check_conj(folder_ / "out.npy", folder_ / "in.npy").cases.at(0).outcome;
    }
    Parameters flags = flags_;
    if (changes.find("--gpu") != std::string::npos ||
        changes.find("--sm-count") != std::string::npos) {
      flags.erase("gpu");
    }
    CheckOptions options;
    std::istringstream words(changes);
    for (std::string name, value; words >> name >> value;) {
      if (name == "--require") {
        options.require = requirement_named(value);
      } else {
        flags[name.substr(2)] = value;
      }
    }
    return check_recipe(folder_ / "out.npy", recipe_, flags, options).cases.at(0).outcome;
  }

 private:
  void save_conj(Port& port, bool transposed) const {
    Output input(DType::complex64, {3, 4}, transposed ? Dims{1, 3} : Dims{4, 1});
    auto* const numbers = static_cast<std::complex<float>*>(input.view().data());
    for (int i = 0; i < 12; ++i) {
      numbers[i] = {std::sqrt(static_cast<float>(i + 2)),
                    i == 0 ? 0 : std::log(static_cast<float>(i + 1))};
    }
    Output out(DType::complex64, {3, 4});
    port.answer(ConjRequest{input.view()}, out);
    save(folder_ / "in.npy", input.packed());
    save(folder_ / "out.npy", out.view());
  }

  ScratchFolder folder_;
  std::string recipe_;
  Parameters flags_;
};

class FaultyPort : public testing::TestWithParam<Fault> {};

TEST_P(FaultyPort, IsNamedByRun) {
  Port port(GetParam().quirks);
  const reports::Report report = run_matching(port, GetParam().cases);
  EXPECT_THAT(ids_with(Status::fail, report), Not(IsEmpty()));
  EXPECT_THAT(ids_with(Status::error, report), IsEmpty());
  for (const reports::CaseResult& result : report.cases) {
    if (result.outcome.status == Status::fail) {
      EXPECT_EQ(result.outcome.cause, GetParam().cause)
          << result.id << ": " << result.outcome.reason;
    }
  }
}

TEST_P(FaultyPort, IsNamedByCheck) {
  const Fault& fault = GetParam();
  const Dump dump(fault, fault.quirks);
  const Outcome outcome = dump.check();
  EXPECT_EQ(outcome.status, Status::fail);
  ASSERT_EQ(outcome.cause, fault.cause) << outcome.reason;
  if (const std::size_t equals = fault.particular.find('='); equals != std::string::npos) {
    EXPECT_THAT(outcome.diagnosis.particulars,
                Contains(testing::Pair(fault.particular.substr(0, equals),
                                       fault.particular.substr(equals + 1))));
  }
  ASSERT_EQ(!outcome.diagnosis.passes_with.empty(), fault.has_flags)
      << outcome.diagnosis.passes_with;
  if (fault.has_flags) {
    EXPECT_EQ(dump.check(outcome.diagnosis.passes_with).status, Status::pass)
        << outcome.diagnosis.passes_with;
  }
}

TEST_P(FaultyPort, PassesOnceMended) {
  // The port has PyTorch's normals only on libm.
  const bool needs_libm = GetParam().recipe == "torch.normal";
  const Quirks mended{.maths = needs_libm ? Maths::libm : Maths::gpu};
  EXPECT_EQ(Dump(GetParam(), mended).check(needs_libm ? "--require bounded" : "").status,
            Status::pass);
  Port port({});
  const reports::Tally tally = tally_of(run_matching(port, GetParam().cases));
  EXPECT_EQ(tally[Status::fail] + tally[Status::error], 0);
}

INSTANTIATE_TEST_SUITE_P(Corpus, FaultyPort, testing::ValuesIn(faults()),
                         [](const auto& each) { return each.param.name; });

TEST(Corpus, HasEveryCause) {
  std::set<std::string> causes;
  for (const Fault& fault : faults()) {
    causes.insert(fault.cause);
  }
  EXPECT_THAT(causes,
              testing::UnorderedElementsAre(
                  "signed-umulhi", "seed-truncated", "offset-truncated", "wrong-offset",
                  "wrong-rounds", "wrong-order", "wrong-block", "other-release", "other-gpu",
                  "inexact-math", "unwritten", "signed-zero", "wrong-stride", "not-conjugated",
                  "wrong-transform", "wrong-parameter", "wrong-rounding", "unknown"));
}

TEST(Corpus, APortOnLibmPassesWithinBounds) {
  Port port({.maths = Maths::libm});
  const reports::Report report =
      run_matching(port, {"bitwise.*.n1025"}, {.require = Requirement::bounded});
  EXPECT_EQ(verdict_of(report), Status::pass);
  EXPECT_GE(bounded_passes(report), 4);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Fault& fault) { return out << fault.name; }

}  // namespace samebits::conformance::corpus
