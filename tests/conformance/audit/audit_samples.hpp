#pragma once

// Samples in any dtype, and what an audit makes of them.

#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "samebits/conformance/audit.hpp"

namespace samebits::conformance {

using Engine = std::mt19937_64;
using Values = std::vector<double>;
using Causes = std::vector<std::string>;

inline Values drawn(std::size_t count, std::uint64_t seed,
                    const std::function<double(Engine&)>& one) {
  Engine engine(seed);
  Values values(count);
  for (double& value : values) {
    value = one(engine);
  }
  return values;
}

/// On [0, 1), from `bits` bits.
inline double uniform(Engine& engine, int bits = 24) {
  return std::ldexp(static_cast<double>(engine() >> (64 - bits)), -bits);
}

inline double normal(Engine& engine) { return std::normal_distribution<double>()(engine); }

/// Rounded to a float type, or as int64.
inline ArrayChunk stored(const Values& values, DType dtype) {
  ArrayChunk chunk{dtype, std::vector<std::byte>(values.size() * size_of(dtype)), {}};
  const auto store = [&](auto convert) {
    std::byte* next = chunk.bytes.data();
    for (const double value : values) {
      const auto element = convert(value);
      std::memcpy(next, &element, sizeof element);
      next += sizeof element;
    }
  };
  if (dtype == DType::float16) {
    store([](double x) { return to_float16(static_cast<float>(x)); });
  } else if (dtype == DType::bfloat16) {
    store([](double x) { return to_bfloat16(static_cast<float>(x)); });
  } else if (dtype == DType::float32) {
    store([](double x) { return static_cast<float>(x); });
  } else if (dtype == DType::float64) {
    store([](double x) { return x; });
  } else {
    store([](double x) { return static_cast<std::int64_t>(x); });
  }
  return chunk;
}

inline AuditResult audit_of(const std::vector<Values>& calls, const Distribution& distribution,
                            DType dtype = DType::float32, const AuditOptions& options = {}) {
  std::vector<ArrayChunk> chunks;
  std::vector<CallOutput> outputs;
  outputs.reserve(calls.size());
  for (const Values& values : calls) {
    outputs.emplace_back(chunks.emplace_back(stored(values, dtype)).view());
  }
  return audit(outputs, distribution, options);
}

inline Causes causes_in(const AuditResult& result) {
  Causes causes;
  for (const AuditFinding& each : result.findings) {
    if (each.status == reports::Status::fail) {
      causes.push_back(each.cause);
    }
  }
  return causes;
}

/// Every finding, a line each.
inline std::string reasons_in(const AuditResult& result) {
  std::string reasons;
  for (const AuditFinding& each : result.findings) {
    if (!each.cause.empty()) {
      reasons.append(each.reason).append("\n");
    }
  }
  return reasons;
}

}  // namespace samebits::conformance
