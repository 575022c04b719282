#include <fmt/format.h>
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
using testing::Not;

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
  EXPECT_EQ(case_of(kCheck + "torch_randn_latent.npy torch.normal --seed 987654").at("cause"),
            "unknown");
}

TEST(CheckSpecimens, ACauchyFromFlagGemsHasBlock512) {
  const std::string line = kCheck + "cauchy_unknown_block.npy flaggems.cauchy --seed 7";
  for (const char* block : {"", " --block 256", " --block 4096"}) {
    const json result = case_of(line + block);
    EXPECT_EQ(result.at("cause"), "wrong-block");
    EXPECT_EQ(result.at("passes_with"), "--block 512");
    EXPECT_EQ(result.at("passing_parameters").dump(), R"({"block":"512"})");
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
  EXPECT_EQ(case_of(line + " --gpu any").at("particulars").at("gpu"), "t4, rtx2070-super");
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
  /// Saves a recipe's values in a wider type.
  template <typename Wide>
  void save_copy(const std::string& recipe, const std::string& name) const {
    run("samebits generate " + recipe + " --count 500 > narrow.txt");
    std::vector<float> narrow(500);
    conformance::ArrayReader(folder_ / "narrow.txt", {DType::float32}).read(0, narrow);
    save(name, std::vector<Wide>(narrow.begin(), narrow.end()));
  }
  void expect_wrong_dtype(const std::string& arguments, const std::string& flags) const {
    const json result = check(arguments);
    EXPECT_EQ(result.value("cause", ""), "wrong-dtype") << arguments;
    EXPECT_EQ(result.value("passes_with", ""), flags) << arguments;
    EXPECT_EQ(check(arguments + " " + flags).at("status"), "pass") << arguments;
  }
  void expect_undecided(const std::string& arguments, const std::string& why) const {
    const Finished finished = shell(here("samebits check " + arguments));
    EXPECT_EQ(finished.status, 2) << arguments;
    EXPECT_THAT(finished.out, AllOf(HasSubstr("undecided"), HasSubstr(why)));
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
  EXPECT_EQ(check("<(cat rounded.txt) conj --input <(cat in.txt)").at("status"), "fail");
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

TEST_F(CheckFiles, TheStreamOfTheFilesOwnTypeCounts) {
  const std::string normal = " torch.normal --seed 7";
  save_copy<double>(normal, "double.npy");
  expect_wrong_dtype("double.npy" + normal, "--dtype float32");
  EXPECT_EQ(case_of(here("cat double.npy | samebits check -" + normal)).at("passes_with"),
            "--dtype float32");
  for (const std::string narrow : {" --dtype bfloat16", " --dtype float16"}) {
    save_copy<float>(normal + narrow, "float.npy");
    expect_wrong_dtype("float.npy" + normal, narrow.substr(1));
  }
  save_wide(normal);
  expect_wrong_dtype("wide.npy" + normal, "--dtype float32 --require bounded");
  EXPECT_EQ(check("double.npy torch.normal --seed 987654").at("cause"), "unknown");

  // Triton has no float64 stream, and FlagGems' is its float32 one widened.
  for (const std::string recipe : {" triton.randn --seed 7", " flaggems.cauchy --seed 7"}) {
    save_copy<double>(recipe, "double.npy");
    EXPECT_EQ(check("double.npy" + recipe).at("level"), "exact");
  }
}

TEST_F(CheckFiles, TriesTheTypesThatAFileDoesNotState) {
  const std::string normal = " torch.normal --seed 7";
  run("samebits generate" + normal + " --count 500 --dtype float64 > a.txt");
  expect_wrong_dtype("a.txt" + normal, "--dtype float64");
  EXPECT_EQ(case_of(here("cat a.txt | samebits check -" + normal)).at("passes_with"),
            "--dtype float64");
  run("samebits generate" + normal + " --count 500 --dtype float16 -o a.bin");
  expect_wrong_dtype("a.bin" + normal, "--dtype float16");
  run("samebits generate" + normal + " --count 500 --dtype bfloat16 -o bits.npy");
  expect_wrong_dtype("bits.npy" + normal, "--dtype bfloat16");
  run("samebits generate torch.dropout --seed 5 --count 4096 --dtype bfloat16 --torch 2.11 "
      "-o mask.npy");
  expect_wrong_dtype("mask.npy torch.dropout --seed 5", "--dtype float16");
  EXPECT_EQ(check("mask.npy torch.dropout --seed 5").at("particulars").at("dtype"),
            "float16, bfloat16");
}

TEST_F(CheckFiles, DigitsAreNotRoundedToA16BitType) {
  run("samebits generate torch.normal --seed 7 --count 20 > a.txt");
  expect_refusal(here("samebits check a.txt torch.normal --seed 7 --dtype bfloat16"),
                 "not a value of bfloat16");
}

TEST_F(CheckFiles, EveryVerdictSaysHowTheFileWasRead) {
  run("samebits generate triton.rand --seed 7 --shape 6,5 -o a.npy");
  const std::string read = "was read as float32 (6, 5) from .npy";
  for (const std::string flags :
       {"--seed 7", "--seed 7 --rounds 7", "--seed 7 --rounds 7 --waive wrong-rounds"}) {
    const std::string line = here("samebits check a.npy triton.rand " + flags);
    EXPECT_THAT(shell(line).out, HasSubstr(read)) << flags;
    for (const std::string report : {"r.json", "r.html", "r.xml", "r.md"}) {
      EXPECT_THAT(
          shell(fmt::format("{0} --report {1} > log; tr -d '\\\\' < {1}", line, report)).out,
          HasSubstr(read))
          << flags << " " << report;
    }
  }
  const Finished refusal = shell(here("samebits check a.npy triton.rand --seed 7 --shape 6,6"));
  EXPECT_THAT(refusal.err, AllOf(HasSubstr(read), Not(HasSubstr("--"))));
  EXPECT_THAT(case_of(kCheck + "conj_flaggems_output.npy conj --input conj_input.npy").at("reason"),
              AllOf(HasSubstr("the file was read as complex64"),
                    HasSubstr("the input was read as complex64")));
}

TEST_F(CheckFiles, PrintedDecimalsHaveALevelOfTheirOwn) {
  run("samebits generate triton.randn --seed 5 --count 500 > full.txt");
  run(R"(awk '{printf "%.4f\n", $1}' full.txt > short.txt)");
  const std::string recipe = " triton.randn --seed 5";
  EXPECT_EQ(check("full.txt" + recipe + " --require exact --report full.json").at("level"),
            "exact");
  EXPECT_EQ(check("short.txt" + recipe + " --report short.json").at("level"), "printed");
  EXPECT_EQ(check("short.txt" + recipe + " --require bounded").at("level"), "printed");
  EXPECT_THAT(shell(here("samebits check short.txt" + recipe)).out, HasSubstr("level printed"));
  EXPECT_EQ(json::parse(shell(here("cat short.json")).out).at("summary").at("pass_as_printed"), 1);
  const Finished diff = shell(here("samebits report diff full.json short.json"));
  EXPECT_EQ(diff.status, 1);
  EXPECT_THAT(diff.out, HasSubstr("only as printed"));
  expect_undecided("short.txt" + recipe + " --require exact", "--require exact asks for bits");
  EXPECT_EQ(check("short.txt" + recipe + " --rounds 7 --require exact").at("cause"),
            "wrong-rounds");
}

TEST_F(CheckFiles, APrintedNanIsNotExact) {
  run(R"(printf '0.5+0.25j\n1.5+nanj\n' > in.txt && printf '0.5-0.25j\n1.5+nanj\n' > out.txt)");
  EXPECT_EQ(check("out.txt conj --input in.txt").at("level"), "printed");
  expect_undecided("out.txt conj --input in.txt --require exact", "NaNs without their bits");
}

TEST_F(CheckFiles, DecimalsThatShowNothingAreUndecided) {
  const auto print = [&](const std::string& recipe, const std::string& count) {
    run("samebits generate " + recipe + " --count " + count +
        R"( | awk '{printf "%.4f\n", $1}' > a.txt)");
    return "a.txt " + recipe;
  };
  for (const char* recipe :
       {"torch.uniform --seed 1 --high 1e-6", "torch.normal --seed 1 --std 1e-6",
        "torch.normal --seed 1 --mean 1 --std 1e-6"}) {
    expect_undecided(print(recipe, "1000"), "too coarse");
  }
  EXPECT_EQ(check(print("torch.normal --seed 1 --std 1e-3", "1000")).at("status"), "pass");
  EXPECT_EQ(check(print("torch.normal --seed 1", "1")).at("status"), "pass");
  EXPECT_EQ(check(print("torch.bernoulli --seed 1", "8")).at("status"), "pass");

  const std::vector<float> tiny{1e-6F, 2e-6F, 3e-6F, 4e-6F, 5e-6F, 6e-6F};
  save("in.npy", {tiny.data(), DType::complex64, {3}});
  run("for n in 1 2 3; do echo 0.0000-0.0000j; done > out.txt");
  expect_undecided("out.txt conj --input in.npy", "too coarse");
}

TEST_F(CheckFiles, TriesTheGpusWhenNoneIsNamed) {
  const std::string normal = " torch.normal --seed 1234";
  const auto drawn_on = [&](const std::string& flags, const std::string& more = "") {
    run("samebits generate" + normal + flags + more + " -o a.npy");
    return check("a.npy" + normal + more);
  };
  const auto gpus_in = [](const json& result) {
    EXPECT_EQ(result.at("status"), "pass");
    return result.at("particulars").value("gpu", "");
  };
  EXPECT_EQ(gpus_in(drawn_on(" --count 16384 --gpu gtx1650")), "gtx1650");
  EXPECT_EQ(check("a.npy" + normal + " --gpu a100").at("passes_with"), "--gpu gtx1650");
  EXPECT_EQ(gpus_in(drawn_on(" --count 300000 --gpu a100")), "a100, a800");
  EXPECT_EQ(gpus_in(drawn_on(" --count 4000 --dtype complex64 --gpu orin-4sm")), "orin-4sm");
  EXPECT_EQ(gpus_in(drawn_on(" --count 16384 --sm-count 7 --threads-per-sm 1024")), "");
  EXPECT_THAT(drawn_on(" --gpu a100", " --count 1000000 --slice 7000:8000").at("reason"),
              HasSubstr("every named GPU but orin-4sm;"));
  EXPECT_EQ(drawn_on(" --count 16384 --sm-count 1 --threads-per-sm 512").at("cause"), "other-gpu");
  EXPECT_THAT(case_of(kCheck + "torch_randn_latent.npy" + normal).at("reason"),
              HasSubstr("every named GPU but orin-4sm, orin-8sm, gtx1050ti, gtx1650;"));
}

TEST_F(CheckFiles, OneWrongElementIsUnwrittenOnlyIfItLooksLikeAFill) {
  const auto cause = [&](const std::string& recipe, int line, const std::string& value) {
    run(fmt::format("samebits generate {} --count 100 | sed '{}s/.*/{}/' > a.txt", recipe, line,
                    value));
    return check("a.txt " + recipe).at("cause");
  };
  // Element 2 has the least uniform, where a Cauchy with no clamp breaks down.
  const std::string cauchy = "flaggems.cauchy --seed 1 --offset 91093888";
  for (const char* value : {"22877334", "inf", "nan", "0"}) {
    EXPECT_EQ(cause(cauchy, 3, value), "unknown") << value;
  }
  for (const char* value : {"22877334", "nan", "0.3"}) {
    EXPECT_EQ(cause(cauchy, 50, value), "unknown") << value;
  }
  for (const char* value : {"0", "-1"}) {
    EXPECT_EQ(cause(cauchy, 50, value), "unwritten") << value;
  }
  EXPECT_EQ(cause(cauchy, 100, "nan"), "unwritten");
}

TEST_F(CheckFiles, ANanHasNoDistanceInUlps) {
  run("samebits generate triton.randn --seed 5 --count 100 --hex | sed '7s/.*/7fc00000/' > a.txt");
  const json result = check("a.txt triton.randn --seed 5");
  EXPECT_EQ(result.at("mismatches"), 1);
  EXPECT_FALSE(result.contains("ulp_histogram"));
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
  expect_refusal(cauchy + "--seed 7 --input conj_input.npy", "takes no input");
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
