// OpenCL's relational functions. Truth is 1 for a scalar, but all ones in a vector.

#include "library.h"

#define TEST(name, mask, params, truth) \
    OVERLOAD int name params { return truth; } OVERLOAD mask each_##name params { return -(truth); }

#define SIZE(x) __builtin_elementwise_abs(x)
#define TESTS(type, mask, least_normal)                                              \
    TEST(isequal, mask, (type x, type y), x == y)                                    \
    TEST(isnotequal, mask, (type x, type y), x != y)                                 \
    TEST(isgreater, mask, (type x, type y), x > y)                                   \
    TEST(isgreaterequal, mask, (type x, type y), x >= y)                             \
    TEST(isless, mask, (type x, type y), x < y)                                      \
    TEST(islessequal, mask, (type x, type y), x <= y)                                \
    TEST(islessgreater, mask, (type x, type y), x < y || x > y)                   \
    TEST(isordered, mask, (type x, type y), x == x && y == y)                     \
    TEST(isunordered, mask, (type x, type y), x != x || y != y)                   \
    TEST(isfinite, mask, (type x), SIZE(x) < INFINITY)                               \
    TEST(isinf, mask, (type x), SIZE(x) == INFINITY)                                 \
    TEST(isnan, mask, (type x), x != x)                                              \
    TEST(isnormal, mask, (type x), SIZE(x) >= least_normal && SIZE(x) < INFINITY) \
    TEST(signbit, mask, (type x), AS(mask, x) < 0)

TESTS(half, short, 0x1p-14f)
TESTS(float, int, FLT_MIN)
TESTS(double, long, DBL_MIN)

// `mask` is the signed integer type of the same size.
#define SELECTIONS(type, mask)                                                                  \
    OVERLOAD type select(type no, type yes, mask choice) { return choice ? yes : no; }          \
    OVERLOAD type select(type no, type yes, u##mask choice) { return choice ? yes : no; }       \
    OVERLOAD type each_select(type no, type yes, mask choice) { return choice < 0 ? yes : no; } \
    OVERLOAD type each_select(type no, type yes, u##mask choice) { return (mask)choice < 0 ? yes : no; } \
    OVERLOAD type bitselect(type no, type yes, type choice) {                                   \
        return AS(type, (mask)((AS(mask, no) & ~AS(mask, choice)) | (AS(mask, yes) & AS(mask, choice)))); \
    }

SELECTIONS(char, char) SELECTIONS(uchar, char)
SELECTIONS(short, short) SELECTIONS(ushort, short) SELECTIONS(half, short)
SELECTIONS(int, int) SELECTIONS(uint, int) SELECTIONS(float, int)
SELECTIONS(long, long) SELECTIONS(ulong, long) SELECTIONS(double, long)

// Halving, unlike LLVM's reductions, leaves operations that the vectoriser can widen.
#define REDUCTION(name, join, type)                                      \
    OVERLOAD int name(type x) { return x < 0; }                          \
    OVERLOAD int name(type##2 x) { return (x.x join x.y) < 0; }          \
    OVERLOAD int name(type##3 x) { return (x.x join x.y join x.z) < 0; } \
    OVERLOAD int name(type##4 x) { return name(x.lo join x.hi); }        \
    OVERLOAD int name(type##8 x) { return name(x.lo join x.hi); }        \
    OVERLOAD int name(type##16 x) { return name(x.lo join x.hi); }
#define REDUCTIONS(type) REDUCTION(any, |, type) REDUCTION(all, &, type)
REDUCTIONS(char) REDUCTIONS(short) REDUCTIONS(int) REDUCTIONS(long)
