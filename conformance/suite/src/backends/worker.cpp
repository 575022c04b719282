// The suite's side of worker.hpp.

#include "backends/worker.hpp"
#include "backends/followed.hpp"

#include <fmt/format.h>

#include <mutex>

#include "backends/unanswered.hpp"
#include "backends/worker_process.hpp"
#include "samebits/conformance/detail/foreign.hpp"
#include "samebits/plugin.h"
#include "samebits/reports/detail/causes.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

using Json = nlohmann::json;

/// So that a backend that hangs does not cost a timeout for each of a thousand cases, it is no
/// longer asked for a name after this many timeouts in a row, nor for anything after twice as many.
constexpr int kTimeoutsInARow = 3;
constexpr Seconds kLeastTimeToCompile{300};

/// Deals out the shared memory for one question.
class Placer {
 public:
  explicit Placer(const WorkerProcess& worker) : worker_(&worker) {}

  /// Copies `storage` there, misaligned as it is here, and describes `view` within it.
  Json place(const ConstView& view, std::span<const std::byte> storage) {
    constexpr std::size_t kAlignment = 256;
    const std::size_t at = (end_ + kAlignment - 1) / kAlignment * kAlignment +
                           reinterpret_cast<std::uintptr_t>(storage.data()) % 16;
    worker_->write_memory(at, storage);
    end_ = at + storage.size();
    return {{"dtype", name_of(view.dtype())},
            {"shape", view.shape()},
            {"strides", view.strides()},
            {"storage", at},
            {"storage_bytes", storage.size()},
            {"data", at + (static_cast<const std::byte*>(view.data()) - storage.data())}};
  }

  std::size_t end() const { return end_; }

 private:
  const WorkerProcess* worker_;
  std::size_t end_ = 0;
};

/// How a worker is started, at first and after each crash.
struct WorkerCommand {
  std::vector<std::string> words;
  Seconds time_to_start;

  Declaration start(std::unique_ptr<WorkerProcess>& worker) const {
    worker = std::make_unique<WorkerProcess>(words);
    const Json hello = worker->receive(time_to_start);
    if (hello.contains("error")) {
      throw std::runtime_error(hello.at("error").get<std::string>());
    }
    return declaration_from(hello);
  }
};

BackendTraits worker_traits(std::string name, const Declaration& declaration, Seconds timeout) {
  const bool nvidia = (declaration.flags & SAMEBITS_PLUGIN_NVIDIA) != 0;
  BackendTraits traits{.description = {std::move(name), declaration.device, declaration.versions},
                       .requirement = nvidia ? Requirement::exact : Requirement::bounded,
                       .runs_on_nvidia = nvidia,
                       .gpu = declaration.gpu};
  followed_triton(declaration.triton, traits);
  if (!declaration.torch.empty()) {
    traits.torch = followed_torch(declaration.torch, traits);
  }
  if (timeout.count() != kDefaultTimeoutSeconds) {
    traits.flags = {"--timeout", fmt::format("{}", timeout.count())};
  }
  return traits;
}

class WorkerBackend final : public Worker {
 public:
  WorkerBackend(BackendTraits traits, WorkerCommand command, std::unique_ptr<WorkerProcess> worker,
                const Declaration& declaration, Seconds timeout)
      : Worker(std::move(traits)),
        command_(std::move(command)),
        timeout_(timeout),
        worker_(std::move(worker)),
        declaration_(declaration),
        support_(declaration) {}

  const Declaration& declaration() const override { return declaration_; }
  const Support& support() const override { return support_; }

 private:
  void require_support(const Question& question, std::span<const Output> outputs) const {
    try {
      support_.require(question, outputs);
    } catch (const Unsupported& missing) {
      if (support_.declares(question.name)) {
        throw Unanswered(question.name, false, missing.what());
      }
      throw;
    }
  }

  void ask(const Question& question, std::span<Output> outputs) override {
    require_support(question, outputs);
    const std::scoped_lock one_at_a_time(mutex_);
    int& timeouts_of_name = timeouts_by_name_[question.name];
    if (timeouts_of_name >= kTimeoutsInARow || timeouts_ >= 2 * kTimeoutsInARow) {
      throw std::runtime_error(fmt::format(
          "not asked, after {} timeouts of {:g} s in a row",
          timeouts_of_name >= kTimeoutsInARow ? timeouts_of_name : timeouts_, timeout_.count()));
    }
    Json reply;
    try {
      reply = exchange(question, outputs);
    } catch (const std::exception& error) {
      const int timed_out = dynamic_cast<const WorkerTimeout*>(&error) != nullptr ? 1 : 0;
      timeouts_of_name += timed_out;
      timeouts_ += timed_out;
      worker_.reset();
      throw;
    }
    if (reply.contains("unsupported")) {
      throw Unanswered(question.name, true, reply.at("unsupported").get<std::string>());
    }
    timeouts_of_name = timeouts_ = 0;
    if (reply.contains("fault")) {
      throw BackendFailure(reply.at("cause"), reply.at("fault"));
    }
    if (reply.contains("error")) {
      if (!reply.value("can_go_on", false)) {
        worker_.reset();
      }
      throw std::runtime_error(reply.at("error").get<std::string>());
    }
  }

  Json receive_reply() {
    Json message = worker_->receive(timeout_);
    while (message.contains("compiling")) {
      message = message.at("compiling") ? await_compiler() : worker_->receive(timeout_);
    }
    return message;
  }

  Json await_compiler() {
    try {
      return worker_->receive(std::max(timeout_, kLeastTimeToCompile));
    } catch (const WorkerTimeout&) {
      throw;
    } catch (const std::runtime_error& end) {
      throw BackendFailure(std::string(name_of(reports::Cause::does_not_compile)),
                           fmt::format("while the kernel compiled, {}", end.what()));
    }
  }

  Json exchange(const Question& question, std::span<Output> outputs) {
    if (!worker_) {
      command_.start(worker_);
    }
    Placer placer(*worker_);
    Json message = json_of(question);
    message["inputs"] = Json::array();
    for (const ConstView& input : question.inputs) {
      message["inputs"].push_back(placer.place(input, bytes_of(input)));
    }
    for (Output& out : outputs) {
      message["outputs"].push_back(placer.place(out.view(), out.storage()));
    }
    message["memory_bytes"] = placer.end();
    worker_->send(message);
    Json reply = receive_reply();
    for (std::size_t n = 0; n < outputs.size(); ++n) {
      worker_->read_memory(message["outputs"][n]["storage"], outputs[n].storage());
    }
    return reply;
  }

  WorkerCommand command_;
  Seconds timeout_;
  /// Null after a crash, until the next question.
  std::unique_ptr<WorkerProcess> worker_;
  Declaration declaration_;
  Support support_;
  std::mutex mutex_;
  int timeouts_ = 0;
  std::map<std::string, int> timeouts_by_name_;
};

}  // namespace

std::unique_ptr<Worker> make_worker_backend(std::string name, std::vector<std::string> command,
                                            double timeout_seconds, double seconds_to_start,
                                            std::string argument) {
  const std::string context = "cannot load " + (argument.empty() ? name : argument);
  try {
    const WorkerCommand launch{std::move(command),
                               Seconds(std::max(timeout_seconds, seconds_to_start))};
    std::unique_ptr<WorkerProcess> worker;
    const Declaration declaration = launch.start(worker);
    BackendTraits traits = worker_traits(std::move(name), declaration, Seconds(timeout_seconds));
    traits.argument = std::move(argument);
    return std::make_unique<WorkerBackend>(std::move(traits), launch, std::move(worker),
                                           declaration, Seconds(timeout_seconds));
  } catch (const std::exception& error) {
    throw std::invalid_argument(fmt::format("{}: {}", context, error.what()));
  }
}

}  // namespace samebits::conformance
