#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/program.hpp"
#include "samebits/conformance/array_reader.hpp"
#include "samebits/conformance/detail/array_writer.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

const std::string kCheck = "cd '" SAMEBITS_SOURCE_DIR "/tests/data' && samebits check ";

/// The one case of the report, after seeing that the exit status goes with it.
json case_of(const std::string& line) {
  const Finished finished = shell(line + " --report -");
  EXPECT_EQ(finished.err, "");
  const json cases = json::parse(finished.out).at("cases");
  EXPECT_EQ(cases.size(), 1);
  EXPECT_EQ(finished.status, cases.at(0).at("status") == "pass" ? 0 : 1);
  return cases.at(0);
}

TEST(CheckSpecimens, ALatentFromPyTorchIsRight) {
  const json result = case_of(kCheck + "torch_randn_latent.npy torch.normal --seed 1234");
  EXPECT_EQ(result.at("id"), "bitwise.torch.normal.n16384");
  EXPECT_EQ(result.at("backend"), "file");
  EXPECT_EQ(result.at("status"), "pass");
  EXPECT_EQ(result.at("level"), "exact");
  EXPECT_EQ(case_of(kCheck + "torch_randn_latent.npy torch.normal --seed 1235").at("cause"),
            "unknown");
}

TEST(CheckSpecimens, ACauchyFromFlagGemsHasBlock512) {
  const std::string line = kCheck + "cauchy_unknown_block.npy flaggems.cauchy --seed 7";
  for (const char* block : {"", " --block 256", " --block 4096"}) {
    const json result = case_of(line + block);
    EXPECT_EQ(result.at("cause"), "wrong-block");
    EXPECT_EQ(result.at("passes_with"), "--block 512");
  }
  EXPECT_EQ(case_of(line).at("also_fits"), json::array({"wrong-order"}));
  EXPECT_THAT(shell(line).out,
              AllOf(HasSubstr("cause: wrong-block"), HasSubstr("values of BLOCK 512"),
                    HasSubstr("passes with: --block 512")));
  EXPECT_EQ(case_of(line + " --block 512").at("status"), "pass");
  const json any = case_of(line + " --block any");
  EXPECT_EQ(any.at("status"), "pass");
  EXPECT_EQ(any.at("particulars").at("block"), "512");
  EXPECT_EQ(case_of(line + " --block any --offset 4").at("cause"), "wrong-offset");
}

TEST(CheckSpecimens, TheSecondCallOfFlagGemsStartsAtItsOwnOffset) {
  EXPECT_EQ(
      case_of(kCheck + "flaggems_cauchy_first_call.npy flaggems.cauchy --seed 42").at("status"),
      "pass");
  const std::string second = kCheck + "flaggems_cauchy_second_call.npy flaggems.cauchy --seed 42";
  const json result = case_of(second);
  EXPECT_EQ(result.at("cause"), "wrong-offset");
  EXPECT_EQ(result.at("passes_with"), "--offset 28");
  EXPECT_EQ(case_of(second + " --offset 28").at("status"), "pass");
}

TEST(CheckSpecimens, TheConjugateFromFlagGemsHasTheWrongStride) {
  const json result = case_of(kCheck + "conj_flaggems_output.npy conj --input conj_input.npy");
  EXPECT_EQ(result.at("cause"), "wrong-stride");
  EXPECT_EQ(result.at("mismatches"), 11);
  EXPECT_EQ(case_of(kCheck + "conj_input.npy conj --input conj_input.npy").at("cause"),
            "not-conjugated");
}

TEST(CheckCommand, TakesTheDtypeFromTheFileAndAPartFromTheFlags) {
  const ScratchFolder folder;
  const std::string file = folder / "part.npy";
  const std::string tensor = " torch.normal --seed 3 --shape 300,200 --slice 7:290,5:90";
  ASSERT_EQ(shell("samebits generate" + tensor + " --gpu t4 --dtype float16 -o " + file).status, 0);
  const std::string line = "samebits check " + file + tensor;
  EXPECT_EQ(case_of(line + " --gpu t4").at("status"), "pass");
  EXPECT_EQ(case_of(line + " --gpu a100").at("passes_with"), "--gpu t4");
  EXPECT_EQ(case_of(line + " --gpu any").at("particulars").at("gpu"), "t4");
}

TEST(CheckCommand, KnowsAReleaseByTheWidthOfItsWords) {
  const ScratchFolder folder;
  const std::string recipe = " triton.randint --seed 3 --offset-bits 64 --count 9";
  ASSERT_EQ(shell("samebits generate" + recipe + " --triton 3.1 -o " + folder / "a.npy").status, 0);
  EXPECT_EQ(case_of("samebits check " + folder / "a.npy" + recipe).at("cause"), "other-release");
}

/// Checks values that awk has printed with `format` against offset 0.
std::string printed(const std::string& flags, const std::string& format) {
  return "samebits generate triton.randn --seed 5 " + flags + R"( | awk '{printf ")" + format +
         R"(\n", $1}' | samebits check - triton.randn --seed 5)";
}

TEST(CheckCommand, ComparesDecimalsAtTheirPrecisionAndSaysSo) {
  const std::string line = printed("--count 500", "%.4f");
  EXPECT_THAT(shell(line).out,
              AllOf(HasSubstr("PASS"), HasSubstr("printed precision, 4 decimal places")));
  EXPECT_EQ(case_of(line).at("precision"), "4 decimal places");
  EXPECT_EQ(case_of(printed("--count 500 --offset 77777", "%.2f")).at("passes_with"),
            "--offset 77777");
  EXPECT_EQ(case_of(printed("--count 500", "%.4f") + " --rounds 7").at("cause"), "wrong-rounds");
  EXPECT_EQ(case_of(printed("--count 500 | sort", "%.4f")).at("cause"), "wrong-order");
}

TEST(CheckCommand, NamesNoCauseThatAFewDigitsFitByChance) {
  const json result = case_of(printed("--count 2 --offset 9", "%.2f"));
  EXPECT_EQ(result.at("cause"), "unknown");
  EXPECT_THAT(result.at("reason"), HasSubstr("too few or too coarse"));
}

TEST(CheckCommand, HoldsOnlyAFewChunksOfALargeFile) {
  const ScratchFolder folder;
  const std::string recipe = " triton.rand4x --seed 1 --dtype float32";
  ASSERT_EQ(shell("samebits generate" + recipe + " --count 67108864 --offset 5 -o " + folder / "a")
                .status,
            0);
  const Finished finished = shell("samebits check " + folder / "a" + recipe);
  EXPECT_THAT(finished.out, HasSubstr("passes with: --offset 5"));
  expect_peak_below(finished, 200L * 1024);
}

/// Runs lines of shell in a folder of their own.
class CheckFiles : public testing::Test {
 protected:
  std::string here(const std::string& line) const {
    return std::string("cd '").append(folder_ / "").append("' && ").append(line);
  }
  void run(const std::string& line) const { ASSERT_EQ(shell(here(line)).status, 0); }
  json check(const std::string& arguments) const {
    return case_of(here("samebits check " + arguments));
  }
  void save(const std::string& name, const ConstView& values) const {
    conformance::ArrayWriter writer(folder_ / name, conformance::ArrayFormat::npy, values.dtype(),
                                    values.shape());
    writer.write(values);
    writer.commit();
  }
  /// Saves a recipe's float32 values as wide.npy, in float64 and with bits that float32 lacks.
  void save_wide(const std::string& recipe) const {
    run("samebits generate " + recipe + " --count 500 -o narrow.npy");
    std::vector<float> narrow(500);
    conformance::ArrayReader(folder_ / "narrow.npy").read(0, narrow);
    std::vector<double> wide(narrow.begin(), narrow.end());
    for (double& value : wide) {
      value *= 1 + 0x1p-30;
    }
    save("wide.npy", wide);
  }

 private:
  ScratchFolder folder_;
};

TEST_F(CheckFiles, AnInputWithTheDigitsOfComplex128IsNotRounded) {
  run("echo 0.3333333333333333+0.6666666666666666j > in.txt");
  run("echo 0.3333333333333333-0.6666666666666666j > right.txt");
  run("echo 0.3333333432674408-0.6666666865348816j > rounded.txt");
  const std::vector<double> right{1.0 / 3, -2.0 / 3};
  save("right.npy", {right.data(), DType::complex128, {1}});
  EXPECT_EQ(check("right.txt conj --input in.txt").at("status"), "pass");
  EXPECT_EQ(check("right.npy conj --input in.txt").at("status"), "pass");
  EXPECT_EQ(check("rounded.txt conj --input in.txt").at("status"), "fail");
}

TEST_F(CheckFiles, AnInputCountsAtItsPrintedPrecision) {
  run("echo 0.3333+0.6667j > in.txt");
  run("echo 0.333333-0.666667j > right.txt && echo 0.333333-0.666767j > wrong.txt");
  const std::vector<float> values{1.0F / 3, -2.0F / 3, 0.3334F, -2.0F / 3};
  save("right.npy", {values.data(), DType::complex64, {1}});
  save("wrong.npy", {&values[2], DType::complex64, {1}});
  const json result = check("right.npy conj --input in.txt");
  EXPECT_EQ(result.at("status"), "pass");
  EXPECT_EQ(result.at("precision"), "4 decimal places in the input");
  EXPECT_EQ(check("right.txt conj --input in.txt").at("status"), "pass");
  EXPECT_EQ(check("in.txt conj --input in.txt").at("status"), "fail");
  for (const std::string wrong : {"wrong.npy", "wrong.txt"}) {
    EXPECT_EQ(check(wrong + " conj --input in.txt").at("status"), "fail");
  }
}

TEST_F(CheckFiles, AHeaderMustNotContradictTheShape) {
  const std::string generate = "samebits generate triton.rand --seed 7 --shape 6,5 -o ";
  run(generate + "a.npy && " + generate + "a.csv");
  expect_refusal(here("samebits check a.npy triton.rand --seed 7 --shape 5,6"), "shape (6, 5)");
  EXPECT_EQ(check("a.npy triton.rand --seed 7 --shape 1,6,5").at("status"), "pass");
  EXPECT_EQ(check("a.npy triton.rand --seed 7 --count 30").at("status"), "pass");
  EXPECT_EQ(check("a.csv triton.rand --seed 7 --shape 5,6").at("status"), "pass");
  const std::vector<float> zeros(12);
  save("in.npy", {zeros.data(), DType::complex64, {2, 3}});
  save("out.npy", {zeros.data(), DType::complex64, {3, 2}});
  expect_refusal(here("samebits check out.npy conj --input in.npy"), "input has (2, 3)");
}

TEST_F(CheckFiles, OnlyABoundedCheckOfATransformRoundsFloat64) {
  save_wide("triton.randn --seed 7");
  const json result = check("wide.npy triton.randn --seed 7 --require bounded");
  EXPECT_EQ(result.at("status"), "pass");
  EXPECT_THAT(result.at("reason"), HasSubstr("rounded to float32"));
  EXPECT_EQ(check("wide.npy triton.randn --seed 7 --rounds 7 --require bounded").at("cause"),
            "wrong-rounds");
  expect_refusal(here("samebits check wide.npy triton.randn --seed 7"), "--require bounded");
  save_wide("triton.rand --seed 7");
  expect_refusal(here("samebits check wide.npy triton.rand --seed 7 --require bounded"), "float64");
}

TEST_F(CheckFiles, SaysWhichTypeWasAssumed) {
  const std::string normal = "torch.normal --seed 7 --gpu h200";
  save_wide(normal);
  const std::string advice = " --dtype float32 --require bounded";
  EXPECT_THAT(check("wide.npy " + normal).at("reason"), HasSubstr(advice));
  EXPECT_EQ(check("wide.npy " + normal + advice).at("status"), "pass");
  run("samebits generate " + normal + " --count 500 --dtype float64 > a.txt");
  EXPECT_THAT(check("a.txt " + normal).at("reason"), HasSubstr("read as float32, so give --dtype"));
  run("samebits generate torch.dropout --seed 5 --count 4096 --dtype bfloat16 -o mask.npy");
  EXPECT_THAT(check("mask.npy torch.dropout --seed 5").at("reason"),
              HasSubstr("input was taken to be float32, so give --dtype"));
}

TEST_F(CheckFiles, NamesAFaultAtAnyLaunch) {
  const std::string cauchy = "samebits generate flaggems.cauchy --seed 7 --block 256 --count 3000";
  run(cauchy + " -o low.npy");
  const json result = check("low.npy flaggems.cauchy --seed 4294967303 --block any");
  EXPECT_EQ(result.at("cause"), "seed-truncated");
  EXPECT_EQ(result.at("particulars").at("block"), "256");
  run(cauchy + " | awk '{print (NR > 2990 ? 0 : $1)}' > tail.txt");
  EXPECT_EQ(check("tail.txt flaggems.cauchy --seed 7 --block any").at("cause"), "unwritten");
}

TEST(CheckCommand, RefusesWhatDoesNotGoTogether) {
  const std::string cauchy = kCheck + "cauchy_unknown_block.npy flaggems.cauchy ";
  expect_refusal(cauchy, "seed is required");
  expect_refusal(cauchy + "--seed 7 --count 100", "8192");
  expect_refusal(cauchy + "--seed 7 --dtype float16", "float32");
  expect_refusal(cauchy + "--seed 7 --slice 0:8192", "--count or --shape");
  expect_refusal(cauchy + "--seed 7 --input conj_input.npy", "only for conj");
  expect_refusal(cauchy + "--seed 7 --require close", "choose from");
  expect_refusal(kCheck + "cauchy_unknown_block.npy curand.bits --seed 7", "holds float32");
  expect_refusal(kCheck + "torch_randn_latent.npy torch.normal --seed 1 --gpu any --sm-count 80",
                 "with any gpu");
  expect_refusal(kCheck + "absent.npy triton.rand --seed 7", "absent.npy");
  expect_refusal(kCheck + "conj_input.npy conj", "--input");
  expect_refusal(kCheck + "conj_input.npy conj --input conj_input.npy --seed 1", "no --seed");
  expect_refusal(kCheck + "conj_input.npy conj --input torch_randn_latent.npy", "16384");
}

}  // namespace
}  // namespace samebits
