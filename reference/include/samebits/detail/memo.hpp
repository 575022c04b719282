#pragma once

#include <atomic>
#include <memory>

namespace samebits::detail {

/// What a plan keeps from one call to the next, safely among threads. A copy starts empty, since
/// its plan may be changed.
template <typename Kept>
class Memo {
 public:
  Memo() = default;
  Memo(const Memo& /*other*/) noexcept {}
  Memo& operator=(const Memo& /*other*/) noexcept {
    put(nullptr);
    return *this;
  }
  ~Memo() { delete kept_.load(); }

  /// For what never changes. It is not to be mixed with take() and put(). Racing threads each
  /// compute it, since a lock could outlive a fork.
  template <typename Compute>
  const Kept& get(Compute compute) const {
    if (kept_.load() == nullptr) {
      auto computed = std::make_unique<Kept>(compute());
      if (Kept* none = nullptr; kept_.compare_exchange_strong(none, computed.get())) {
        return *computed.release();
      }
    }
    return *kept_.load();
  }

  std::unique_ptr<Kept> take() const { return std::unique_ptr<Kept>(kept_.exchange(nullptr)); }
  void put(std::unique_ptr<Kept> kept) const { delete kept_.exchange(kept.release()); }

 private:
  mutable std::atomic<Kept*> kept_ = nullptr;
};

}  // namespace samebits::detail
