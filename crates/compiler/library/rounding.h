// Directed rounding. The processor rounds to the nearest; other modes correct that by a step.

#pragma once

#include "library.h"

typedef enum { NEAREST, TO_ZERO, UP, DOWN } Mode;

// `is_above` and `is_below` compare the nearest number with the exact one.
#define DIRECTED(type, bits)                                                          \
    INLINE type directed(type nearest, bool is_above, bool is_below, Mode mode) {     \
        bool is_negative = AS(bits, nearest) < 0;                                     \
        bool is_outside = is_negative ? is_below : is_above, is_inside = is_negative ? is_above : is_below; \
        bits step = mode == (is_negative ? DOWN : UP) ? is_inside : -is_outside;      \
        return mode == NEAREST ? nearest : AS(type, (bits)(AS(bits, nearest) + step)); \
    }
DIRECTED(half, short) DIRECTED(float, int) DIRECTED(double, long)
