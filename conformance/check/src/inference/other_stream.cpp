#include "inference/other_stream.hpp"

#include <fmt/format.h>

#include "diagnosis/candidates.hpp"
#include "inference/parameter_fit.hpp"
#include "inference/streams.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/setting.hpp"

namespace samebits::conformance::inference {

std::optional<Parameters> passing_changes(const Recipe& stream, const KernelFit& fit,
                                          const Specimen& specimen, Requirement require) {
  Explanation all{Cause::unknown, ""};
  for (const Explanation& fault : fit.explanations) {
    all.flags.insert(fault.flags.begin(), fault.flags.end());
  }
  Candidates changed;
  add_with_flags(changed, stream, all);
  const std::optional<PassingFlags> passing =
      changed.empty() ? std::nullopt
                      : flags_for(fit.by_parameters, changed.front().recipe, specimen);
  if (!passing) {
    return std::nullopt;
  }
  all.flags.insert(passing->flags.begin(), passing->flags.end());
  if (passing->fit == Fit::bounded && require == Requirement::exact) {
    all.flags["require"] = "bounded";
  }
  return all.flags;
}

std::size_t StreamMatch::complexity() const {
  if (!flags) {
    return 1000 + differences.size();
  }
  // PyTorch's small tensors are cuRAND's streams too, and far more often meant.
  const bool is_curands = stream.traits().system == System::curand;
  return (flags->contains("require") ? 100 : 0) + (is_curands ? 10 : 0) + flags->size();
}

StreamMatch match_of(const Recipe& stream, const KernelFit& fit, const Specimen& specimen,
                     Requirement require) {
  StreamMatch match{fit.kernel.words.stream};
  if (std::optional<Parameters> changes = passing_changes(stream, fit, specimen, require)) {
    const auto bounded = changes->extract("require");
    match.stream = detail::with_parameters(stream, detail::changed(stream.parameters(), *changes));
    match.flags = stated_parameters(match.stream);
    if (bounded) {
      match.flags->emplace(bounded.key(), bounded.mapped());
    }
    return match;
  }
  if (stream.dtype() != specimen.data.dtype) {
    match.particulars["dtype"] = name_of(stream.dtype());
    match.differences = fmt::format(", drawn in {} and converted to {}", name_of(stream.dtype()),
                                    name_of(specimen.data.dtype));
    if (const std::optional<Recipe> drawn =
            fit.by_parameters
                ? with_parameters_of(*fit.by_parameters, fit.kernel.words.stream, specimen)
                : std::nullopt) {
      match.stream = *drawn;
      return match;
    }
  }
  match.is_scaled = fit.explanations.size() > fit.kernel.words.explanations().size();
  for (const Explanation& also : fit.explanations) {
    match.differences += fmt::format(", where {}", also.sentence);
    match.particulars.insert(also.particulars.begin(), also.particulars.end());
  }
  return match;
}

}  // namespace samebits::conformance::inference
