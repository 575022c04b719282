#pragma once

#include <nlohmann/json_fwd.hpp>

#include "samebits/reports/pictures.hpp"

namespace samebits::reports {

/// A case's `pictures`, which is left out when they are empty.
nlohmann::ordered_json pictures_json(const Pictures& pictures);

/// Throws std::invalid_argument, or nlohmann's exceptions, unless they can be drawn.
Pictures pictures_from(const nlohmann::ordered_json& json);

}  // namespace samebits::reports
