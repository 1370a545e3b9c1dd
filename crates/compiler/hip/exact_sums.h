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

// An inexact sum is rounded to an odd number, so that rounding further gives what rounding once would.
template <class Bits, class T> __LANEFOLD_BOTH T odd_sum_of(T x, T y) {
#pragma clang fp contract(off)
    T sum = x + y, error = error_of_sum(x, y, sum);
    Bits odd = (__builtin_bit_cast(Bits, sum) - ((error < 0) != (sum < 0))) | 1;
    return error < 0 || error > 0 ? __builtin_bit_cast(T, odd) : sum;
}

__LANEFOLD_BOTH double odd_sum(double x, double y) { return odd_sum_of<uint64_t>(x, y); }
}
