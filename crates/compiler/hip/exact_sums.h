// Sums without a rounding error, or with one that does no harm.

#pragma once

#include <stdint.h>

#include "qualifiers.h"

namespace __lanefold {
// What rounding took from `sum`, which is x + y.
template <class T> __LANEFOLD_BOTH T error_of_sum(T x, T y, T sum) {
#pragma clang fp contract(off)
    T from_y = sum - x;
    return (x - (sum - from_y)) + (y - from_y);
}

// An inexact sum is rounded to an odd double, so that rounding further gives what rounding once would.
__LANEFOLD_BOTH double odd_sum(double x, double y) {
#pragma clang fp contract(off)
    double sum = x + y, error = error_of_sum(x, y, sum);
    uint64_t odd = (__builtin_bit_cast(uint64_t, sum) - ((error < 0) != (sum < 0))) | 1;
    return error < 0 || error > 0 ? __builtin_bit_cast(double, odd) : sum;
}
}
