// libFuzzer's entry. SAMEBITS_FUZZ_TARGET names the target.

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "../targets.hpp"
#include "samebits/detail/names.hpp"

namespace {

bool (*run)(std::string_view) = nullptr;

/// Changing bytes seldom makes these of a number.
constexpr std::array kEdges = std::to_array<std::string_view>({"0",
                                                               "1",
                                                               "2",
                                                               "-1",
                                                               "0.5",
                                                               "15",
                                                               "64",
                                                               "255",
                                                               "256",
                                                               "512",
                                                               "65504",
                                                               "2147483647",
                                                               "2147483648",
                                                               "4294967295",
                                                               "4294967296",
                                                               "288230376151711744",
                                                               "9223372036854775807",
                                                               "9223372036854775808",
                                                               "-9223372036854775808",
                                                               "18446744073709551612",
                                                               "18446744073709551615",
                                                               "18446744073709551616",
                                                               "5e-324",
                                                               "1e-45",
                                                               "3.4e38",
                                                               "1e39",
                                                               "1.7e308",
                                                               "-1.7e308",
                                                               "1e999",
                                                               "null",
                                                               "nan",
                                                               "inf"});

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  const char* const name = std::getenv("SAMEBITS_FUZZ_TARGET");
  try {
    run = samebits::row_named(samebits::fuzz::all_targets(), name != nullptr ? name : "",
                              "SAMEBITS_FUZZ_TARGET")
              .run;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "%s\n", error.what());
    std::_Exit(2);
  }
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  constexpr std::string_view kOfNumber = "0123456789.-";
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  const std::size_t digit = text.find_first_of("0123456789", random() % (size + 1));
  if (digit == std::string::npos || random() % 3 != 0) {
    return LLVMFuzzerMutate(data, size, most);
  }
  const std::size_t begin = text.find_last_not_of(kOfNumber, digit) + 1;
  text.replace(begin, text.find_first_not_of(kOfNumber, digit) - begin,
               kEdges.at(random() % kEdges.size()));
  return text.copy(reinterpret_cast<char*>(data), most);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  run({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
