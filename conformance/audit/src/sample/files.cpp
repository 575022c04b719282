// The audit of saved outputs: from files to calls, and from cases to a report.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "digest.hpp"
#include "elements.hpp"
#include "files/file.hpp"
#include "law.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/environment.hpp"
#include "sample/chunks.hpp"

namespace samebits::conformance {
namespace {

/// Further files are copied into one, since a process may hold as few as 256 descriptors.
constexpr std::size_t kOpenFiles = 32;

/// Whether the file is decimal text whose values were rounded to whole numbers to be printed. With
/// decimal places they are exact, but zeros and ones alone are a mask, which is too coarse to
/// judge.
bool prints_whole_numbers(const ArrayReader& file) {
  const CallOutput call(file);
  const auto is_rounded = [places = file.decimal_places()](double value, const PrintedInterval&) {
    return places > 0 ? value == 0 || value == 1 : !(std::abs(value - std::trunc(value)) > 0);
  };
  return file.decimal_places() && !file.precision() && for_each_value({&call, 1}, is_rounded);
}

/// The file's whole numbers, as floats that are good to a half.
CallOutput as_rounded_floats(const ArrayReader& file) {
  CallOutput call(file);
  call.dtype = is_integer(file.dtype()) ? DType::float64 : file.dtype();
  call.read = [file](std::int64_t first, std::int64_t count) {
    ArrayChunk chunk = file.read(first, count);
    const std::vector<double> values = widened(chunk.view());
    if (is_integer(chunk.dtype)) {
      const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
      chunk.dtype = DType::float64;
      chunk.bytes = std::vector<std::byte>(bytes.begin(), bytes.end());
    }
    chunk.intervals.resize(values.size());
    std::ranges::transform(values, chunk.intervals.begin(),
                           [](double value) { return PrintedInterval{value - 0.5, value + 0.5}; });
    return chunk;
  };
  return call;
}

/// Appends the call's bytes and then its intervals to `spool`, and reads them from there.
CallOutput spooled(CallOutput call, const File& spool) {
  const auto size = static_cast<std::int64_t>(size_of(call.dtype));
  const std::int64_t parts = parts_of(call.dtype);
  const std::int64_t bytes = spool.size();
  const std::int64_t intervals = bytes + element_count(call.shape) * size;
  constexpr auto kInterval = std::int64_t{sizeof(PrintedInterval)};
  for_each_chunk({&call, 1}, [&](const ArrayChunk& chunk, stats::Place first) {
    const auto part = static_cast<std::int64_t>(first.index);
    spool.write(bytes + part / parts * size, chunk.bytes);
    spool.write(intervals + part * kInterval, std::as_bytes(std::span(chunk.intervals)));
    return true;
  });
  const std::int64_t intervals_each = spool.size() > intervals ? parts : 0;
  call.read = [=, dtype = call.dtype](std::int64_t first, std::int64_t count) {
    ArrayChunk chunk{dtype, std::vector<std::byte>(count * size),
                     std::vector<PrintedInterval>(count * intervals_each)};
    spool.read(bytes + first * size, chunk.bytes);
    spool.read(intervals + first * parts * kInterval,
               std::as_writable_bytes(std::span(chunk.intervals)));
    return chunk;
  };
  return call;
}

std::uint64_t digest_of_calls(std::span<const CallOutput> calls) {
  std::uint64_t digest = 0;
  std::uint64_t earlier = 0;
  for_each_chunk(calls, [&](const ArrayChunk& chunk, stats::Place /*first*/) {
    digest += digest_of(chunk.view(), earlier);
    earlier += chunk.view().count();
    return true;
  });
  return digest;
}

/// One sentence for each way in which files were read.
std::vector<std::string> notes_on(std::span<const std::string> paths,
                                  std::span<const std::string> readings) {
  std::map<std::string_view, std::size_t> counts;
  for (const std::string& reading : readings) {
    ++counts[reading];
  }
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (const std::size_t count = std::exchange(counts[readings[i]], 0); count > 0) {
      notes.push_back(fmt::format("{} {} read as {}", name_for_messages(paths[i]),
                                  count == 1 ? "was" : fmt::format("and {} more were", count - 1),
                                  readings[i]));
    }
  }
  return notes;
}

}  // namespace

reports::Report audit_files(std::span<const std::string> paths, const ReadOptions& read_options,
                            const Distribution& distribution, const AuditOptions& options,
                            const std::string& command_line) {
  const reports::Clock::time_point start = reports::Clock::now();
  reports::Report report{reports::describe_host({.threads = 1}, command_line), {}};
  const std::optional<File> spool =
      paths.size() > kOpenFiles ? std::optional(File::temporary()) : std::nullopt;
  std::vector<CallOutput> calls;
  std::vector<std::string> readings;
  ReadOptions read = read_options;
  read.expects_words = spans_its_dtype(distribution);
  for (const std::string& path : paths) {
    const ArrayReader file(path, read);
    const bool is_rounded =
        !(read_options.dtype && is_integer(*read_options.dtype)) && prints_whole_numbers(file) &&
        !stats::is_discrete(law_of(distribution, file.dtype(), file.shape()).distribution);
    const CallOutput call = is_rounded ? as_rounded_floats(file) : CallOutput(file);
    calls.push_back(spool && calls.size() >= kOpenFiles ? spooled(call, *spool) : call);
    const std::optional<std::string> precision = is_rounded ? "whole numbers" : file.precision();
    readings.push_back(file.description() + (precision ? ", and judged to " + *precision : ""));
  }
  report.notes = notes_on(paths, readings);

  AuditOptions stated = options;
  stated.dtype_is_known |= read_options.dtype.has_value();
  AuditResult result = audit(calls, distribution, stated);
  report.environment.backends = {{"file", joined(paths, std::identity{}, " ")}};
  const std::uint64_t digest = digest_of_calls(calls);
  for (AuditFinding& finding : result.findings) {
    finding.digest = digest;
    report.cases.push_back({finding.id, "file", "audit", finding, command_line});
  }
  std::ranges::move(result.notes, std::back_inserter(report.notes));
  report.seconds = reports::seconds_since(start);
  return report;
}

}  // namespace samebits::conformance
