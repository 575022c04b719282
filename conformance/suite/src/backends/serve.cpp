// The worker's side of worker.hpp.

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <thread>

#include "backends/link.hpp"
#include "backends/worker.hpp"

namespace samebits::conformance {
namespace {

using Json = nlohmann::json;

/// The shared memory, mapped anew only when a question needs more of it.
class Mapping {
 public:
  std::byte* at_least(std::size_t bytes) {
    if (bytes > size_) {
      *this = {};
      void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, kWorkerMemory, 0);
      checked(start == MAP_FAILED ? -1 : 0, "cannot map the shared memory");
      memory_.reset(start, [bytes](void* mapped) { ::munmap(mapped, bytes); });
      size_ = bytes;
    }
    return static_cast<std::byte*>(memory_.get());
  }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

std::vector<SharedArray> arrays_in(std::byte* memory, const Json& places) {
  std::vector<SharedArray> arrays;
  for (const Json& place : places) {
    const auto number = [&](const char* name) { return place.at(name).get<std::size_t>(); };
    arrays.push_back({{memory + number("data"), dtype_named(place.at("dtype").get<std::string>()),
                       place.at("shape").get<Dims>(), place.at("strides").get<Dims>()},
                      {memory + number("storage"), number("storage_bytes")}});
  }
  return arrays;
}

Json reply_to(const Json& message, const Service& service, Mapping& mapping) {
  try {
    std::byte* const memory = mapping.at_least(message.at("memory_bytes"));
    service.answer(question_from(message), arrays_in(memory, message.at("inputs")),
                   arrays_in(memory, message.at("outputs")));
    return Json::object();
  } catch (const Unsupported& missing) {
    return {{"unsupported", missing.what()}};
  } catch (const BackendFailure& fault) {
    return {{"fault", fault.what()}, {"cause", fault.cause()}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}, {"can_go_on", service.can_go_on()}};
  }
}

/// Even a suite that is killed outright closes its end of the socket.
void end_group_when_suite_dies() {
  pollfd watch{kWorkerSocket, 0, 0};
  while (::poll(&watch, 1, -1) < 0 && errno == EINTR) {
  }
  ::kill(-::getpid(), SIGKILL);
}

void prepare_process() {
  struct stat status{};
  if (::fstat(kWorkerSocket, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw std::invalid_argument("a worker is started by 'samebits run', not by hand");
  }
  ::fcntl(kWorkerSocket, F_SETFD, FD_CLOEXEC);
  ::fcntl(kWorkerMemory, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // What is printed just before a crash shows.
  std::signal(SIGTTOU, SIG_IGN);  // Its group is not the terminal's, yet it may print there.
  std::thread(end_group_when_suite_dies).detach();
}

}  // namespace

void tell_compiling(bool is_compiling) {
  Channel(kWorkerSocket).send({{"compiling", is_compiling}});
}

void serve(const std::function<Service()>& open) {
  prepare_process();
  Channel channel(kWorkerSocket);
  Service service;
  try {
    service = open();
  } catch (const std::exception& error) {
    channel.send({{"error", error.what()}});
    return;
  }
  channel.send(json_of(service.declaration));
  Mapping mapping;
  while (!channel.is_closed()) {
    if (const std::optional<Json> message = channel.receive(std::chrono::minutes(1))) {
      channel.send(reply_to(*message, service, mapping));
    }
  }
}

}  // namespace samebits::conformance
