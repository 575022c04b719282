// The results of samebits.testing, and the reports that pytest makes of them.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gil.hpp"
#include "module.hpp"
#include "samebits/conformance/detail/environment.hpp"
#include "samebits/reports/detail/causes.hpp"
#include "samebits/reports/detail/report_file.hpp"
#include "samebits/reports/detail/waive.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::python {
namespace {

using nb::literals::operator""_a;
using reports::Outcome;
using reports::Report;
using reports::ReportFile;
using reports::Status;
using Texts = std::map<std::string, std::string>;
/// Causes with their reasons.
using Faults = std::vector<std::pair<std::string, std::string>>;

Faults faults_of(const Outcome& outcome) {
  if (outcome.status != Status::fail) {
    return {};
  }
  Faults faults{{outcome.cause, outcome.reason}};
  for (const reports::Fault& fault : outcome.other_faults) {
    faults.emplace_back(fault.cause, fault.reason);
  }
  return faults;
}

Outcome waived(Outcome outcome, const Texts& reasons) {
  std::vector<reports::Waiver> waivers;
  for (const auto& [cause, reason] : reasons) {
    waivers.push_back({.cases = {"*"}, .cause = cause, .reason = reason});
  }
  waive({}, outcome, waivers);
  return outcome;
}

/// Less what Python words itself.
std::vector<std::string> details_for_python(Outcome outcome) {
  outcome.reason.clear();
  outcome.diagnosis.passes_with.clear();
  return reports::failure_details(outcome, outcome.cause != reports::Cause::unknown);
}

void describe(Report& report, const reports::BackendDescription& backend) {
  std::vector<reports::BackendDescription>& known = report.environment.backends;
  const auto same = std::ranges::find(known, backend.name, &reports::BackendDescription::name);
  if (same == known.end()) {
    known.push_back(backend);
  } else {
    same->versions.insert(backend.versions.begin(), backend.versions.end());
  }
}

void absorb(Report& report, const std::string& json) {
  Report other = reports::report_from_json(json);
  std::ranges::move(other.cases, std::back_inserter(report.cases));
  std::ranges::move(other.notes, std::back_inserter(report.notes));
  for (const reports::BackendDescription& backend : other.environment.backends) {
    describe(report, backend);
  }
}

void describe_environment(Report& report, const std::string& command_line,
                          const std::string& started) {
  const auto backends = report.environment.backends;
  report.environment = conformance::describe_environment({}, command_line);
  report.environment.started = started;
  report.environment.backends = backends;
}

}  // namespace

void bind_testing_reports(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def_static(
          "of_unneeded_waiver",
          [](const std::string& reason) {
            return failure(reports::Cause::waiver_not_needed, reason);
          },
          "reason"_a)
      .def_static(
          "of_error", [](const std::string& reason) { return Outcome{Status::error, "", reason}; },
          "reason"_a)
      .def_prop_ro("status", [](const Outcome& self) { return std::string(name_of(self.status)); })
      .def_ro("reason", &Outcome::reason)
      .def_prop_ro("faults", faults_of)
      .def_prop_ro("passing_parameters",
                   [](const Outcome& self) { return self.diagnosis.passing_parameters; })
      .def_prop_ro("passing_recipe",
                   [](const Outcome& self) { return self.diagnosis.passing_recipe; })
      .def("details", details_for_python)
      .def("waived", waived, "reasons"_a);

  nb::class_<Report>(module, "Report")
      .def("__init__", [](Report* self) { std::construct_at(self); })
      .def(
          "add",
          [](Report& self, const std::string& id, const std::string& backend,
             const std::string& layer, const Outcome& outcome, const std::string& command,
             double seconds) {
            self.cases.push_back({id, backend, layer, outcome, command, seconds});
          },
          "id"_a, "backend"_a, "layer"_a, "outcome"_a, "command"_a, "seconds"_a)
      .def(
          "describe_backend",
          [](Report& self, const std::string& name, const std::string& device,
             const Texts& versions) { describe(self, {name, device, versions}); },
          "name"_a, "device"_a, "versions"_a)
      .def("describe_environment", describe_environment, "command_line"_a, "started"_a)
      .def("absorb", absorb, "json"_a)
      .def("json", [](const Report& self) { return reports::json_text(self); })
      .def_rw("notes", &Report::notes)
      .def_rw("problems", &Report::problems)
      .def_rw("seconds", &Report::seconds)
      .def_rw("complete", &Report::complete);

  module.def(
      "require_cause", [](const std::string& name) { reports::cause_named(name); }, "name"_a);

  nb::class_<ReportFile>(module, "ReportFile")
      .def(nb::init<const std::filesystem::path&>(), "path"_a)
      .def("commit", &ReportFile::commit, "report"_a, nb::call_guard<WithoutGil>());
  module.def(
      "withdraw_report", [](const std::filesystem::path& path) { reports::withdraw_report(path); },
      "path"_a);
}

}  // namespace samebits::python
