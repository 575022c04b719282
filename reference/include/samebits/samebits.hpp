#pragma once

// All of samebits::reference for C++. samebits.h is for C.

#include "samebits/attention.hpp"
#include "samebits/conj.hpp"
#include "samebits/curand.hpp"
#include "samebits/dtype.hpp"
#include "samebits/engine.hpp"
#include "samebits/execution.hpp"
#include "samebits/fill.hpp"
#include "samebits/flaggems.hpp"
#include "samebits/generator.hpp"
#include "samebits/gpu.hpp"
#include "samebits/philox.hpp"
#include "samebits/primitive.hpp"
#include "samebits/recipe.hpp"
#include "samebits/triton.hpp"
#include "samebits/version.hpp"
#include "samebits/view.hpp"
