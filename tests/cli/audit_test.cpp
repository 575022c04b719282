#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/program.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string kAudit = "cd '" SAMEBITS_SOURCE_DIR "/tests/data' && samebits audit ";
const std::string kFirst = kAudit + "flaggems_cauchy_first_call.npy ";
const std::string kBoth = kFirst + "flaggems_cauchy_second_call.npy --distribution cauchy";

/// Those that have a cause.
json findings_in(const Finished& finished) {
  const json report = json::parse(finished.out);
  json findings = json::array();
  for (const json& result : report.at("cases")) {
    if (result.contains("cause")) {
      findings.push_back(result);
    }
  }
  return findings;
}

TEST(AuditCommand, FlagGemsCauchyCallsOverlap) {
  const Finished finished = shell(kBoth + " --median 0 --sigma 1 --report -");
  EXPECT_EQ(finished.status, 1);
  const json findings = findings_in(finished);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].at("id"), "audit.overlap");
  EXPECT_EQ(findings[0].at("cause"), "stream-overlap");
  EXPECT_LT(findings[0].at("p_value"), findings[0].at("threshold"));
  EXPECT_THAT(
      shell(kBoth).out,
      HasSubstr("72 of the second call's 100 values repeat the first's, 28 places earlier"));
}

TEST(AuditCommand, OneCallAlonePassesAndSaysWhatItCouldShow) {
  const Finished finished = shell(kFirst + "--distribution cauchy");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("100 values could have shown a CDF that is off by 0.3"));
  EXPECT_EQ(shell(kFirst + "--distribution cauchy --median -5").status, 1);
}

TEST(AuditCommand, AWaivedFindingIsShownAndDoesNotFail) {
  const Finished finished = shell(kBoth + " --waive stream-overlap --report -");
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(findings_in(finished).at(0).at("status"), "waived");
  EXPECT_THAT(shell(kBoth + " --waive stream-overlap").out, HasSubstr("waived: audit.overlap"));
  EXPECT_EQ(shell(kBoth + " --waive repeats").status, 1);
}

TEST(AuditCommand, FlagsSetTheBudgetAndHowTheCallsWereMade) {
  const json strict = findings_in(shell(kBoth + " --false-alarms 11e-12 --report -"));
  EXPECT_DOUBLE_EQ(strict.at(0).at("threshold").get<double>(), 1e-12);
  EXPECT_THAT(shell(kBoth + " --calls same-seed").out, HasSubstr("not-reproducible"));
}

TEST(AuditCommand, DecimalsAreJudgedAtTheirPrintedPrecision) {
  const ScratchFolder folder;
  const auto status_of = [&](double largest, int places) {
    std::mt19937 engine(1);
    std::ofstream file(folder / "u.txt");
    file << std::fixed << std::setprecision(places);
    for (int i = 0; i < 50'000; ++i) {
      file << largest * std::ldexp(static_cast<double>(engine()), -32) << '\n';
    }
    file.close();
    return samebits_with({"audit", folder / "u.txt", "--distribution", "uniform"}).status;
  };
  for (const int places : {2, 4}) {
    EXPECT_EQ(status_of(1, places), 0);
    EXPECT_EQ(status_of(0.95, places), 1);
  }
}

TEST(AuditCommand, WholeNumbersUnderAContinuousLawAreRoundedFloats) {
  const ScratchFolder folder;
  std::mt19937 engine(1);
  std::normal_distribution<double> normal(5e5, 1000);
  std::ofstream file(folder / "n.txt");
  for (int i = 0; i < 20'000; ++i) {
    file << std::lround(normal(engine)) << '\n';
  }
  file.close();
  const std::string path = folder / "n.txt";
  const std::string command = "samebits audit '" + path + "' --distribution normal --mean 5e5";
  for (const char* const dtype : {"", " --dtype float32", " --dtype float64"}) {
    EXPECT_EQ(shell(command + dtype + " --std 1000").status, 0) << dtype;
    EXPECT_EQ(shell(command + dtype + " --std 1200").status, 1) << dtype;
  }
}

TEST(AuditCommand, ShortestDecimalsOfFloat32RaiseNoAlarm) {
  const std::string law = " --median 1e6 --sigma 0.25";
  const Finished finished = shell("samebits generate flaggems.cauchy --seed 1 --count 50000" + law +
                                  " | samebits audit - --distribution cauchy" + law);
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
}

TEST(AuditCommand, AWaiverOfStraysPassesNoDeadSampler) {
  const std::string audit = " | samebits audit - --distribution uniform --dtype float32 --report -";
  const Finished dead = shell("seq 2 5001" + audit + " --waive out-of-range");
  EXPECT_EQ(dead.status, 1);
  EXPECT_EQ(json::parse(dead.out).at("summary").at("pass"), 0);
  EXPECT_EQ(findings_in(dead).at(1).at("reason"), "only 0 of 5000 values can occur at all");

  const std::string some = "{ samebits generate triton.rand --seed 1 --count 500; seq ";
  EXPECT_EQ(shell(some + "5; }" + audit + " --waive out-of-range").status, 0);
  EXPECT_EQ(shell(some + "5000; }" + audit + " --waive out-of-range").status, 1);
}

TEST(AuditCommand, TextTooCoarseToShowAnythingIsUndecided) {
  const std::string audit = " | samebits audit - --distribution ";
  const std::string mask = "samebits generate torch.bernoulli --seed 1 --count 1000";
  const std::vector<std::string> lines{
      "yes 0.0 | head -1000" + audit + "normal --std 0.02", mask + audit + "uniform",
      mask + R"( | awk '{printf "%.18e\n", $1}')" + audit + "uniform",
      "echo 0.5" + audit + "normal"};
  for (const std::string& line : lines) {
    const Finished finished = shell(line);
    EXPECT_EQ(finished.status, 2) << line;
    EXPECT_THAT(finished.err, HasSubstr("undecided")) << line;
  }
}

TEST(AuditCommand, WholeNumbersWithDecimalPlacesAreExact) {
  const std::string whole = "samebits generate torch.randint --high 1000 --seed 1 --count 5000";
  const std::string audit =
      " | samebits audit - --distribution uniform --high 1000 --dtype float32";
  EXPECT_EQ(shell(whole + audit).status, 0);
  EXPECT_EQ(shell(whole + R"( | awk '{printf "%.18e\n", $1}')" + audit).status, 1);
}

TEST(AuditCommand, LeavesNoValueOfATextUnjudged) {
  const std::string values = "samebits generate triton.randn --seed 42 --count 200";
  const std::string audit = " | samebits audit - --distribution normal";
  const auto edited = [&](const std::string& text, const std::string& script) {
    return text + " | sed '" + script + "'" + audit;
  };
  for (const char* const script : {"1s/.*/v = -4.31602e+08/", "1s/.*/v = 700/", "1s/.*/v = -20/"}) {
    expect_refusal(edited(values, script), "line 1");
  }
  EXPECT_EQ(shell(edited(values, "1s/.*/seed = 42/")).status, 0);

  const std::string rows = values + " | paste -d ' ' - - - -";
  expect_refusal(edited(rows, "s/ /  /2"), "empty column");
  expect_refusal(edited(rows, "s/$/  /"), "empty column");
  for (const char* const padding : {"s/$/ /", "s/^/    /", "s/ /  /g"}) {
    EXPECT_EQ(shell(edited(rows, padding)).status, 0) << padding;
  }
}

TEST(AuditCommand, ADtypeThatIsGivenMustHaveItsBits) {
  const std::string audit =
      "samebits generate torch.normal --seed 1 --count 5000 --dtype bfloat16 --hex | "
      "sed 's/$/0000/' | samebits audit - --distribution normal --dtype float32";
  const Finished finished = shell(audit);
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("cause: lost-precision"));
  EXPECT_EQ(shell(audit + " --waive lost-precision").status, 0);
}

TEST(AuditCommand, TakesMoreFilesThanItMayHoldOpenAndSaysHowTheyWereRead) {
  const ScratchFolder folder;
  const std::string audit = "cd '" + std::string(folder / "") + "' && ulimit -n 256 && " +
                            "samebits audit call* --distribution normal";
  const auto write_call = [&](int number, int seed) {
    std::mt19937 engine(seed);
    std::ofstream file(folder / ("call" + std::to_string(1000 + number)));
    for (int i = 0; i < 20; ++i) {
      file << std::fixed << std::normal_distribution<double>()(engine) << '\n';
    }
  };
  for (int call = 0; call < 600; ++call) {
    write_call(call, call);
  }
  const Finished sound = shell(audit);
  EXPECT_EQ(sound.status, 0) << sound.out << sound.err;
  EXPECT_THAT(sound.out, HasSubstr("'call1000' and 599 more were read as float"));
  write_call(599, 40);
  EXPECT_THAT(shell(audit).out, HasSubstr("20 of call 600's 20 values repeat call 41's"));
}

TEST(AuditCommand, RefusesBadUsage) {
  expect_refusal(kAudit + "- - --distribution cauchy <flaggems_cauchy_first_call.npy", "only one");
  expect_refusal(kFirst, "--distribution is required");
  expect_refusal(kFirst + "--distribution gama", "unknown distribution 'gama'");
  expect_refusal(kFirst + "--distribution randint", "randint needs high");
  expect_refusal(kFirst + "--distribution cauchy --calls same-seed", "at least two calls");
  expect_refusal(kFirst + "missing.npy --distribution cauchy", "missing.npy");
  expect_refusal(kBoth + " --std 2", "cauchy has no parameter 'std'");
  expect_refusal(kBoth + " --sigma 0", "sigma must be positive");
  expect_refusal(kBoth + " --sigma wide", "sigma must be a number");
  expect_refusal(kBoth + " --waive overlap", "unknown cause 'overlap'");
  expect_refusal(kBoth + " --false-alarms 0", "false-alarm budget");
  expect_refusal(kBoth + " --closed", "only a uniform");
}

}  // namespace
}  // namespace samebits
