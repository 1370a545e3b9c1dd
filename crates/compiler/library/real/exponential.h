// The steps that the functions built on e^x share.

#pragma once

#include "real.h"

// Beyond these, e^x rounds to 0 and to infinity.
#define LEAST_EXPONENT BY_TYPE(-105.f, -746.)
#define GREATEST_EXPONENT BY_TYPE(89.f, 710.)

// x = k ln(2) + high + low, where the last two sum to `rest`, which is at most ln(2) / 2 in size.
typedef struct {
    real marked, high, low, rest;
} Reduced;

INLINE Reduced reduce(real x) {
    real marked = x * (real)M_LOG2E + MARK, k = marked - MARK, high = x - k * LN_2_PART_1;
    return (Reduced){marked, high, k * -LN_2_PART_2, high - k * LN_2_PART_2};
}

// e^r for a reduced r.
INLINE real exp_near_zero(real r) { return 1 + (r * r * POLYNOMIAL(r, EXP_TAIL) + r); }

// e^(high + low) - 1 - high, in which the rounding of their sum hardly shows.
INLINE real exp_beyond_linear(real high, real low) {
    real r = high + low;
    return r * r * POLYNOMIAL(r, EXP_TAIL) + low;
}
