// Shuffles and votes. A warp runs in step, so those of its threads that a mask names are here already.

#pragma once

constexpr int warpSize = __LANEFOLD_WARP_SIZE;

#ifndef __LANEFOLD_WAVE_SIZE
#define __LANEFOLD_JOIN(name, size) __lanefold_##name##_##size
#define __LANEFOLD_SIZED(name, size) __LANEFOLD_JOIN(name, size)
#define __LANEFOLD_EXCHANGE(name) __LANEFOLD_SIZED(name, __LANEFOLD_WARP_SIZE)
extern "C" {
__device__ unsigned __LANEFOLD_EXCHANGE(lane)();
__device__ unsigned __LANEFOLD_EXCHANGE(fill)(unsigned value, unsigned filler);
__device__ unsigned __LANEFOLD_EXCHANGE(shuffle)(unsigned value, unsigned lane);
__device__ uint64_t __LANEFOLD_EXCHANGE(ballot)(bool condition);
__device__ void __LANEFOLD_EXCHANGE(sync)();
}
#endif

namespace __lanefold {

#ifdef __HIP__
using mask = unsigned long long;
#else
using mask = unsigned;
#endif

#ifdef __LANEFOLD_WAVE_SIZE

// A wave may hold two warps.
__LANEFOLD_DEVICE unsigned lane_in_wave() {
    unsigned low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
    return __LANEFOLD_WAVE_SIZE == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}

__LANEFOLD_DEVICE unsigned lane() { return lane_in_wave() % warpSize; }
__LANEFOLD_DEVICE unsigned start() { return warpSize < __LANEFOLD_WAVE_SIZE ? lane_in_wave() - lane() : 0; }
__LANEFOLD_DEVICE mask ballot(bool condition) { return __builtin_amdgcn_ballot_w64(condition) >> start(); }

__LANEFOLD_DEVICE unsigned read_word(unsigned word, unsigned from) {
    return __builtin_amdgcn_ds_bpermute(4 * (start() + from), word);
}

__LANEFOLD_DEVICE void sync() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#else

__LANEFOLD_DEVICE unsigned lane() { return __LANEFOLD_EXCHANGE(lane)(); }
__LANEFOLD_DEVICE mask ballot(bool condition) { return __LANEFOLD_EXCHANGE(ballot)(condition); }
__LANEFOLD_DEVICE void sync() { __LANEFOLD_EXCHANGE(sync)(); }

__LANEFOLD_DEVICE unsigned read_word(unsigned word, unsigned from) {
    return __LANEFOLD_EXCHANGE(shuffle)(__LANEFOLD_EXCHANGE(fill)(word, 0), from);
}

#endif

// The value that a lane of this warp has, or zeros if that lane is not active.
template <class T> __LANEFOLD_DEVICE T read(T value, unsigned from) {
    constexpr int count = (sizeof(T) + 3) / 4;
    // Numbers stay out of memory, where `check` would test each access of each lane.
    if constexpr (__is_integral(T) && sizeof(T) <= 4) {
        return read_word(value, from);
    } else if constexpr (__is_arithmetic(T) && (sizeof(T) == 4 || sizeof(T) == 8)) {
        typedef T number __attribute__((vector_size(sizeof(T))));
        typedef unsigned words __attribute__((vector_size(sizeof(T))));
        number one = {value};
        words parts = (words)one;
        parts[0] = read_word(parts[0], from);
        if constexpr (count == 2) parts[1] = read_word(parts[1], from);
        return ((number)parts)[0];
    } else {
        unsigned __attribute__((ext_vector_type(count))) parts = 0;
        __builtin_memcpy(&parts, &value, sizeof(T));
#pragma unroll
        for (int at = 0; at < count; at++) parts[at] = read_word(parts[at], from);
        __builtin_memcpy((void *)&value, &parts, sizeof(T));
        return value;
    }
}

template <class T, class F> __LANEFOLD_DEVICE T reduce(mask members, T value, F join) {
    T total = read(value, __builtin_ctzll(members));
    for (int from = 1; from < warpSize; from++) {
        T other = read(value, from);
        if ((members & (members - 1)) >> from & 1) total = join(total, other);
    }
    return total;
}
}

__LANEFOLD_DEVICE unsigned __lane_id() { return __lanefold::lane(); }
__LANEFOLD_DEVICE void __syncwarp(__lanefold::mask = -1) { __lanefold::sync(); }

// Votes.

__LANEFOLD_DEVICE __lanefold::mask __activemask() { return __lanefold::ballot(true); }
__LANEFOLD_DEVICE __lanefold::mask __ballot(int predicate) { return __lanefold::ballot(predicate); }
__LANEFOLD_DEVICE __lanefold::mask __ballot64(int predicate) { return __ballot(predicate); }
__LANEFOLD_DEVICE int __any(int predicate) { return __ballot(predicate) != 0; }
__LANEFOLD_DEVICE int __all(int predicate) { return __ballot(!predicate) == 0; }

__LANEFOLD_DEVICE __lanefold::mask __ballot_sync(__lanefold::mask members, int predicate) {
    return __ballot(predicate) & members;
}

__LANEFOLD_DEVICE int __any_sync(__lanefold::mask members, int predicate) {
    return __ballot_sync(members, predicate) != 0;
}

__LANEFOLD_DEVICE int __all_sync(__lanefold::mask members, int predicate) {
    return __ballot_sync(members, !predicate) == 0;
}

__LANEFOLD_DEVICE int __uni_sync(__lanefold::mask members, int predicate) {
    return __all_sync(members, predicate) | __all_sync(members, !predicate);
}

template <class T> __LANEFOLD_DEVICE __lanefold::mask __match_any(T value) {
    uint64_t bits = 0;
    static_assert(sizeof(T) <= sizeof bits);
    __builtin_memcpy(&bits, &value, sizeof(T));
    __lanefold::mask same = 0;
    for (int from = 0; from < warpSize; from++)
        same |= __lanefold::mask(__lanefold::read(bits, from) == bits) << from;
    return same & __activemask();
}

template <class T> __LANEFOLD_DEVICE __lanefold::mask __match_any_sync(__lanefold::mask members, T value) {
    return __match_any(value) & members;
}

template <class T>
__LANEFOLD_DEVICE __lanefold::mask __match_all_sync(__lanefold::mask members, T value, int *agree) {
    *agree = __match_any_sync(members, value) == (members & __activemask());
    return *agree ? members : 0;
}

// Shuffles. `width` cuts the warp into segments, and a lane with no source keeps its own value.

template <class T> __LANEFOLD_DEVICE T __shfl(T value, int from, int width = warpSize) {
    unsigned segment = width == warpSize ? 0 : __lane_id() & -width;
    return __lanefold::read(value, segment | (from & (width - 1)));
}

template <class T> __LANEFOLD_DEVICE T __shfl_up(T value, unsigned by, int width = warpSize) {
    unsigned lane = __lane_id();
    return __lanefold::read(value, (lane & (width - 1)) >= by ? lane - by : lane);
}

template <class T> __LANEFOLD_DEVICE T __shfl_down(T value, unsigned by, int width = warpSize) {
    unsigned lane = __lane_id();
    return __lanefold::read(value, (lane & (width - 1)) + by < width ? lane + by : lane);
}

template <class T> __LANEFOLD_DEVICE T __shfl_xor(T value, int bits, int width = warpSize) {
    unsigned lane = __lane_id();
    return __lanefold::read(value, (lane ^ bits) <= (lane | (width - 1)) ? lane ^ bits : lane);
}

#define __LANEFOLD_WITH_MASK(name)                                                                 \
    template <class T>                                                                             \
    __LANEFOLD_DEVICE T name##_sync(__lanefold::mask, T value, int operand, int width = warpSize) { \
        return name(value, operand, width);                                                        \
    }

__LANEFOLD_WITH_MASK(__shfl)
__LANEFOLD_WITH_MASK(__shfl_up)
__LANEFOLD_WITH_MASK(__shfl_down)
__LANEFOLD_WITH_MASK(__shfl_xor)

// Reductions.

#define __LANEFOLD_REDUCTION(name, joined)                                                         \
    template <class T> __LANEFOLD_DEVICE T __reduce_##name##_sync(__lanefold::mask members, T value) { \
        auto join = [](T a, T b) __attribute__((nodebug)) -> T { return joined; };                 \
        return __lanefold::reduce(members & __activemask(), value, join);                          \
    }

__LANEFOLD_REDUCTION(add, a + b)
__LANEFOLD_REDUCTION(min, b < a ? b : a)
__LANEFOLD_REDUCTION(max, b > a ? b : a)
__LANEFOLD_REDUCTION(and, a & b)
__LANEFOLD_REDUCTION(or, a | b)
__LANEFOLD_REDUCTION(xor, a ^ b)
