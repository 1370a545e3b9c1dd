// Conversions to integers. Those between integers ignore a rounding mode, and the linker drops it.

#include "library.h"

#define FROM_INTEGER(from, to, least, greatest)                        \
    OVERLOAD to convert_##to(from x) { return x; }                     \
    OVERLOAD to convert_##to##_sat(from x) {                           \
        from raised = (__int128)x < least ? (from)least : x;           \
        return (__int128)raised > greatest ? (from)greatest : raised;  \
    }

// `real` holds every value of `from`. If it rounds `greatest`, then up, to the first number too great.
#define FROM_REAL_ROUNDED(from, real, to, least, greatest, mode, rounded)  \
    OVERLOAD to convert_##to##mode(from x) { return rounded((real)x); }    \
    OVERLOAD to convert_##to##_sat##mode(from x) {                         \
        real whole = rounded((real)x), raised = whole > (real)least ? whole : (real)least; \
        to inside = raised, result = raised >= (real)greatest ? greatest : inside; \
        return least == 0 || x == x ? result : 0;                       \
    }

#define FROM_REAL(...)                                                \
    FROM_REAL_ROUNDED(__VA_ARGS__, , )                                \
    FROM_REAL_ROUNDED(__VA_ARGS__, _rtz, )                            \
    FROM_REAL_ROUNDED(__VA_ARGS__, _rte, __builtin_elementwise_rint)  \
    FROM_REAL_ROUNDED(__VA_ARGS__, _rtp, __builtin_elementwise_ceil)  \
    FROM_REAL_ROUNDED(__VA_ARGS__, _rtn, __builtin_elementwise_floor)

#define TO(...)                                                          \
    FROM_INTEGER(char, __VA_ARGS__) FROM_INTEGER(uchar, __VA_ARGS__)     \
    FROM_INTEGER(short, __VA_ARGS__) FROM_INTEGER(ushort, __VA_ARGS__)   \
    FROM_INTEGER(int, __VA_ARGS__) FROM_INTEGER(uint, __VA_ARGS__)       \
    FROM_INTEGER(long, __VA_ARGS__) FROM_INTEGER(ulong, __VA_ARGS__)     \
    FROM_REAL(half, float, __VA_ARGS__) FROM_REAL(float, float, __VA_ARGS__) FROM_REAL(double, double, __VA_ARGS__)

// The compiler sees that some of the comparisons cannot hold, and so drops them.
#pragma clang diagnostic ignored "-Wtautological-constant-out-of-range-compare"

TO(char, CHAR_MIN, CHAR_MAX)
TO(uchar, 0, UCHAR_MAX)
TO(short, SHRT_MIN, SHRT_MAX)
TO(ushort, 0, USHRT_MAX)
TO(int, INT_MIN, INT_MAX)
TO(uint, 0, UINT_MAX)
TO(long, LONG_MIN, LONG_MAX)
TO(ulong, 0, ULONG_MAX)
