#pragma once

#include "recipes/row.hpp"

namespace samebits {

/// A call of cuRAND's host API (10.4) in the default ordering, at `offset` and `after` its
/// generator's earlier calls.
detail::Plan curand_host_plan(curand::Generator generator, const detail::StateFunction& function,
                              const Arguments& arguments);

}  // namespace samebits
