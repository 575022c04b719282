#include "samebits/conformance/detail/plugin_audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "backends/worker.hpp"
#include "digest.hpp"
#include "live/driver.hpp"
#include "live/findings.hpp"
#include "samebits/conformance/transform_audit.hpp"
#include "samebits/reports/detail/environment.hpp"

namespace samebits::conformance {
namespace {

using live::State;
using reports::Status;

/// The real dtypes that can hold the distribution's values.
std::vector<DType> dtypes_for(const Distribution& distribution) {
  using enum DType;
  std::vector<DType> dtypes;
  if (!spans_its_dtype(distribution)) {
    dtypes = {float32, float16, bfloat16, float64};
  }
  if (stats::is_discrete(law_of(distribution, int64).distribution)) {
    dtypes.insert(dtypes.end(), {int64, uint64, int32, uint32, int16, uint16, int8, uint8});
  }
  return dtypes;
}

class PluginAudit {
 public:
  PluginAudit(const std::string& path, const Distribution& distribution,
              const PluginAuditOptions& options)
      : distribution_(distribution),
        live_(options.live),
        observer_(options.observer),
        dtypes_(dtypes_for(distribution)),
        report_{reports::describe_host({.threads = 1}, options.command_line), {}} {
    live::checked_law(distribution, dtypes_.front(), live_);
    worker_ = make_plugin_worker(path, options.program, options.timeout_seconds);
    report_.environment.backends = {worker_->traits().description};
    observer_(report_);
  }

  reports::Report run() && {
    const reports::Clock::time_point start = reports::Clock::now();
    const std::vector<DType> sampled = declared(Operation::sample, "sample");
    std::vector<std::pair<const TransformKind*, DType>> transforms;
    for (const TransformKind& kind : kTransformKinds) {
      for (const DType dtype : declared(Operation::transform, kind.name)) {
        transforms.emplace_back(&kind, dtype);
      }
    }
    const bool has_sampler =
        worker_->support().declares(question(Operation::sample, "sample").name);
    live_.false_alarms /= static_cast<double>(transforms.size() + (has_sampler ? 1 : 0));
    if (has_sampler) {
      // Asked for a dtype that it does not cover, the worker says what is missing.
      record("audit.sample", [&] { return audit_sampler_in(sampled.empty() ? dtypes_ : sampled); });
    }
    for (const auto& transform : transforms) {
      record(fmt::format("audit.{}.{}", transform.first->name, name_of(transform.second)),
             [&] { return audit_transform_in(*transform.first, transform.second); });
    }
    if (report_.cases.empty()) {
      report_.problems.push_back(
          fmt::format("{} has no sampler or transform that gives {} with these parameters",
                      worker_->name(), distribution_.name));
    }
    report_.seconds = reports::seconds_since(start);
    return std::move(report_);
  }

 private:
  Question question(Operation operation, std::string_view kind) const {
    Question question{operation, fmt::format("{}.{}", kind, distribution_.name), {}};
    const std::vector<Distribution> known = distributions();
    Parameters parameters = distribution_.parameters;
    const Parameters& defaults =
        std::ranges::find(known, distribution_.name, &Distribution::name)->parameters;
    parameters.insert(defaults.begin(), defaults.end());
    for (const auto& [name, value] : parameters) {
      question.parameters[name] = value.text();
    }
    return question;
  }

  std::vector<DType> declared(Operation operation, std::string_view kind) const {
    std::vector<DType> dtypes;
    std::ranges::copy_if(dtypes_, std::back_inserter(dtypes), [&](DType dtype) {
      return worker_->support().covers(question(operation, kind), dtype);
    });
    return dtypes;
  }

  AuditResult audit_sampler_in(const std::vector<DType>& dtypes) {
    const Question plain = question(Operation::sample, "sample");
    // The generator that the call was given, and the plug-in's default one.
    std::array<State, 2> states{};
    const auto sampler = [&](Output& out, Generator& generator, std::string_view configuration) {
      const Call call{out.view().dtype(), out.view().shape(), generator.state(),
                      out.view().strides(), std::string(configuration)};
      Question asked = plain;
      asked.parameters["seed"] = std::to_string(generator.seed());
      asked.parameters["offset"] = std::to_string(generator.offset());
      asked.parameters["configuration"] = configuration;
      std::array outputs{std::move(out), Output(DType::uint64, {2, 2})};
      try {
        worker_->ask(asked, outputs);
      } catch (const Unsupported&) {
        throw;
      } catch (const std::exception& error) {
        throw std::runtime_error(fmt::format("{}: {}", live::described({call}), error.what()));
      }
      out = std::move(outputs[0]);
      digest_ += digest_of(out.packed());
      const auto* const words = static_cast<const std::uint64_t*>(outputs[1].view().data());
      states = {{{words[0], words[1]}, {words[2], words[3]}}};
      generator.set_state({states[0].seed, 0});
      generator.reserve(states[0].offset);  // Rounds up, as PyTorch's generator does.
    };
    return audit_sampler(sampler, distribution_,
                         {dtypes, worker_->support().configurations(), [&] { return states[1]; }},
                         live_);
  }

  AuditResult audit_transform_in(const TransformKind& kind, DType dtype) {
    const auto apply = [&](std::span<const ConstView> words, Output& out) {
      Question asked = question(Operation::transform, kind.name);
      asked.inputs.assign(words.begin(), words.end());
      worker_->ask(asked, {&out, 1});
      digest_ += digest_of(out.packed());
    };
    return audit_transform({apply, dtype, kind.word, kind.words}, distribution_, live_);
  }

  /// The case `id` if there is no finding, and otherwise `id`.CAUSE for each.
  void record(const std::string& id, const std::function<AuditResult()>& audit) {
    const reports::Clock::time_point start = reports::Clock::now();
    digest_ = 0;
    const auto add = [&](std::string case_id, reports::Outcome outcome) {
      if (outcome.status != Status::skipped && outcome.status != Status::error) {
        outcome.digest = digest_;
      }
      report_.cases.push_back({std::move(case_id), worker_->name(), "audit", std::move(outcome),
                               report_.environment.command_line, reports::seconds_since(start)});
      observer_(report_);
    };
    try {
      const AuditResult result = audit();
      for (const AuditFinding& finding : result.findings) {
        add(fmt::format("{}.{}", id, finding.cause), finding);
      }
      if (result.findings.empty()) {
        add(id, {});
      }
      if (!result.undecided.empty()) {  // A waiver file may yet excuse the findings.
        report_.problems.push_back(fmt::format("{}: {}", id, result.undecided));
      }
      for (const std::string& note : result.notes) {
        report_.notes.push_back(fmt::format("{}: {}", id, note));
      }
    } catch (const Unsupported& refusal) {
      // The user named this plug-in, and its other cases must not pass for it.
      report_.problems.push_back(fmt::format("{} could not be run: {}", id, refusal.what()));
      add(id, {Status::skipped, "", refusal.what()});
    } catch (const std::exception& error) {
      add(id, {Status::error, "", error.what()});
    }
  }

  const Distribution& distribution_;
  LiveAuditOptions live_;
  std::function<void(const reports::Report&)> observer_;
  std::vector<DType> dtypes_;
  reports::Report report_;
  std::unique_ptr<Worker> worker_;
  /// The digest of the answers for the current case.
  std::atomic<std::uint64_t> digest_ = 0;
};

}  // namespace

reports::Report audit_plugin(const std::string& path, const Distribution& distribution,
                             const PluginAuditOptions& options) {
  if (!distribution.tensors.empty() || distribution.cdf) {
    throw std::invalid_argument(
        "a plug-in's sampler is given its parameters as numbers, and takes no tensor");
  }
  return PluginAudit(path, distribution, options).run();
}

}  // namespace samebits::conformance
