// The commonest transcendental functions, in place of libclc's, whose tables would become gathers.
//
// Each reduces its argument exactly and sums a Taylor series, with selects for the special values. The
// error bounds of OpenCL hold whether or not the processor fuses multiplies and adds.

#include "library.h"

#define LN_2 0x1.62e42fefa39efp-1
#define LOG2_E 0x1.71547652b82fep+0
#define TWO_OVER_PI 0x1.45f306dc9c883p-1

// Adding one of these rounds to a whole number, which is then in the low bits of the sum.
#define FLOAT_ROUNDER 0x1.8p23f
#define DOUBLE_ROUNDER 0x1.8p52

// Beyond this, angles are left to the host's C library, which reduces them with more digits of pi.
#define MAX_ANGLE 0x1p19f
__attribute__((const)) double host_sin(double) __asm__("sin");
__attribute__((const)) double host_cos(double) __asm__("cos");

// Exponentials

// NaN passes through.
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

// 2^k * e^r, for |r| up to ln(2) / 2. Two factors reach the subnormal numbers and infinity.
INLINE float scaled_exp(int k, float r) {
    float tail = 1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720 + r * (1.f / 5040)))));
    int some = k >> 1;
    return (1 + (r + r * r * tail)) * AS(float, (unsigned)(some + 127) << 23) * AS(float, (unsigned)(k - some + 127) << 23);
}

INLINE int whole_part(float rounded) { return AS(unsigned, rounded) - AS(unsigned, FLOAT_ROUNDER); }

OVERLOAD float exp(float x) {
    x = CLAMP(x, -105.f, 89.f);
    float rounded = x * (float)LOG2_E + FLOAT_ROUNDER, k = rounded - FLOAT_ROUNDER;
    return scaled_exp(whole_part(rounded), x - k * 0x1.62e4p-1f - k * 0x1.7f7d1cp-20f);
}

OVERLOAD float exp2(float x) {
    x = CLAMP(x, -152.f, 129.f);
    float rounded = x + FLOAT_ROUNDER;
    return scaled_exp(whole_part(rounded), (x - (rounded - FLOAT_ROUNDER)) * (float)LN_2);
}

OVERLOAD double exp(double x) {
    x = CLAMP(x, -746., 710.);
    double rounded = x * LOG2_E + DOUBLE_ROUNDER, k = rounded - DOUBLE_ROUNDER;
    double r = x - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;
    double high = 1. / 40320 + r * (1. / 362880 + r * (1. / 3628800 + r * (1. / 39916800 + r * (1. / 479001600 + r * (1. / 6227020800)))));
    double low = 1. / 2 + r * (1. / 6 + r * (1. / 24 + r * (1. / 120 + r * (1. / 720 + r * (1. / 5040)))));
    double square = r * r, tail = low + square * square * square * high;
    unsigned long biased = AS(unsigned long, rounded) - AS(unsigned long, DOUBLE_ROUNDER) + 2 * 1023, some = biased >> 1;
    return (1 + (r + square * tail)) * AS(double, some << 52) * AS(double, (biased - some) << 52);
}

// Logarithms

// Writes a positive x as 2^exponent * (1 + fraction), with the second factor within sqrt(2) of 1.
INLINE float split(float x, float *exponent) {
    bool is_subnormal = x < 0x1p-126f;
    unsigned bits = AS(unsigned, is_subnormal ? x * 0x1p24f : x);
    int power = (int)(bits - AS(unsigned, 0x1.6a09e6p-1f)) >> 23;
    *exponent = power - (is_subnormal ? 24 : 0);
    return AS(float, bits - ((unsigned)power << 23)) - 1;
}

// ln(1 + f) = 2 atanh(s), where s = f / (2 + f). Its first term 2s is f - s f, which rounds better.
INLINE float log_near_one(float f) {
    float s = f / (2 + f), z = s * s;
    return f - s * (f - z * (2.f / 3 + z * (2.f / 5 + z * (2.f / 7 + z * (2.f / 9)))));
}

#define WITH_LOG_LIMITS(x, result) ((x) > 0 && (x) < INFINITY ? (result) : (x) == 0 ? -INFINITY : (x) < 0 ? NAN : (x))

OVERLOAD float log(float x) {
    float k, f = split(x, &k), result = k * 0x1.62e4p-1f + (k * 0x1.7f7d1cp-20f + log_near_one(f));
    return WITH_LOG_LIMITS(x, result);
}

OVERLOAD float log2(float x) {
    float k, f = split(x, &k), result = k + log_near_one(f) * (float)LOG2_E;
    return WITH_LOG_LIMITS(x, result);
}

OVERLOAD double log(double x) {
    bool is_subnormal = x < 0x1p-1022;
    unsigned long bits = AS(unsigned long, is_subnormal ? x * 0x1p54 : x);
    unsigned long biased = (bits + (AS(unsigned long, 1.) - AS(unsigned long, 0x1.6a09e667f3bcdp-1))) >> 52;
    double k = AS(double, biased | AS(unsigned long, 0x1p52)) - (0x1p52 + 1023) - (is_subnormal ? 54 : 0);
    double f = AS(double, bits - ((biased - 1023) << 52)) - 1, s = f / (2 + f), z = s * s, w = z * z;
    double even = 2. / 3 + w * (2. / 7 + w * (2. / 11 + w * (2. / 15 + w * (2. / 19))));
    double odd = 2. / 5 + w * (2. / 9 + w * (2. / 13 + w * (2. / 17 + w * (2. / 21))));
    double result = k * 0x1.62e42feep-1 + (k * 0x1.a39ef35793c76p-33 + (f - s * (f - z * (even + z * odd))));
    return WITH_LOG_LIMITS(x, result);
}

// Powers

// x^y for x of at least 0, where the logarithm needs more digits than a float has. 0^0, infinity^0 and
// 1^infinity are NaN.
INLINE float positive_power(float x, float y) {
    float k;
    double f = split(x, &k), s = f / (2 + f), z = s * s;
    double logarithm = s * (2 + z * (2. / 3 + z * (2. / 5 + z * (2. / 7 + z * (2. / 9 + z * (2. / 11))))));
    float whole = x > 0 && x < INFINITY ? k : x == 0 ? -INFINITY : x;
    double power = y * (whole + logarithm * LOG2_E);
    float rough = power, limited = CLAMP(rough, -152.f, 129.f), rounded = limited + FLOAT_ROUNDER;
    float rest = (power - (rounded - FLOAT_ROUNDER)) * LN_2;
    return scaled_exp(whole_part(rounded), rough < -152.f || rough > 129.f ? 0 : rest);
}

OVERLOAD float powr(float x, float y) {
    float result = positive_power(__builtin_fabsf(x), y);
    return x < 0 ? NAN : result;
}

OVERLOAD float pow(float x, float y) {
    float size = __builtin_fabsf(x), result = positive_power(size, y);
    bool is_large = !(__builtin_fabsf(y) < 0x1p24f);
    int whole = is_large ? 0 : y;
    bool is_whole = is_large || whole == y;
    result = y == 0 || x == 1 || (size == 1 && y == y) ? 1 : result;
    result = is_whole && whole & 1 ? __builtin_copysignf(result, x) : result;
    return !is_whole && x < 0 && size < INFINITY ? NAN : result;
}

// libclc's version for doubles overflows on large exponents.
__attribute__((const)) double host_pow(double, double) __asm__("pow");

OVERLOAD double pow(double x, double y) { return host_pow(x, y); }

OVERLOAD double powr(double x, double y) {
    bool is_undefined = (y == 0 && (x == 0 || x == INFINITY)) || (x == 1 && __builtin_isinf(y));
    return !(x >= 0) || y != y || is_undefined ? NAN : host_pow(__builtin_fabs(x), y);
}

// libclc's versions mishandle NaN and subnormal results.
OVERLOAD float ldexp(float x, int n) { return x * AS(double, (unsigned long)(CLAMP(n, -400, 400) + 1023) << 52); }

OVERLOAD double ldexp(double x, int n) { return __builtin_ldexp(x, n); }

// Sines and cosines

// The sine of x plus some quarter turns.
INLINE float turned_sine(float x, unsigned quarters) {
    if (__builtin_expect(__builtin_fabsf(x) > MAX_ANGLE, 0))
        return quarters ? host_cos(x) : host_sin(x);
    float rounded = x * (float)TWO_OVER_PI + FLOAT_ROUNDER;
    double k = rounded - FLOAT_ROUNDER;
    float r = x - k * 0x1.921fb544p+0 - k * 0x1.0b4611a626331p-34, z = r * r;
    float sine = r * (1 + z * (-1.f / 6 + z * (1.f / 120 + z * (-1.f / 5040 + z * (1.f / 362880)))));
    float cosine = 1 + z * (-1.f / 2 + z * (1.f / 24 + z * (-1.f / 720 + z * (1.f / 40320 + z * (-1.f / 3628800)))));
    quarters += AS(unsigned, rounded);
    return AS(float, AS(unsigned, quarters & 1 ? cosine : sine) ^ (quarters & 2) << 30);
}

INLINE double turned_sine(double x, unsigned long quarters) {
    if (__builtin_expect(__builtin_fabs(x) > MAX_ANGLE, 0))
        return quarters ? host_cos(x) : host_sin(x);
    double rounded = x * TWO_OVER_PI + DOUBLE_ROUNDER, k = rounded - DOUBLE_ROUNDER;
    double r = x - k * 0x1.921fb544p+0 - k * 0x1.0b4611a6p-34 - k * 0x1.3198a2ep-69 - k * 0x1.b839a252049c1p-104, z = r * r;
    double sine = 1. / 362880 + z * (-1. / 39916800 + z * (1. / 6227020800 + z * (-1. / 1307674368000 + z * (1. / 355687428096000))));
    sine = r * (1 + z * (-1. / 6 + z * (1. / 120 + z * (-1. / 5040 + z * sine))));
    double cosine = 1. / 40320 + z * (-1. / 3628800 + z * (1. / 479001600 + z * (-1. / 87178291200 + z * (1. / 20922789888000))));
    cosine = 1 + z * (-1. / 2 + z * (1. / 24 + z * (-1. / 720 + z * cosine)));
    quarters += AS(unsigned long, rounded);
    return AS(double, AS(unsigned long, quarters & 1 ? cosine : sine) ^ (quarters & 2) << 62);
}

#define SINE_AND_COSINE(type, space) \
    OVERLOAD type sincos(type x, space type *cosine) { *cosine = cos(x); return sin(x); }
#define TRIGONOMETRY(type)                                       \
    OVERLOAD type sin(type x) { return turned_sine(x, 0); }      \
    OVERLOAD type cos(type x) { return turned_sine(x, 1); }      \
    SINE_AND_COSINE(type, private) SINE_AND_COSINE(type, global)

TRIGONOMETRY(float)
TRIGONOMETRY(double)

// Vectors

#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
#define EACH(type, count, call) \
    { VECTOR(type, count) result; _Pragma("unroll") for (int i = 0; i < count; i++) result[i] = call; return result; }
#define UNARY(name, type, count) \
    OVERLOAD VECTOR(type, count) name(VECTOR(type, count) x) EACH(type, count, name(x[i]))
#define BINARY(name, type, count) \
    OVERLOAD VECTOR(type, count) name(VECTOR(type, count) x, VECTOR(type, count) y) EACH(type, count, name(x[i], y[i]))
#define SCALING(name, type, count)                                                                          \
    OVERLOAD VECTOR(type, count) name(VECTOR(type, count) x, VECTOR(int, count) n) EACH(type, count, name(x[i], n[i])) \
    OVERLOAD VECTOR(type, count) name(VECTOR(type, count) x, int n) EACH(type, count, name(x[i], n))
#define VECTORS(form, name, type) \
    form(name, type, 2) form(name, type, 3) form(name, type, 4) form(name, type, 8) form(name, type, 16)

VECTORS(UNARY, exp, float)
VECTORS(UNARY, exp, double)
VECTORS(UNARY, exp2, float)
VECTORS(UNARY, log, float)
VECTORS(UNARY, log, double)
VECTORS(UNARY, log2, float)
VECTORS(UNARY, sin, float)
VECTORS(UNARY, sin, double)
VECTORS(UNARY, cos, float)
VECTORS(UNARY, cos, double)
VECTORS(BINARY, pow, float)
VECTORS(BINARY, pow, double)
VECTORS(BINARY, powr, float)
VECTORS(BINARY, powr, double)
VECTORS(SCALING, ldexp, float)
VECTORS(SCALING, ldexp, double)
