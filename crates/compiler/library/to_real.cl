// Conversions to floating point, in each rounding mode.

#include "rounding.h"

#define EXACT(from, to) INLINE to to_##to(from x, Mode mode) { return x; }

#define NARROWING(from, to)                                      \
    INLINE to to_##to(from x, Mode mode) {                       \
        to nearest = x;                                          \
        return directed(nearest, nearest > x, nearest < x, mode); \
    }

// The nearest number may be `limit`, the first that the integer cannot hold.
#define FROM_INTEGER(from, to, limit)                                \
    INLINE to to_##to(from x, Mode mode) {                           \
        to nearest = x;                                              \
        bool fits = nearest < limit;                                 \
        from back = fits ? nearest : 0;                              \
        return directed(nearest, !fits || back > x, fits && back < x, mode); \
    }

EXACT(char, double) EXACT(uchar, double) EXACT(short, double) EXACT(ushort, double) EXACT(int, double)
EXACT(uint, double) EXACT(half, double) EXACT(float, double) EXACT(double, double)
FROM_INTEGER(long, double, 0x1p63) FROM_INTEGER(ulong, double, 0x1p64)

EXACT(char, float) EXACT(uchar, float) EXACT(short, float) EXACT(ushort, float) EXACT(half, float) EXACT(float, float)
FROM_INTEGER(int, float, 0x1p31f) FROM_INTEGER(uint, float, 0x1p32f)
FROM_INTEGER(long, float, 0x1p63f) FROM_INTEGER(ulong, float, 0x1p64f)
NARROWING(double, float)

EXACT(half, half)
NARROWING(float, half)

// An integer that a float must round is far beyond the range of a half.
#define INTEGER_TO_HALF(from) INLINE half to_half(from x, Mode mode) { return to_half((float)x, mode); }
INTEGER_TO_HALF(char) INTEGER_TO_HALF(uchar) INTEGER_TO_HALF(short) INTEGER_TO_HALF(ushort)
INTEGER_TO_HALF(int) INTEGER_TO_HALF(uint) INTEGER_TO_HALF(long) INTEGER_TO_HALF(ulong)

// Setting the last bit of an inexact float keeps the second rounding from seeing a tie.
INLINE half to_half(double x, Mode mode) {
    float truncated = to_float(x, TO_ZERO);
    return to_half(AS(float, AS(int, truncated) | (truncated != x)), mode);
}

#define MODES(from, to)                                                        \
    OVERLOAD to convert_##to(from x) { return to_##to(x, NEAREST); }           \
    OVERLOAD to convert_##to##_rte(from x) { return to_##to(x, NEAREST); }     \
    OVERLOAD to convert_##to##_rtz(from x) { return to_##to(x, TO_ZERO); }     \
    OVERLOAD to convert_##to##_rtp(from x) { return to_##to(x, UP); }          \
    OVERLOAD to convert_##to##_rtn(from x) { return to_##to(x, DOWN); }
#define FROM(from) MODES(from, half) MODES(from, float) MODES(from, double)
EVERY_TYPE(FROM)
