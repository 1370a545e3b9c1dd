// `float4` and the like, and `dim3`. Compilers of plain C and of C++11 read this too.

#pragma once

#include "qualifiers.h"

// HIP's header defines the second.
#if defined __HIP__ || defined __LANEFOLD_HIP_API
#define __LANEFOLD_HIP_VECTORS
#endif

// Only HIP aligns one to more than 16 bytes.
#ifdef __LANEFOLD_HIP_VECTORS
#define __LANEFOLD_WIDEST_VECTOR 32
#else
#define __LANEFOLD_WIDEST_VECTOR 16
#endif

// CUDA's are plain structs. HIP's can be constructed from each component, or from one for all.
#if defined __LANEFOLD_HIP_VECTORS && defined __cplusplus
#define __LANEFOLD_CONSTRUCTORS(V, T, ...)                                                         \
    V() = default;                                                                                 \
    __LANEFOLD_BOTH constexpr V(T x) : __VA_ARGS__
#else
#define __LANEFOLD_CONSTRUCTORS(...)
#endif

#ifdef __cplusplus
namespace __lanefold {
// The number of components, or 0 for a type that is no vector.
template <class T> struct length { static constexpr int value = 0; };

template <bool, class T> struct only_if {};
template <class T> struct only_if<true, T> { using type = T; };
}

#define __LANEFOLD_MAKER(V, count, parameters, ...)                                                \
    __LANEFOLD_BOTH constexpr V make_##V parameters { return {__VA_ARGS__}; }                      \
    namespace __lanefold {                                                                         \
    template <> struct length<V> { static constexpr int value = count; };                          \
    }
#else
#define __LANEFOLD_MAKER(V, count, parameters, ...)                                                \
    typedef struct V V;                                                                            \
    __LANEFOLD_BOTH V make_##V parameters { return (V){__VA_ARGS__}; }
#endif

#define __LANEFOLD_VECTORS(name, T)                                                                \
    struct name##1 {                                                                               \
        T x;                                                                                       \
        __LANEFOLD_CONSTRUCTORS(name##1, T, x(x) {})                                               \
    };                                                                                             \
    struct __align__(2 * sizeof(T)) name##2 {                                                      \
        T x, y;                                                                                    \
        __LANEFOLD_CONSTRUCTORS(name##2, T, x(x), y(x) {}                                          \
            __LANEFOLD_BOTH constexpr name##2(T x, T y) : x(x), y(y) {})                           \
    };                                                                                             \
    struct name##3 {                                                                               \
        T x, y, z;                                                                                 \
        __LANEFOLD_CONSTRUCTORS(name##3, T, x(x), y(x), z(x) {}                                    \
            __LANEFOLD_BOTH constexpr name##3(T x, T y, T z) : x(x), y(y), z(z) {})                \
    };                                                                                             \
    struct __align__(sizeof(T) < 8 ? 4 * sizeof(T) : __LANEFOLD_WIDEST_VECTOR) name##4 {           \
        T x, y, z, w;                                                                              \
        __LANEFOLD_CONSTRUCTORS(name##4, T, x(x), y(x), z(x), w(x) {}                              \
            __LANEFOLD_BOTH constexpr name##4(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {})     \
    };                                                                                             \
    __LANEFOLD_MAKER(name##1, 1, (T x), x)                                                         \
    __LANEFOLD_MAKER(name##2, 2, (T x, T y), x, y)                                                 \
    __LANEFOLD_MAKER(name##3, 3, (T x, T y, T z), x, y, z)                                         \
    __LANEFOLD_MAKER(name##4, 4, (T x, T y, T z, T w), x, y, z, w)

__LANEFOLD_VECTORS(char, signed char)
__LANEFOLD_VECTORS(uchar, unsigned char)
__LANEFOLD_VECTORS(short, short)
__LANEFOLD_VECTORS(ushort, unsigned short)
__LANEFOLD_VECTORS(int, int)
__LANEFOLD_VECTORS(uint, unsigned)
__LANEFOLD_VECTORS(long, long)
__LANEFOLD_VECTORS(ulong, unsigned long)
__LANEFOLD_VECTORS(longlong, long long)
__LANEFOLD_VECTORS(ulonglong, unsigned long long)
__LANEFOLD_VECTORS(float, float)
__LANEFOLD_VECTORS(double, double)

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    __LANEFOLD_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
        : x(x), y(y), z(z) {}
    __LANEFOLD_BOTH constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    __LANEFOLD_BOTH constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
