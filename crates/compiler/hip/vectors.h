// `float4` and the like, and `dim3`.

#pragma once

// CUDA's are plain structs. HIP's can be constructed from each component, or from one for all.
// Only HIP aligns one to more than 16 bytes.
#ifdef __HIP__
#define __LANEFOLD_WIDEST_VECTOR 32
#define __LANEFOLD_CONSTRUCTORS(V, T, ...)                                                         \
    V() = default;                                                                                 \
    __LANEFOLD_BOTH constexpr V(T x) : __VA_ARGS__
#else
#define __LANEFOLD_WIDEST_VECTOR 16
#define __LANEFOLD_CONSTRUCTORS(...)
#endif

#define __LANEFOLD_VECTORS(name, T)                                                                \
    struct name##1 {                                                                               \
        T x;                                                                                       \
        __LANEFOLD_CONSTRUCTORS(name##1, T, x(x) {})                                               \
    };                                                                                             \
    struct alignas(2 * sizeof(T)) name##2 {                                                        \
        T x, y;                                                                                    \
        __LANEFOLD_CONSTRUCTORS(name##2, T, x(x), y(x) {}                                          \
            __LANEFOLD_BOTH constexpr name##2(T x, T y) : x(x), y(y) {})                           \
    };                                                                                             \
    struct name##3 {                                                                               \
        T x, y, z;                                                                                 \
        __LANEFOLD_CONSTRUCTORS(name##3, T, x(x), y(x), z(x) {}                                    \
            __LANEFOLD_BOTH constexpr name##3(T x, T y, T z) : x(x), y(y), z(z) {})                \
    };                                                                                             \
    struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : __LANEFOLD_WIDEST_VECTOR) name##4 {             \
        T x, y, z, w;                                                                              \
        __LANEFOLD_CONSTRUCTORS(name##4, T, x(x), y(x), z(x), w(x) {}                              \
            __LANEFOLD_BOTH constexpr name##4(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {})     \
    };                                                                                             \
    __LANEFOLD_BOTH constexpr name##1 make_##name##1(T x) { return {x}; }                          \
    __LANEFOLD_BOTH constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                  \
    __LANEFOLD_BOTH constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }          \
    __LANEFOLD_BOTH constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }  \
    template <> inline constexpr int __lanefold::length<name##1> = 1;                              \
    template <> inline constexpr int __lanefold::length<name##2> = 2;                              \
    template <> inline constexpr int __lanefold::length<name##3> = 3;                              \
    template <> inline constexpr int __lanefold::length<name##4> = 4;

namespace __lanefold {
template <class T> inline constexpr int length = 0;

template <bool, class T> struct only_if {};
template <class T> struct only_if<true, T> { using type = T; };
}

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

struct dim3 {
    unsigned x, y, z;
    __LANEFOLD_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
        : x(x), y(y), z(z) {}
    __LANEFOLD_BOTH constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    __LANEFOLD_BOTH constexpr operator uint3() const { return {x, y, z}; }
};
