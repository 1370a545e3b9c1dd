// Norms, inverse roots, the normal distribution and modified Bessel functions, within CUDA's error bounds.

#pragma once

#include "exact_sums.h"

namespace __lanefold {

// The sum of the squares of some numbers is scale^2 (high + low).
template <class T> struct squares { T scale, inverse_scale, high, low; bool is_infinite; };

// Scaling by the greatest exponent keeps the squares in range.
template <class T, class Bits> __LANEFOLD_BOTH squares<T> sum_squares(int count, const T *parts) {
#pragma clang fp contract(off)
    constexpr T least = sizeof(T) == 4 ? __FLT_MIN__ : __DBL_MIN__, infinity = INFINITY;
    T greatest = least;
    for (int i = 0; i < count; i++) greatest = fabs(parts[i]) > greatest ? fabs(parts[i]) : greatest;
    Bits exponent = __builtin_bit_cast(Bits, greatest < 1 / least ? greatest : 1 / least) & __builtin_bit_cast(Bits, infinity);
    T inverse = __builtin_bit_cast(T, 2 * __builtin_bit_cast(Bits, T(1)) - exponent), high = 0, low = 0;
    for (int i = 0; i < count; i++) {
        T x = parts[i] * inverse, square = x * x, sum = high + square;
        low += error_of_sum(high, square, sum) + fma(x, x, -square);
        high = sum;
    }
    return {__builtin_bit_cast(T, exponent), inverse, high, low, greatest == infinity};
}

template <class T> __LANEFOLD_BOTH T root(squares<T> sum) {
    return sum.is_infinite ? INFINITY : sqrt(sum.high + sum.low) * sum.scale;
}

// One step of Newton's method mends the last bits.
template <class T> __LANEFOLD_BOTH T inverse_root(squares<T> sum) {
#pragma clang fp contract(off)
    T y = 1 / sqrt(sum.high), root = sum.high * y, root_low = fma(sum.high, y, -root) + sum.low * y;
    T mended = fma(y / 2, fma(-root, y, T(1)) - root_low * y, y);
    return sum.is_infinite ? 0 : sum.high == 0 ? y : mended * sum.inverse_scale;
}

// The same for the cube root. Neither x y nor y^2 can overflow.
template <class T> __LANEFOLD_BOTH T inverse_cube_root(T x) {
#pragma clang fp contract(off)
    T y = 1 / cbrt(x), product = x * y, square = y * y;
    T missing = fma(-product, square, T(1)) - (fma(x, y, -product) * square + fma(y, y, -square) * product);
    return missing == missing ? fma(y * T(1. / 3), missing, y) : y;
}

// In the tail, erfc magnifies the rounding of its argument h by the slope of its logarithm, which is
// about h + sqrt(h^2 + 1.6). `root_low` is what T lacks of sqrt(1/2).
template <class T> __LANEFOLD_BOTH T normal_distribution(T x, T root_low) {
#pragma clang fp contract(off)
    T h = -x * T(M_SQRT1_2), low = fma(-x, T(M_SQRT1_2), -h) - x * root_low;
    T loss = low * (h + sqrt(h * h + T(1.6))), twice = erfc(h);
    return fma(h > 0 && h < 30 ? -loss : 0, twice, twice) / 2;
}

// For x up to 1/2 in size: the start of the series, and Newton's method.
__LANEFOLD_BOTH double central_erfinv(double x) {
    double z = x / M_2_SQRTPI, y = z + z * z * z * (1. / 3 + 7. / 30 * z * z);
    for (int step = 0; step < 3; step++) y += (x - erf(y)) * exp(y * y) / M_2_SQRTPI;
    return copysign(y, x);
}

// For x up to 1/2: Newton's method on the logarithm. Near the subnormal numbers erfc has too few digits
// for that, and its asymptotic series serves.
__LANEFOLD_BOTH double outer_erfcinv(double x) {
    double depth = -log(x), y = sqrt(depth - log(M_PI * depth) / 2);
#pragma nounroll
    for (int step = 0; step < 4; step++) {
        if (x < 0x1p-1000) {
            double u = 0.5 / (y * y), series = 1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u * (1 - 9 * u))));
            y = sqrt(depth + log(series * M_2_SQRTPI / (2 * y)));
        } else {
            double tail = erfc(y);
            y += log1p((tail - x) / x) * (tail * exp(y * y) / M_2_SQRTPI);
        }
    }
    return x == 0 ? INFINITY : y;
}

// For the orders 0 and 1: the power series, whose terms are all positive, or else the asymptotic one. The first would
// magnify rounding errors by about half of x, so it carries them along.
__LANEFOLD_BOTH double modified_bessel(int order, double x) {
#pragma clang fp contract(off)
    double size = fmin(fabs(x), 800.), square = size * size, sum = 1, low = 0;
    if (x != x) return x;
    if (size < 20) {
        for (int k = 40; k > 0; k--) {
            double divisor = 4. * k * (k + order), ratio = square / divisor, term = ratio * sum, next = 1 + term;
            double ratio_low = (fma(-ratio, divisor, square) + fma(size, size, -square)) / divisor;
            low = error_of_sum(1., term, next) + fma(ratio, sum, -term) + ratio_low * sum + ratio * low;
            sum = next;
        }
        return (sum + low) * (order ? x / 2 : 1);
    }
    for (int k = 30; k > 0; k--) sum = 1 + ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size) * sum;
    double root = exp(size / 2);
    return copysign(root * (sum / sqrt(2 * M_PI * size)) * root, order ? x : 1);
}
}

#define __LANEFOLD_EXTRA_MATHS(T, Bits, f, root_low)                                               \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T norm##f(int count, const T *parts) {                   \
        return __lanefold::root(__lanefold::sum_squares<T, Bits>(count, parts));                   \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T rnorm##f(int count, const T *parts) {                  \
        return __lanefold::inverse_root(__lanefold::sum_squares<T, Bits>(count, parts));           \
    }                                                                                              \
    __LANEFOLD_DEVICE T rhypot##f(T x, T y) { T parts[] = {x, y}; return rnorm##f(2, parts); }     \
    __LANEFOLD_DEVICE T norm3d##f(T x, T y, T z) { T parts[] = {x, y, z}; return norm##f(3, parts); } \
    __LANEFOLD_DEVICE T rnorm3d##f(T x, T y, T z) { T parts[] = {x, y, z}; return rnorm##f(3, parts); } \
    __LANEFOLD_DEVICE T norm4d##f(T x, T y, T z, T w) { T parts[] = {x, y, z, w}; return norm##f(4, parts); } \
    __LANEFOLD_DEVICE T rnorm4d##f(T x, T y, T z, T w) { T parts[] = {x, y, z, w}; return rnorm##f(4, parts); } \
    __device__ __attribute__((const)) T __opencl_erfcx(T);                                         \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T erfcx##f(T x) { return __opencl_erfcx(x); }            \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T cyl_bessel_i0##f(T x) { return __lanefold::modified_bessel(0, x); } \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T cyl_bessel_i1##f(T x) { return __lanefold::modified_bessel(1, x); } \
    __LANEFOLD_BOTH T rcbrt##f(T x) { return __lanefold::inverse_cube_root(x); }                   \
    __LANEFOLD_BOTH T normcdf##f(T x) { return __lanefold::normal_distribution(x, root_low); }

__LANEFOLD_EXTRA_MATHS(float, uint32_t, f, float(M_SQRT1_2 - float(M_SQRT1_2)))
__LANEFOLD_EXTRA_MATHS(double, uint64_t, , -4.833646656726457e-17)

// Each difference from 1 or 2 is exact where it is used.
__LANEFOLD_YIELDING __LANEFOLD_BOTH double erfinv(double x) {
    return fabs(x) <= 0.5 ? __lanefold::central_erfinv(x) : copysign(__lanefold::outer_erfcinv(1 - fabs(x)), x);
}

__LANEFOLD_YIELDING __LANEFOLD_BOTH double erfcinv(double x) {
    if (x > 0.5 && x < 1.5) return __lanefold::central_erfinv(1 - x);
    return copysign(__lanefold::outer_erfcinv(x < 1 ? x : 2 - x), 1 - x);
}

__LANEFOLD_YIELDING __LANEFOLD_BOTH double normcdfinv(double x) { return 0 - M_SQRT2 * erfcinv(2 * x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH float erfinvf(float x) { return erfinv(x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH float erfcinvf(float x) { return erfcinv(x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH float normcdfinvf(float x) { return normcdfinv(x); }

__LANEFOLD_YIELDING __LANEFOLD_BOTH float erfinv(float x) { return erfinvf(x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH float erfcinv(float x) { return erfcinvf(x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH float normcdf(float x) { return normcdff(x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH float normcdfinv(float x) { return normcdfinvf(x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH float rcbrt(float x) { return rcbrtf(x); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE float erfcx(float x) { return erfcxf(x); }
