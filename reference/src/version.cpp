#include "samebits/version.hpp"

#include "samebits/samebits.h"

const char* samebits_version() { return SAMEBITS_VERSION; }

std::string_view samebits::version() { return samebits_version(); }
