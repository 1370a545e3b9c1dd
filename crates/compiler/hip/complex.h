// Complex numbers as pairs, under the names of cuComplex.h and hip_complex.h. Compilers of plain C read this too.

#pragma once

#include <math.h>

#include "vectors.h"

#define __LANEFOLD_COMPLEX(prefix, Kind, T, f)                                                     \
    typedef T##2 prefix##Kind##Complex;                                                            \
    __LANEFOLD_BOTH T##2 make_##prefix##Kind##Complex(T x, T y) { return make_##T##2(x, y); }      \
    __LANEFOLD_BOTH T prefix##Creal##f(T##2 a) { return a.x; }                                     \
    __LANEFOLD_BOTH T prefix##Cimag##f(T##2 a) { return a.y; }                                     \
    __LANEFOLD_BOTH T prefix##Cabs##f(T##2 a) { return hypot##f(a.x, a.y); }                       \
    __LANEFOLD_BOTH T##2 prefix##Conj##f(T##2 a) { return make_##T##2(a.x, -a.y); }                \
    __LANEFOLD_BOTH T##2 prefix##Cadd##f(T##2 a, T##2 b) { return make_##T##2(a.x + b.x, a.y + b.y); } \
    __LANEFOLD_BOTH T##2 prefix##Csub##f(T##2 a, T##2 b) { return make_##T##2(a.x - b.x, a.y - b.y); } \
    __LANEFOLD_BOTH T##2 prefix##Cmul##f(T##2 a, T##2 b) {                                         \
        return make_##T##2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                          \
    }                                                                                              \
    __LANEFOLD_BOTH T##2 prefix##Cfma##f(T##2 a, T##2 b, T##2 c) {                                 \
        return prefix##Cadd##f(prefix##Cmul##f(a, b), c);                                          \
    }                                                                                              \
    /* Dividing by the length twice keeps its square from overflowing. */                          \
    __LANEFOLD_BOTH T##2 prefix##Cdiv##f(T##2 a, T##2 b) {                                         \
        T length = prefix##Cabs##f(b);                                                             \
        return prefix##Cmul##f(make_##T##2(a.x / length, a.y / length), make_##T##2(b.x / length, -b.y / length)); \
    }

#ifdef __cplusplus
#define __LANEFOLD_COMPLEX_EXTRA __LANEFOLD_YIELDING __LANEFOLD_BOTH
#else
#define __LANEFOLD_COMPLEX_EXTRA __LANEFOLD_BOTH
#endif

#define __LANEFOLD_COMPLEXES(prefix)                                                               \
    __LANEFOLD_COMPLEX(prefix, Float, float, f)                                                    \
    __LANEFOLD_COMPLEX(prefix, Double, double, )                                                   \
    typedef float2 prefix##Complex;                                                                \
    __LANEFOLD_BOTH float2 make_##prefix##Complex(float x, float y) { return make_float2(x, y); }  \
    __LANEFOLD_COMPLEX_EXTRA double2 prefix##ComplexFloatToDouble(float2 a) { return make_double2(a.x, a.y); } \
    __LANEFOLD_COMPLEX_EXTRA float2 prefix##ComplexDoubleToFloat(double2 a) { return make_float2(a.x, a.y); }

__LANEFOLD_COMPLEXES(cu)
__LANEFOLD_COMPLEXES(hip)
__LANEFOLD_COMPLEX_EXTRA float hipCsqabsf(float2 a) { return a.x * a.x + a.y * a.y; }
__LANEFOLD_COMPLEX_EXTRA double hipCsqabs(double2 a) { return a.x * a.x + a.y * a.y; }
