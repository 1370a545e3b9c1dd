// The steps that logarithms and powers share.

#pragma once

#include "real.h"

// A mantissa within a factor of sqrt(2) of 1.
INLINE Split split_around_one(real x) { return split(x, (real)M_SQRT1_2); }

// The logarithm of any x that is not negative, given that of a positive and finite one.
INLINE real with_log_limits(real x, real logarithm) {
    real beyond = x == 0 ? -INFINITY : logarithm;
    return x < INFINITY ? beyond : x;
}
