// The maths, common and geometric functions on halves. Most compute in float and round the result.

#include "library.h"

// Declares the overload for floats and defines that for halves.
#define THROUGH_FLOAT(name, float_params, half_params, args) \
    OVERLOAD float name float_params;                        \
    OVERLOAD half name half_params { return name args; }

#define UNARY(name) THROUGH_FLOAT(name, (float), (half x), ((float)x))
#define BINARY(name) THROUGH_FLOAT(name, (float, float), (half x, half y), ((float)x, (float)y))
#define TERNARY(name) \
    THROUGH_FLOAT(name, (float, float, float), (half x, half y, half z), ((float)x, (float)y, (float)z))
#define WITH(name, type) THROUGH_FLOAT(name, (float, type), (half x, type other), ((float)x, other))

UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh)
UNARY(atanpi) UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(degrees) UNARY(erf)
UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(lgamma)
UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(radians) UNARY(rint) UNARY(round)
UNARY(rsqrt) UNARY(sign) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(sqrt) UNARY(tan) UNARY(tanh)
UNARY(tanpi) UNARY(tgamma) UNARY(trunc)
BINARY(atan2) BINARY(atan2pi) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod)
BINARY(hypot) BINARY(max) BINARY(maxmag) BINARY(min) BINARY(minmag) BINARY(pow) BINARY(powr)
BINARY(remainder) BINARY(step)
TERNARY(clamp) TERNARY(mad) TERNARY(mix) TERNARY(smoothstep)
WITH(frexp, int *) WITH(ldexp, int) WITH(lgamma_r, int *) WITH(pown, int) WITH(rootn, int)
THROUGH_FLOAT(remquo, (float, float, int *), (half x, half y, int *quotient), ((float)x, (float)y, quotient))

#define TWO_RESULTS(name, adjusted)            \
    OVERLOAD float name(float, float *);       \
    OVERLOAD half name(half x, half *second) { \
        float other, first = name((float)x, &other); \
        *second = other;                       \
        return adjusted;                       \
    }
TWO_RESULTS(modf, first)
TWO_RESULTS(sincos, first)
TWO_RESULTS(fract, first > 0x1.ffcp-1f ? 0x1.ffcp-1f : first)

OVERLOAD int ilogb(float);
OVERLOAD int ilogb(half x) { return ilogb((float)x); }
OVERLOAD half nan(ushort code) { return AS(half, (ushort)(0x7e00 | (code & 0x1ff))); }

// A float would round the sum to a tie that it is not.
OVERLOAD half fma(half a, half b, half c) { return convert_half((double)(float)a * (float)b + (float)c); }

OVERLOAD half nextafter(half x, half y) {
    ushort stepped = AS(ushort, x) + ((x < y) == (x > 0) ? 1 : -1), least = (AS(ushort, y) & 0x8000) | 1;
    half result = AS(half, (ushort)(x == 0 ? least : stepped)), unmoved = x == x ? y : x;
    return x < y || x > y ? result : unmoved;
}

#define GEOMETRIC(n)                                                                                        \
    THROUGH_FLOAT(dot, (float##n, float##n), (half##n a, half##n b), (convert_float##n(a), convert_float##n(b))) \
    THROUGH_FLOAT(distance, (float##n, float##n), (half##n a, half##n b), (convert_float##n(a), convert_float##n(b))) \
    THROUGH_FLOAT(length, (float##n), (half##n p), (convert_float##n(p)))                                   \
    OVERLOAD float##n normalize(float##n);                                                                  \
    OVERLOAD half##n normalize(half##n p) { return convert_half##n(normalize(convert_float##n(p))); }
GEOMETRIC() GEOMETRIC(2) GEOMETRIC(3) GEOMETRIC(4)

#define CROSS(n)                                  \
    OVERLOAD float##n cross(float##n, float##n);  \
    OVERLOAD half##n cross(half##n a, half##n b) { return convert_half##n(cross(convert_float##n(a), convert_float##n(b))); }
CROSS(3) CROSS(4)
