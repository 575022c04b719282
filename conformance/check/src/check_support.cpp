#include "check_support.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

namespace samebits::conformance {

void describe_comparison(reports::Outcome& outcome, const std::optional<std::string>& precision) {
  reports::Comparison& comparison = *outcome.comparison;
  comparison.precision = precision.value_or("");
  if (outcome.status == reports::Status::pass) {
    const std::string level =
        comparison.mismatches > 0
            ? fmt::format("are within their bounds, and {} of them differ", comparison.mismatches)
            : std::string(precision ? "agree" : "have the same bits");
    outcome.reason =
        fmt::format("all {} elements {}{}", comparison.compared, level, outcome.reason);
  }
  if (precision) {
    outcome.reason += fmt::format("; decimals were compared at their printed precision, {}",
                                  comparison.precision);
  }
}

std::string how_read(std::string_view file, const ArrayReader& reader) {
  return fmt::format("; {} was read as {}", file, reader.description());
}

reports::Report report_of(std::string id, Layer layer, reports::Outcome outcome,
                          const Reading& reading, const CheckOptions& options,
                          reports::Clock::time_point start) {
  describe_comparison(outcome, reading.precision);
  if (outcome.status == reports::Status::pass && reading.precision &&
      (reading.is_too_coarse || !options.accept_printed)) {
    outcome.status = reports::Status::error;
    outcome.reason = fmt::format(
        "undecided, since {}: {}",
        reading.is_too_coarse ? "the decimals are too coarse to tell these values from others"
                              : "--require exact asks for bits that the decimals do not give",
        outcome.reason);
  }
  outcome.reason += reading.clauses;
  reports::Report report{reports::describe_host(options.execution, options.command_line), {}};
  report.seconds = reports::seconds_since(start);
  report.cases.push_back({std::move(id), "file", std::string(name_of(layer)), std::move(outcome),
                          options.command_line, report.seconds});
  return report;
}

bool contradicts(Dims stated, Dims wanted) {
  std::erase(stated, 1);
  std::erase(wanted, 1);
  return stated.size() > 1 && wanted.size() > 1 && stated != wanted;
}

void require_shape(const ArrayReader& reader, const Dims& shape, std::string_view owner) {
  if (reader.has_header() && contradicts(reader.shape(), shape)) {
    throw std::invalid_argument(fmt::format(
        "the file has shape ({}), but the {} has ({}); save it flat to compare them all the same",
        fmt::join(reader.shape(), ", "), owner, fmt::join(shape, ", ")));
  }
}

}  // namespace samebits::conformance
