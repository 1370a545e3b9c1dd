// Arithmetic that rounds toward zero or an infinity, as CUDA and PTX have it. The exact error of the nearest result tells
// whether to take a step. Operands are scaled to about 1, where that error cannot underflow.
//
// Rounding twice in one direction gives what rounding once would. So the scaling back and the floats need no care.

#include "rounding.h"

#pragma OPENCL FP_CONTRACT OFF

// Beyond this many binary places, the lesser term of a sum counts only by its sign.
#define FAR 200

// `error` has the sign of what the nearest number lacks.
INLINE double corrected(double nearest, double error, Mode mode) { return directed(nearest, error < 0, error > 0, mode); }

INLINE double scaled(double x, int exponent, Mode mode) {
    double nearest = ldexp(x, exponent), back = ldexp(nearest, -exponent);
    return directed(nearest, back > x, back < x, mode);
}

// An overflow gives an infinity of the opposite sign.
INLINE double error_of_sum(double x, double y) {
    bool is_first_greater = fabs(x) > fabs(y);
    return (is_first_greater ? y : x) - ((x + y) - (is_first_greater ? x : y));
}

// Downward, terms that cancel give -0.
INLINE double sum(double x, double y, Mode mode) { return corrected(mode == DOWN ? -(-x - y) : x + y, error_of_sum(x, y), mode); }

INLINE double product(double x, double y, Mode mode) {
    int of_x, of_y;
    double a = frexp(x, &of_x), b = frexp(y, &of_y), nearest = a * b;
    return scaled(corrected(nearest, fma(a, b, -nearest), mode), of_x + of_y, mode);
}

INLINE double quotient(double x, double y, Mode mode) {
    int of_x, of_y;
    double a = frexp(x, &of_x), b = frexp(y, &of_y), nearest = a / b;
    return scaled(corrected(nearest, fma(-nearest, b, a) * b, mode), of_x - of_y, mode);
}

INLINE double root(double x, Mode mode) {
    bool is_tiny = x < 0x1p-500;
    double a = is_tiny ? x * 0x1p600 : x, nearest = sqrt(a);
    return corrected(nearest, fma(-nearest, nearest, a), mode) * (is_tiny ? 0x1p-300 : 1);
}

// The error is that of Boldo and Muller, "Exact and approximated error of the FMA".
INLINE double fused(double x, double y, double z, Mode mode) {
    int of_x, of_y, of_z;
    double a = frexp(x, &of_x), b = frexp(y, &of_y), c = frexp(z, &of_z), high = a * b, low = fma(a, b, -high);
    int exponent = high == 0 ? of_z : c == 0 ? of_x + of_y : max(of_x + of_y, of_z - FAR);
    c = ldexp(c, max(of_z - exponent, -FAR));
    double nearest = mode == DOWN ? -fma(-a, b, -c) : fma(a, b, c), rest = c + low;
    double error = (((high + rest) - nearest) + error_of_sum(high, rest)) + error_of_sum(c, low);
    return scaled(corrected(nearest, error, mode), exponent, mode);
}

// A double holds a product of floats, and is never a float where their quotient or root is none.
#define DIRECTION(suffix, mode)                                                                    \
    OVERLOAD double add##suffix(double x, double y) { return sum(x, y, mode); }                    \
    OVERLOAD double sub##suffix(double x, double y) { return sum(x, -y, mode); }                   \
    OVERLOAD double mul##suffix(double x, double y) { return product(x, y, mode); }                \
    OVERLOAD double div##suffix(double x, double y) { return quotient(x, y, mode); }               \
    OVERLOAD double rcp##suffix(double x) { return quotient(1, x, mode); }                         \
    OVERLOAD double sqrt##suffix(double x) { return root(x, mode); }                               \
    OVERLOAD double fma##suffix(double x, double y, double z) { return fused(x, y, z, mode); }     \
    OVERLOAD float add##suffix(float x, float y) { return convert_float##suffix(sum(x, y, mode)); } \
    OVERLOAD float sub##suffix(float x, float y) { return add##suffix(x, -y); }                    \
    OVERLOAD float mul##suffix(float x, float y) { return convert_float##suffix((double)x * y); }  \
    OVERLOAD float div##suffix(float x, float y) { return convert_float##suffix((double)x / y); }  \
    OVERLOAD float rcp##suffix(float x) { return div##suffix(1.f, x); }                            \
    OVERLOAD float sqrt##suffix(float x) { return convert_float##suffix(sqrt((double)x)); }        \
    OVERLOAD float fma##suffix(float x, float y, float z) { return convert_float##suffix(sum((double)x * y, z, mode)); }

DIRECTION(_rtz, TO_ZERO)
DIRECTION(_rtp, UP)
DIRECTION(_rtn, DOWN)
