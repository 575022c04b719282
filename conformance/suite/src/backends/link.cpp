#include "backends/link.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "files/file.hpp"
#include "samebits/reports/detail/json_text.hpp"
#include "samebits/reports/detail/untrusted.hpp"

namespace samebits::conformance {
namespace {

constexpr std::size_t kMaxMessageMiB = 1;

/// The protocol has only integers, and the library would take any other number for one.
bool has_float(const nlohmann::json& json) {
  return json.is_structured() ? std::ranges::any_of(json, has_float) : json.is_number_float();
}

/// Anything that a worker loads can write to its socket.
nlohmann::json message_in(std::string_view line) {
  try {
    reports::require_json_limits(line, "a message of the worker");
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(error.what());
  }
  nlohmann::json message = reports::parse_json_or_null(line);
  if (!message.is_object() || has_float(message)) {
    throw std::runtime_error(fmt::format("the worker sent {}, which is no message", excerpt(line)));
  }
  return message;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    ::close(number_);
  }
}

void Channel::send(const nlohmann::json& message) {
  const std::string line = reports::dump_json(message) + '\n';
  for (std::string_view left = line; !left.empty() && !closed_;) {
    const ssize_t sent = ::send(socket_, left.data(), left.size(), MSG_NOSIGNAL);
    closed_ = sent < 0 && errno != EINTR;
    left.remove_prefix(sent < 0 ? 0 : sent);
  }
}

std::optional<nlohmann::json> Channel::receive(std::chrono::milliseconds patience) {
  pollfd watch{socket_, POLLIN, 0};
  if (unread_.find('\n') == std::string::npos &&
      ::poll(&watch, 1, static_cast<int>(patience.count())) > 0) {
    std::array<char, 16384> buffer{};
    const ssize_t count = ::read(socket_, buffer.data(), buffer.size());
    closed_ = count == 0 || (count < 0 && errno != EINTR);
    unread_.append(buffer.data(), count < 0 ? 0 : count);
  }
  const std::size_t end = unread_.find('\n');
  if (std::min(end, unread_.size()) > kMaxMessageMiB << 20) {
    throw std::runtime_error(
        fmt::format("a message of the worker is longer than {} MiB", kMaxMessageMiB));
  }
  if (end == std::string::npos) {
    return std::nullopt;
  }
  const std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return message_in(line);
}

}  // namespace samebits::conformance
