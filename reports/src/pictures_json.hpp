#pragma once

#include <nlohmann/json_fwd.hpp>

#include "samebits/reports/pictures.hpp"

namespace samebits::reports {

class JsonField;

/// A case's `pictures`, which is left out when they are empty.
nlohmann::ordered_json pictures_json(const Pictures& pictures);

/// Throws std::invalid_argument unless they can be drawn.
Pictures pictures_from(const JsonField& json);

/// Throws std::invalid_argument if the pictures of a report's `cases` would take too much memory.
void require_room_for_pictures(const JsonField& cases);

}  // namespace samebits::reports
