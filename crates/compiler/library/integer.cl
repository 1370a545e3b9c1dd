// OpenCL's integer functions.

#include "library.h"

#define BITS(type) (8 * (int)sizeof(type))

// `wide` holds any product, and `natural` is the unsigned type of the same size.
#define INTEGER(type, natural, wide, least, greatest)                                                       \
    OVERLOAD type max(type x, type y) { return x > y ? x : y; }                                             \
    OVERLOAD type min(type x, type y) { return x < y ? x : y; }                                             \
    OVERLOAD type clamp(type x, type low, type high) { return min(max(x, low), high); }                     \
    OVERLOAD natural abs_diff(type x, type y) { return (natural)max(x, y) - (natural)min(x, y); }           \
    OVERLOAD natural abs(type x) { return x < 0 ? -(natural)x : x; }                                        \
    OVERLOAD type add_sat(type x, type y) { return __builtin_elementwise_add_sat(x, y); }                   \
    OVERLOAD type sub_sat(type x, type y) { return __builtin_elementwise_sub_sat(x, y); }                   \
    OVERLOAD type hadd(type x, type y) { return (x & y) + ((x ^ y) >> 1); }                                 \
    OVERLOAD type rhadd(type x, type y) { return (x | y) - ((x ^ y) >> 1); }                                \
    OVERLOAD type clz(type x) { return __builtin_clzg((natural)x, BITS(type)); }                            \
    OVERLOAD type ctz(type x) { return __builtin_ctzg((natural)x, BITS(type)); }                            \
    OVERLOAD type popcount(type x) { return __builtin_popcountg((natural)x); }                              \
    OVERLOAD type rotate(type x, type by) { return __builtin_elementwise_fshl(x, x, by); }                  \
    OVERLOAD type mul_hi(type x, type y) { return (wide)x * y >> BITS(type); }                              \
    OVERLOAD type mad_hi(type x, type y, type z) { return (natural)mul_hi(x, y) + (natural)z; }             \
    OVERLOAD type mad_sat(type x, type y, type z) {                                                         \
        wide exact = (wide)x * y + z, raised = exact < least ? least : exact;                               \
        return raised > greatest ? greatest : raised;                                                       \
    }

INTEGER(char, uchar, int, CHAR_MIN, CHAR_MAX)
INTEGER(uchar, uchar, uint, 0, UCHAR_MAX)
INTEGER(short, ushort, int, SHRT_MIN, SHRT_MAX)
INTEGER(ushort, ushort, uint, 0, USHRT_MAX)
INTEGER(int, uint, long, INT_MIN, INT_MAX)
INTEGER(uint, uint, ulong, 0, UINT_MAX)
INTEGER(long, ulong, __int128, LONG_MIN, LONG_MAX)
INTEGER(ulong, ulong, unsigned __int128, 0, ULONG_MAX)

#define UPSAMPLE(type, wide)                                                                            \
    OVERLOAD u##wide upsample(u##type high, u##type low) { return (u##wide)high << BITS(type) | low; }  \
    OVERLOAD wide upsample(type high, u##type low) { return upsample((u##type)high, low); }
UPSAMPLE(char, short) UPSAMPLE(short, int) UPSAMPLE(int, long)

// Factors beyond 24 bits are the implementation's to define. Using all 32 keeps an index linear.
#define NARROW_PRODUCT(type)                                                   \
    OVERLOAD type mul24(type x, type y) { return (uint)x * (uint)y; }          \
    OVERLOAD type mad24(type x, type y, type z) { return (uint)x * (uint)y + (uint)z; }
NARROW_PRODUCT(int) NARROW_PRODUCT(uint)
