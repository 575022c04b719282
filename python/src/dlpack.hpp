#pragma once

#include <nanobind/ndarray.h>

#include <array>
#include <cstdint>

namespace samebits::python {

/// DLPack's DLManagedTensorVersioned.
struct VersionedTensor {
  std::array<std::uint32_t, 2> version;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  nanobind::dlpack::dltensor tensor;
};

}  // namespace samebits::python
