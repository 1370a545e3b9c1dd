// The functions whose results are exact, or rounded once.

#include "real.h"

OVERLOAD real fabs(real x) { return size_of(x); }
OVERLOAD real copysign(real x, real y) { return with_sign_of(x, y); }
OVERLOAD real ceil(real x) { return __builtin_elementwise_ceil(x); }
OVERLOAD real floor(real x) { return __builtin_elementwise_floor(x); }
OVERLOAD real rint(real x) { return __builtin_elementwise_rint(x); }
OVERLOAD real round(real x) { return __builtin_elementwise_round(x); }
OVERLOAD real trunc(real x) { return __builtin_elementwise_trunc(x); }
OVERLOAD real fma(real a, real b, real c) { return fused(a, b, c); }
OVERLOAD real mad(real a, real b, real c) { return a * b + c; }
OVERLOAD real fmax(real x, real y) { return BY_TYPE(__builtin_fmaxf, __builtin_fmax)(x, y); }
OVERLOAD real fmin(real x, real y) { return BY_TYPE(__builtin_fminf, __builtin_fmin)(x, y); }
OVERLOAD real nan(word code) { return from_bits(to_bits(NAN) | (code & ~SIGN_BIT)); }

OVERLOAD real fdim(real x, real y) {
    real difference = x - y;
    return x <= y ? 0 : difference;
}

OVERLOAD real maxmag(real x, real y) {
    real a = size_of(x), b = size_of(y), tie = fmax(x, y), unless_x = b > a ? y : tie;
    return a > b ? x : unless_x;
}

OVERLOAD real minmag(real x, real y) {
    real a = size_of(x), b = size_of(y), tie = fmin(x, y), unless_x = b < a ? y : tie;
    return a < b ? x : unless_x;
}

OVERLOAD real nextafter(real x, real y) {
    real stepped = from_bits(to_bits(x) + ((x < y) == (x > 0) ? 1 : -1)), least = with_sign_of(from_bits(1), y);
    real result = x == 0 ? least : stepped, unmoved = x == x ? y : x;
    return x < y || x > y ? result : unmoved;
}

// Whole and fractional parts

OVERLOAD real modf(real x, real *whole) {
    real part = trunc(x), rest = x - part;
    *whole = part;
    return with_sign_of(x == part ? 0 : rest, x);
}

OVERLOAD real fract(real x, real *whole) {
    real part = floor(x), rest = at_most(x - part, 1 - EPSILON / 2), zero = with_sign_of(0, x);
    *whole = part;
    return x == 0 || size_of(x) == INFINITY ? zero : rest;
}

// Exponents

OVERLOAD real frexp(real x, int *exponent) {
    Split parts = split(size_of(x), 0.5f);
    *exponent = has_exponent(x) ? parts.exponent : 0;
    return has_exponent(x) ? with_sign_of(parts.mantissa, x) : x;
}

OVERLOAD real logb(real x) {
    real size = size_of(x), exponent = split(size, 1).exponent, if_finite = x == 0 ? -INFINITY : exponent;
    return size < INFINITY ? if_finite : size;
}

OVERLOAD int ilogb(real x) {
    int exponent = split(size_of(x), 1).exponent, if_finite = x == 0 ? FP_ILOGB0 : exponent;
    int otherwise = x == x ? INT_MAX : FP_ILOGBNAN;
    return size_of(x) < INFINITY ? if_finite : otherwise;
}

// Scaling the mantissa rounds only once, in the second factor.
OVERLOAD real ldexp(real x, int n) {
    Split parts = split(size_of(x), 1);
    real exponent = between(parts.exponent + n, -BIAS - 64, BIAS + 64);
    real result = with_sign_of(scale(parts.mantissa, exponent + MARK), x);
    return has_exponent(x) ? result : x;
}

// Remainders

FROM_HOST(fmod, double, double);

// While the quotient is a whole number that the type holds, one fused step is exact. The rounded
// quotient may be 1 too great.
OVERLOAD real fmod(real x, real y) {
    real a = size_of(x), b = size_of(y), quotient = trunc(a / b);
    if (RARELY(!(has_fma() & (quotient < 1 / EPSILON))))
        return host_fmod(x, y);
    real rest = fused(-quotient, b, a), restored = rest + b, result = rest < 0 ? restored : rest;
    return with_sign_of(a < b ? a : result, x);
}

// OpenCL asks for the lowest seven bits of the quotient.
OVERLOAD real remquo(real x, real y, int *quotient) {
    real b = size_of(y), a = fmod(size_of(x), 128 * b), rest = fmod(a, b), beyond = rest - b;
    int count = rint(rest == rest ? (a - rest) / b : 0);
    bool rounds_up = rest > -beyond || (rest == -beyond && count & 1);
    count = (count + rounds_up) & 127;
    *quotient = (signed_word)(to_bits(x) ^ to_bits(y)) < 0 ? -count : count;
    return times_sign_of(rounds_up ? beyond : rest, x);
}

OVERLOAD real remainder(real x, real y) {
    int unused;
    return remquo(x, y, &unused);
}
