// Each limit, as a user meets it: what is at the limit is read, and what passes it is refused with
// little memory.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "cli/program.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

constexpr long kMiB = 1 << 20;

/// The inputs are made by the shell, since a command's peak memory starts at this process's.
constexpr std::string_view kTools = R"sh(
  many() { head -c "$1" /dev/zero | tr '\0' "$2"; }
  endless() { tr '\0' "$1" </dev/zero 2>&- || true; }
  repeated() { { yes "$2" 2>&- || true; } | head -n "$1" | tr -d '\n'; }
  word() { for shift in 0 8 16 24; do printf "\\$(printf %o $(($1 >> shift & 255)))"; done; }
  npy() {
    printf '\x93NUMPY\2\0'; word "$1"
    printf "%-$1s" "{'descr': '<u4', 'fortran_order': False, 'shape': ($2)}"; word 7
  }
  safetensors() {
    local header='{"x":{"dtype":"U32","shape":['$2'],"data_offsets":[0,4]},"__metadata__":'$3'}'
    word "$1"; word 0; printf %s "$header"; many $(($1 - ${#header})) ' '; word 7
  }
  nested() { many "$1" '['; many "$1" ']'; }
  report() { printf '{"more":'; "$@"; printf ,; tail -c +2 "$sound"; }
  padded() { cat "$1"; many $(($2 - $(wc -c <"$1"))) ' '; }
  check() { samebits check "$1" triton.randint --seed 1 --threads 1 --count 1 "${@:2}"; }
  quick() { samebits run --filter bitwise.triton.rand.n5 "$@"; }
  waived() { quick --backend cpu --waiver-file "$1"; }
)sh";

class Limits : public testing::Test {
 protected:
  Finished run(const std::string& line) const {
    return shell(fmt::format("cd {}; sound={}/tests/data/report-format-1.json; {} {}", folder_ / "",
                             SAMEBITS_SOURCE_DIR, kTools, line));
  }

  /// What is read gets a verdict, whichever that is.
  void expect_read(const std::string& line) const {
    const Finished finished = run(line);
    EXPECT_THAT(finished.out, testing::ContainsRegex("PASS|FAIL")) << line << ": " << finished.err;
  }

  /// `more_mib` is beyond what a run of one small case takes.
  void expect_refused(const std::string& line, const std::string& limit, long more_mib = 8) const {
    static const long usual_kilobytes = run("quick --backend cpu").peak_kilobytes;
    SCOPED_TRACE(line);
    const Finished finished = run(line);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, testing::HasSubstr(limit));
    EXPECT_EQ(std::ranges::count(finished.err, '\n'), 1) << finished.err;
    expect_peak_below(finished, usual_kilobytes + 1024 * more_mib);
  }

 private:
  ScratchFolder folder_;
};

TEST_F(Limits, Headers) {
  expect_read("npy 1048576 1, >a; check a");
  expect_refused("npy 1048577 1, >a; check a", "the limit is 1 MiB");
  expect_read("safetensors 8388608 1 {} >a; check a");
  expect_refused("safetensors 8388609 1 {} >a; check a", "the limit is 8 MiB");
  expect_refused(R"({ printf '\x93NUMPY\2\0\xff\xff\xff\xff'; endless x; } | check -)",
                 "the limit is 1 MiB");
  expect_refused(R"({ printf '\xff\xff\xff\xff\0\0\0\0{"'; endless x; } | check -)",
                 "the limit is 8 MiB");
}

TEST_F(Limits, Rank) {
  expect_read("npy 300 $(repeated 64 1,) | check -");
  expect_refused("npy 300 $(repeated 65 1,) | check -", "more than 64 dimensions");
  expect_read("safetensors 300 $(repeated 63 1,)1 {} | check -");
  expect_refused("safetensors 300 $(repeated 64 1,)1 {} | check -", "at most 64 dimensions");
  expect_read("{ many 64 '['; echo 7; many 64 ']'; } | check -");
  expect_refused("{ many 65 '['; echo 7; many 65 ']'; } | check -", "more than 64 deep");
  expect_refused("nested 1000000 | check -", "more than 64 deep");
  expect_read("echo 7 | check - --shape $(repeated 64 1,)");
  expect_refused("echo 7 | check - --shape $(repeated 65 1,)", "at most 64");
}

TEST_F(Limits, ElementCount) {
  const std::string last =
      "echo 7 | samebits check - triton.randint --seed 1 --slice 288230376151711743: --count ";
  expect_read(last + "288230376151711744");
  expect_refused(last + "288230376151711745", "288230376151711744");
  expect_refused("npy 99 9223372036854775807, | check -", "it has 1 of its 9223372036854775807");
  expect_refused("npy 99 4294967296,2147483648 | check -", "2^63 elements");
  expect_refused("safetensors 200 4294967296,2147483648 {} | check -", "2^63 elements");
}

TEST_F(Limits, Text) {
  expect_read(fmt::format("{{ printf '7 #'; many {} x; echo; }} | check -", 64 * kMiB - 3));
  expect_refused(fmt::format("{{ printf '7 #'; many {} x; }} >a; check a", 64 * kMiB - 2),
                 "line 1 is longer than 64 MiB");
  expect_refused("endless 7 | check -", "longer than 64 MiB");
  expect_read("{ printf 7.; many 4094 0; } | check -");
  expect_refused("{ printf 7.; many 4095 0; } | check -", "more than 4096 characters");
  expect_read("{ printf 7; many 2097151 ,; } | check - --column 0");
  expect_refused("{ echo 7,; many 2097152 ,; } | check -", "more than 2097152 cells", 48);
}

TEST_F(Limits, Pipes) {
  // What is at the limit gets as far as being counted.
  expect_refused(fmt::format("head -c {} /dev/zero | check -", 128 * kMiB + 256),
                 "33554496 elements");
  expect_refused(fmt::format("head -c {} /dev/zero | check -", 128 * kMiB + 257),
                 "more than 128 MiB and 256 bytes");
  expect_refused("{ yes 7 2>&- || true; } | check -", "more than 128 MiB and 256 bytes");
  expect_refused("check /dev/zero", "a device, which has no end");
}

TEST_F(Limits, Reports) {
  expect_read(fmt::format("padded $sound {} >a; samebits report show a", 64 * kMiB));
  expect_refused("echo >>a; samebits report show a", "larger than 64 MiB");
  // Only its length shows that this is no report.
  expect_refused("{ echo {; endless ' '; } | samebits report show -", "larger than 64 MiB", 72);
  expect_refused("samebits report show /dev/zero", "does not begin with {");
  expect_refused("endless '[' | samebits report show -", "does not begin with {");
  expect_read("report nested 31 | samebits report show -");
  expect_refused("report nested 32 | samebits report show -", "more than 32 levels deep");
  expect_refused("report nested 1000000 | samebits report show -", "more than 32 levels deep");
}

TEST_F(Limits, PicturesOfAReport) {
  const std::string shown = R"sh(
    map='{"pictures":{"map":{"levels":[[]]}}}' profile='{"pictures":{"errors":{}}}'
    show() {
      { printf '{"format_version":1,"cases":['; repeated "$1" "$2,"; echo '{}]}'; } >a
      samebits report show a
    }; show )sh";
  // What is at the limit gets as far as the next field.
  expect_refused(shown + "131072 $map", "environment", 128);
  expect_refused(shown + "131073 $map", "more than 131072 levels in all", 128);
  expect_refused(shown + "32768 $profile", "environment", 32);
  expect_refused(shown + "32769 $profile", "more than 32768 profiles", 32);
}

TEST_F(Limits, ValuesAndDepthOfJson) {
  const std::string manifest =
      R"(manifest() { { printf '{"format_version":1,"more":'; "$@"; echo }; } >manifest.json; };
    values() { printf '['; repeated $(($1 - 4)) 0,; printf '0]'; }; )";
  // The folder has no answer, so a manifest that is read gives a run with no case.
  expect_refused(manifest + "manifest values 4194304; quick --backend ./", "ran no case", 200);
  expect_refused(manifest + "manifest values 4194305; quick --backend ./",
                 "more than 4194304 values", 16);
  expect_refused(manifest + "manifest nested 31; quick --backend ./", "ran no case");
  expect_refused(manifest + "manifest nested 32; quick --backend ./", "more than 32 levels deep");
  expect_refused(manifest + "manifest nested 1000000; quick --backend ./",
                 "more than 32 levels deep");
  expect_refused("truncate -s 67108865 manifest.json; quick --backend ./", "larger than 64 MiB");
  expect_read("safetensors 200 1 $(nested 31) | check -");
  expect_refused("safetensors 200 1 $(nested 32) | check -", "more than 32 levels deep");
}

TEST_F(Limits, MessagesOfAWorker) {
  const std::string sent =
      R"( >sent; printf '#!/bin/sh\nexec cat sent - <&3 >&3 2>&-' >worker; chmod +x worker
    SAMEBITS_PYTHON=./worker quick --backend triton)";
  const std::string message = R"({ printf '{"error":"it is read"}'; many )";
  expect_refused(message + "1048554 ' '; echo; }" + sent, "it is read");
  expect_refused(message + "1048555 ' '; echo; }" + sent, "longer than 1 MiB");
  expect_refused("{ nested 100000; echo; }" + sent, "more than 32 levels deep");
}

TEST_F(Limits, Waivers) {
  expect_read("many 1048576 '#' >a; waived a");
  expect_refused("many 1048577 '#' >a; waived a", "larger than 1 MiB");
  expect_refused("waived <(endless '#')", "larger than 1 MiB");
  expect_refused("waived /dev/zero", "a device, which has no end");
  // Nothing so deep is a waiver, but what is at the limit is parsed.
  expect_refused("{ printf a=; nested 32; } >a; waived a", "each waiver must begin");
  expect_refused("{ printf a=; nested 33; } >a; waived a", "more than 32 levels deep");
  expect_refused("{ repeated 31 a.; echo a=1; } >a; waived a", "each waiver must begin");
  expect_refused("{ repeated 32 a.; echo a=1; } >a; waived a", "more than 32 levels deep");
  expect_refused("{ repeated 500000 a.; echo a=1; } >a; waived a", "more than 32 levels deep");
}

}  // namespace
}  // namespace samebits
