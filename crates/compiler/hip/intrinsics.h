// Operations on bits and integers, conversions, and loads and stores with cache hints.

#pragma once

__LANEFOLD_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__LANEFOLD_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__LANEFOLD_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__LANEFOLD_DEVICE int __clzll(long long x) { return __builtin_clzg(uint64_t(x), 64); }
__LANEFOLD_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__LANEFOLD_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__LANEFOLD_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__LANEFOLD_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__LANEFOLD_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__LANEFOLD_DEVICE int __mulhi(int x, int y) { return int64_t(x) * y >> 32; }
__LANEFOLD_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return uint64_t(x) * y >> 32; }
__LANEFOLD_DEVICE long long __mul64hi(long long x, long long y) { return __int128_t(x) * y >> 64; }
__LANEFOLD_DEVICE int __hadd(int x, int y) { return (int64_t(x) + y) >> 1; }
__LANEFOLD_DEVICE int __rhadd(int x, int y) { return (int64_t(x) + y + 1) >> 1; }
__LANEFOLD_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (uint64_t(x) + y) >> 1; }
__LANEFOLD_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (uint64_t(x) + y + 1) >> 1; }
__LANEFOLD_DEVICE unsigned __sad(int x, int y, unsigned z) { return z + labs(int64_t(x) - y); }
__LANEFOLD_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned z) { return z + labs(int64_t(x) - y); }

__LANEFOLD_DEVICE int __mul24(int x, int y) {
    return int64_t(int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8);
}

__LANEFOLD_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return __uint128_t(x) * y >> 64;
}

#define __LANEFOLD_FUNNEL(suffix, distance)                                                        \
    __LANEFOLD_DEVICE unsigned __funnelshift_l##suffix(unsigned low, unsigned high, unsigned by) { \
        return (uint64_t(high) << 32 | low) << (distance) >> 32;                                   \
    }                                                                                              \
    __LANEFOLD_DEVICE unsigned __funnelshift_r##suffix(unsigned low, unsigned high, unsigned by) { \
        return (uint64_t(high) << 32 | low) >> (distance);                                         \
    }

__LANEFOLD_FUNNEL(, by % 32)
__LANEFOLD_FUNNEL(c, by < 32 ? by : 32)

__LANEFOLD_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
#ifdef __LANEFOLD_SM
    return __nvvm_prmt(low, high, choices & 0x7777);
#endif
    unsigned result = 0;
    for (int at = 0; at < 4; at++)
        result |= ((uint64_t(high) << 32 | low) >> 8 * (choices >> 4 * at & 7) & 0xff) << 8 * at;
    return result;
}

#define __LANEFOLD_DOT(T, Byte)                                                                    \
    __LANEFOLD_DEVICE T __dp4a(T x, T y, T start) {                                                \
        unsigned sum = start;                                                                      \
        for (int shift = 0; shift < 32; shift += 8) sum += Byte(x >> shift) * Byte(y >> shift);    \
        return sum;                                                                                \
    }

__LANEFOLD_DOT(int, int8_t)
__LANEFOLD_DOT(unsigned, uint8_t)

// Conversions.

#define __LANEFOLD_REINTERPRET(A, a, B, b)                                                         \
    __LANEFOLD_DEVICE B __##a##_as_##b(A x) { return __builtin_bit_cast(B, x); }                   \
    __LANEFOLD_DEVICE A __##b##_as_##a(B x) { return __builtin_bit_cast(A, x); }

__LANEFOLD_REINTERPRET(float, float, int, int)
__LANEFOLD_REINTERPRET(float, float, unsigned, uint)
__LANEFOLD_REINTERPRET(double, double, long long, longlong)

__LANEFOLD_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__LANEFOLD_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }

__LANEFOLD_DEVICE double __hiloint2double(int high, int low) {
    return __longlong_as_double(uint64_t(high) << 32 | unsigned(low));
}

#define __LANEFOLD_CONVERT(name, From, To, opencl)                                                 \
    __device__ __attribute__((const)) To __opencl_convert_##opencl(From);                          \
    __LANEFOLD_DEVICE To name(From x) { return __opencl_convert_##opencl(x); }
#define __LANEFOLD_ROUNDINGS(name, From, To, opencl)                                               \
    __LANEFOLD_CONVERT(name##_rn, From, To, opencl##_rte)                                          \
    __LANEFOLD_CONVERT(name##_rz, From, To, opencl##_rtz)                                          \
    __LANEFOLD_CONVERT(name##_ru, From, To, opencl##_rtp)                                          \
    __LANEFOLD_CONVERT(name##_rd, From, To, opencl##_rtn)
#define __LANEFOLD_BOTH_WAYS(Float, Integer, name, opencl)                                         \
    __LANEFOLD_ROUNDINGS(__##Float##2##name, Float, Integer, opencl##_sat)                         \
    __LANEFOLD_ROUNDINGS(__##name##2##Float, Integer, Float, Float)
#define __LANEFOLD_CONVERSIONS(Float)                                                              \
    __LANEFOLD_BOTH_WAYS(Float, int, int, int)                                                     \
    __LANEFOLD_BOTH_WAYS(Float, unsigned, uint, uint)                                              \
    __LANEFOLD_BOTH_WAYS(Float, long, ll, long)                                                    \
    __LANEFOLD_BOTH_WAYS(Float, unsigned long, ull, ulong)

__LANEFOLD_CONVERSIONS(float)
__LANEFOLD_CONVERSIONS(double)
__LANEFOLD_ROUNDINGS(__double2float, double, float, float)

// Memory. Most hints are dropped, but a load that bypasses the cache does see other blocks' stores.

template <class T> __LANEFOLD_DEVICE T __ldg(const T *at) {
#ifdef __LANEFOLD_SM
#define __LANEFOLD_LOAD_AS(suffix, ...)                                                            \
    if constexpr (__is_trivially_copyable(T) && sizeof(T) == sizeof(__VA_ARGS__) && alignof(T) == sizeof(T)) \
        return __builtin_bit_cast(T, __nvvm_ldg_##suffix((const __VA_ARGS__ *)at));
    typedef unsigned four_words __attribute__((ext_vector_type(4)));
    __LANEFOLD_LOAD_AS(uc, unsigned char)
    __LANEFOLD_LOAD_AS(us, unsigned short)
    __LANEFOLD_LOAD_AS(ui, unsigned)
    __LANEFOLD_LOAD_AS(ull, unsigned long long)
    __LANEFOLD_LOAD_AS(ui4, four_words)
#endif
    return *at;
}

template <class T> __LANEFOLD_DEVICE T __ldca(const T *at) { return *at; }
template <class T> __LANEFOLD_DEVICE T __ldcs(const T *at) { return *at; }
template <class T> __LANEFOLD_DEVICE T __ldlu(const T *at) { return *at; }
template <class T, class U> __LANEFOLD_DEVICE void __stwb(T *at, U value) { *at = value; }
template <class T, class U> __LANEFOLD_DEVICE void __stcs(T *at, U value) { *at = value; }
template <class T, class U> __LANEFOLD_DEVICE void __stcg(T *at, U value) { *at = value; }
template <class T, class U> __LANEFOLD_DEVICE void __stwt(T *at, U value) { *at = value; }

template <class T> __LANEFOLD_DEVICE T __ldcg(const T *at) {
    __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
    return *at;
}

template <class T> __LANEFOLD_DEVICE T __ldcv(const T *at) { return __ldcg(at); }

__LANEFOLD_DEVICE long long clock64() { return clock(); }
__LANEFOLD_DEVICE void __nanosleep(unsigned) {}
[[noreturn]] __LANEFOLD_DEVICE void __trap() { __builtin_trap(); }
