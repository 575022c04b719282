#pragma once

#include <boost/math/policies/policy.hpp>

namespace samebits::stats {

namespace math = boost::math;
/// Doubles are not promoted, and what overflows on the way to a probability is no error.
using Policy = math::policies::policy<math::policies::promote_double<false>,
                                      math::policies::overflow_error<math::policies::ignore_error>>;

}  // namespace samebits::stats
