// Operations on bits and integers.

#pragma once

namespace __lanefold {
#ifdef __HIP__
using bit_count = unsigned;
#else
using bit_count = int;
#endif
}

__LANEFOLD_DEVICE __lanefold::bit_count __popc(unsigned x) { return __builtin_popcount(x); }
__LANEFOLD_DEVICE __lanefold::bit_count __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__LANEFOLD_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__LANEFOLD_DEVICE int __clzll(long long x) { return __builtin_clzg(uint64_t(x), 64); }
__LANEFOLD_DEVICE __lanefold::bit_count __ffs(int x) { return __builtin_ffs(x); }
__LANEFOLD_DEVICE __lanefold::bit_count __ffsll(long long x) { return __builtin_ffsll(x); }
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

// The position of the bit that is `offset` set bits up or down from `base`, or all ones if there is none.
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
    int step = offset < 0 ? -1 : 1;
    if (offset == 0) return base < 32 && mask >> base & 1 ? base : ~0u;
    for (unsigned at = base; at < 32; at += step)
        if (mask >> at & 1 && (offset -= step) == 0) return at;
    return ~0u;
}

// HIP programs define their own.
#define __LANEFOLD_DOT(T, Bytes, Halves)                                                           \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T __dp4a(Bytes x, Bytes y, T start) {                    \
        return unsigned(start) + x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;                    \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T __dp2a_lo(Halves x, Bytes y, T start) {                \
        return unsigned(start) + x.x * y.x + x.y * y.y;                                            \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T __dp2a_hi(Halves x, Bytes y, T start) {                \
        return unsigned(start) + x.x * y.z + x.y * y.w;                                            \
    }                                                                                              \
    __LANEFOLD_DOT_OF_WORDS(T, __dp4a, Bytes, Bytes)                                               \
    __LANEFOLD_DOT_OF_WORDS(T, __dp2a_lo, Halves, Bytes)                                           \
    __LANEFOLD_DOT_OF_WORDS(T, __dp2a_hi, Halves, Bytes)
#define __LANEFOLD_DOT_OF_WORDS(T, name, X, Y)                                                     \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T name(T x, T y, T start) {                              \
        return name(__builtin_bit_cast(X, x), __builtin_bit_cast(Y, y), start);                    \
    }

__LANEFOLD_DOT(int, char4, short2)
__LANEFOLD_DOT(unsigned, uchar4, ushort2)

#ifdef __HIP__
// Offsets and widths count modulo the size.
#define __LANEFOLD_BIT_FIELDS(T, bits)                                                             \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T __bitextract_u##bits(T word, unsigned offset, unsigned width) { \
        return word >> offset % bits & ((T(1) << width % bits) - 1);                               \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T __bitinsert_u##bits(T word, T field, unsigned offset, unsigned width) { \
        T place = ((T(1) << width % bits) - 1) << offset % bits;                                   \
        return (word & ~place) | (field << offset % bits & place);                                 \
    }

__LANEFOLD_BIT_FIELDS(uint32_t, 32)
__LANEFOLD_BIT_FIELDS(uint64_t, 64)
#else
__LANEFOLD_YIELDING __LANEFOLD_BOTH unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }
#endif

__LANEFOLD_DEVICE long long clock64() { return clock(); }
__LANEFOLD_DEVICE void __nanosleep(unsigned) {}
[[noreturn]] __LANEFOLD_DEVICE void __trap() { __builtin_trap(); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE void __brkpt(int = 0) { __trap(); }
