#pragma once

// A backend that answers from another process, and that process's side of it.
//
// The worker first sends its declaration, or {"error": WHY}. Then each question, with the places of
// its arrays in the shared memory, gets {}, {"unsupported": WHY}, {"fault": WHY, "cause": CAUSE}
// or {"error": WHY, "can_go_on": BOOL}. Before that may come any number of {"compiling": BOOL}.

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backends/support.hpp"

namespace samebits::conformance {

class Worker : public Backend {
 public:
  using Backend::Backend;

  virtual void ask(const Question& question, std::span<Output> outputs) = 0;
  virtual const Support& support() const = 0;
  virtual const Declaration& declaration() const = 0;

 private:
  void respond(const Request& request, std::span<Output> outputs) final {
    ask(question_of(request, outputs, traits()), outputs);
  }
};

/// Starts `command`, which calls serve(). Throws std::invalid_argument if it does not come up
/// within the longer of the two times.
std::unique_ptr<Worker> make_worker_backend(std::string name, std::vector<std::string> command,
                                            double timeout_seconds, double seconds_to_start,
                                            std::string argument = {});

/// As make_plugin_backend().
std::unique_ptr<Worker> make_plugin_worker(const std::string& argument, const std::string& program,
                                           double timeout_seconds);

/// An array in the shared memory, and the bytes around it that belong to it.
struct SharedArray {
  View view;
  std::span<std::byte> storage;
};

struct Service {
  Declaration declaration;
  /// Throws Unsupported to skip the case, BackendFailure to fail it, and anything else for an
  /// error.
  std::function<void(const Question&, std::span<const SharedArray> inputs,
                     std::span<const SharedArray> outputs)>
      answer;
  /// Asked after an error. After a device's, a process is seldom of any more use.
  std::function<bool()> can_go_on = [] { return false; };
};

/// During an answer: the timeout does not hold for a compiler, and a crash is then the compiler's.
void tell_compiling(bool is_compiling);

/// Answers with what `open` gives until the suite has no more to ask. If the suite dies, so does
/// the process, even in the middle of an answer.
void serve(const std::function<Service()>& open);

}  // namespace samebits::conformance
