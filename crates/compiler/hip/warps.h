// Shuffles and votes. NVIDIA's GPUs wait for the members, the threads that a mask names. Elsewhere a warp
// runs in step, so they are here already.

#pragma once

constexpr int warpSize = __LANEFOLD_WARP_SIZE;

#if !defined __LANEFOLD_WAVE_SIZE && !defined __LANEFOLD_SM
#define __LANEFOLD_JOIN(name, size) __lanefold_##name##_##size
#define __LANEFOLD_SIZED(name, size) __LANEFOLD_JOIN(name, size)
#define __LANEFOLD_EXCHANGE(name) __LANEFOLD_SIZED(name, __LANEFOLD_WARP_SIZE)
extern "C" {
__device__ unsigned __LANEFOLD_EXCHANGE(lane)();
__device__ unsigned __LANEFOLD_EXCHANGE(fill)(unsigned value, unsigned filler);
__device__ unsigned __LANEFOLD_EXCHANGE(shuffle)(unsigned value, unsigned lane);
__device__ uint64_t __LANEFOLD_EXCHANGE(ballot)(bool condition);
__device__ void __LANEFOLD_EXCHANGE(sync)();
__device__ void __lanefold_meet(uint64_t members, uint64_t active, uint64_t lane) __attribute__((convergent));
}
#endif

namespace __lanefold {

#ifdef __HIP__
using mask = unsigned long long;
#else
using mask = unsigned;
#endif

// Which lane a shuffle's operand names.
enum class source { at, up, down, across };

#ifdef __LANEFOLD_SM

__LANEFOLD_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__LANEFOLD_DEVICE mask active() { return __nvvm_activemask(); }
__LANEFOLD_DEVICE mask vote(mask members, bool condition) { return __nvvm_vote_ballot_sync(members, condition); }
__LANEFOLD_DEVICE void wait(mask members) { __nvvm_bar_warp_sync(members); }

template <source Which>
__LANEFOLD_DEVICE unsigned shuffle_word(mask members, unsigned word, unsigned operand, unsigned width) {
    unsigned segment = (warpSize - width) << 8, last = warpSize - 1;
    if constexpr (Which == source::at) return __nvvm_shfl_sync_idx_i32(members, word, operand, segment | last);
    if constexpr (Which == source::up) return __nvvm_shfl_sync_up_i32(members, word, operand, segment);
    if constexpr (Which == source::down) return __nvvm_shfl_sync_down_i32(members, word, operand, segment | last);
    return __nvvm_shfl_sync_bfly_i32(members, word, operand, segment | last);
}

#elif defined __LANEFOLD_WAVE_SIZE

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

#ifndef __LANEFOLD_SM

__LANEFOLD_DEVICE mask active() { return ballot(true); }

// Nothing waits for members that are elsewhere, so the sanitizer makes sure that they do not come later.
__LANEFOLD_DEVICE void meet([[maybe_unused]] mask members) {
#ifdef __LANEFOLD_SANITIZE
    __lanefold_meet(members, active(), lane());
#endif
}

__LANEFOLD_DEVICE mask vote(mask members, bool condition) { return meet(members), ballot(condition) & members; }
__LANEFOLD_DEVICE void wait(mask members) { meet(members), sync(); }

// A lane that is not active gives 0.
template <source Which>
__LANEFOLD_DEVICE unsigned shuffle_word(mask members, unsigned word, unsigned operand, unsigned width) {
    meet(members);
    if constexpr (Which == source::at)
        return read_word(word, (width == warpSize ? 0 : lane() & -width) | (operand & (width - 1)));
    unsigned own = lane(), last = width - 1;
    if constexpr (Which == source::up) return read_word(word, (own & last) >= operand ? own - operand : own);
    if constexpr (Which == source::down) return read_word(word, (own & last) + operand < width ? own + operand : own);
    return read_word(word, (own ^ operand) <= (own | last) ? own ^ operand : own);
}

#endif

// The members that an older function, which takes no mask, has. Only NVIDIA's GPUs and the sanitizer need them.
__LANEFOLD_DEVICE mask present() {
#if defined __LANEFOLD_SM || defined __LANEFOLD_SANITIZE
    return active();
#else
    return -1;
#endif
}

// `width` cuts the warp into segments, and a lane with no source keeps its own value.
template <source Which, class T>
__LANEFOLD_DEVICE T shuffle(mask members, T value, unsigned operand, unsigned width = warpSize) {
    constexpr int count = (sizeof(T) + 3) / 4;
    // Numbers stay out of memory, where `check` would test each access of each lane.
    if constexpr (__is_integral(T) && sizeof(T) <= 4) {
        return shuffle_word<Which>(members, value, operand, width);
    } else if constexpr (__is_arithmetic(T) && (sizeof(T) == 4 || sizeof(T) == 8)) {
        typedef T number __attribute__((vector_size(sizeof(T))));
        typedef unsigned words __attribute__((vector_size(sizeof(T))));
        number one = {value};
        words parts = (words)one;
        parts[0] = shuffle_word<Which>(members, parts[0], operand, width);
        if constexpr (count == 2) parts[1] = shuffle_word<Which>(members, parts[1], operand, width);
        return ((number)parts)[0];
    } else {
        unsigned __attribute__((ext_vector_type(count))) parts = 0;
        __builtin_memcpy(&parts, &value, sizeof(T));
#pragma unroll
        for (int at = 0; at < count; at++) parts[at] = shuffle_word<Which>(members, parts[at], operand, width);
        __builtin_memcpy((void *)&value, &parts, sizeof(T));
        return value;
    }
}

template <class T, class F> __LANEFOLD_DEVICE T reduce(mask members, T value, F join) {
    mask here = vote(members, true);
    T total = shuffle<source::at>(members, value, __builtin_ctzll(here));
    for (int from = 1; from < warpSize; from++) {
        T other = shuffle<source::at>(members, value, from);
        if ((here & (here - 1)) >> from & 1) total = join(total, other);
    }
    return total;
}
}

__LANEFOLD_DEVICE unsigned __lane_id() { return __lanefold::lane(); }
__LANEFOLD_DEVICE void __syncwarp(__lanefold::mask members) { __lanefold::wait(members); }

// With no mask, CUDA's waits for the whole warp, and HIP's on AMD's GPUs for nobody.
#if defined __HIP__ && !defined __LANEFOLD_SM
__LANEFOLD_DEVICE void __syncwarp() { __syncwarp(__lanefold::present()); }
#else
__LANEFOLD_DEVICE void __syncwarp() { __syncwarp(-1); }
#endif

// Votes.

__LANEFOLD_DEVICE __lanefold::mask __activemask() { return __lanefold::active(); }

__LANEFOLD_DEVICE __lanefold::mask __ballot_sync(__lanefold::mask members, int predicate) {
    return __lanefold::vote(members, predicate);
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

template <class T> __LANEFOLD_DEVICE __lanefold::mask __match_any_sync(__lanefold::mask members, T value) {
    uint64_t bits = 0;
    static_assert(sizeof(T) <= sizeof bits);
    __builtin_memcpy(&bits, &value, sizeof(T));
#if __LANEFOLD_SM >= 70
    return sizeof(T) <= 4 ? __nvvm_match_any_sync_i32(members, bits) : __nvvm_match_any_sync_i64(members, bits);
#else
    __lanefold::mask same = 0;
    for (int from = 0; from < warpSize; from++)
        same |= __lanefold::mask(__lanefold::shuffle<__lanefold::source::at>(members, bits, from) == bits) << from;
    return same & __ballot_sync(members, true);
#endif
}

template <class T>
__LANEFOLD_DEVICE __lanefold::mask __match_all_sync(__lanefold::mask members, T value, int *agree) {
    *agree = __match_any_sync(members, value) == __ballot_sync(members, true);
    return *agree ? members : 0;
}

__LANEFOLD_DEVICE __lanefold::mask __ballot(int predicate) { return __ballot_sync(__lanefold::present(), predicate); }
__LANEFOLD_DEVICE __lanefold::mask __ballot64(int predicate) { return __ballot(predicate); }
__LANEFOLD_DEVICE int __any(int predicate) { return __ballot(predicate) != 0; }
__LANEFOLD_DEVICE int __all(int predicate) { return __ballot(!predicate) == 0; }

template <class T> __LANEFOLD_DEVICE __lanefold::mask __match_any(T value) {
    return __match_any_sync(__lanefold::present(), value);
}

// Shuffles.

#define __LANEFOLD_SHUFFLE(name, which)                                                            \
    template <class T>                                                                             \
    __LANEFOLD_DEVICE T name##_sync(__lanefold::mask members, T value, int operand, int width = warpSize) { \
        return __lanefold::shuffle<__lanefold::source::which>(members, value, operand, width);     \
    }                                                                                              \
    template <class T> __LANEFOLD_DEVICE T name(T value, int operand, int width = warpSize) {      \
        return name##_sync(__lanefold::present(), value, operand, width);                          \
    }

__LANEFOLD_SHUFFLE(__shfl, at)
__LANEFOLD_SHUFFLE(__shfl_up, up)
__LANEFOLD_SHUFFLE(__shfl_down, down)
__LANEFOLD_SHUFFLE(__shfl_xor, across)

// Reductions.

#if __LANEFOLD_SM >= 80
#define __LANEFOLD_IN_ONE_STEP(name, unsigned_name)                                                \
    if constexpr (__is_same(T, int)) return __nvvm_redux_sync_##name(value, members);              \
    if constexpr (__is_same(T, unsigned)) return __nvvm_redux_sync_##unsigned_name(value, members);
#else
#define __LANEFOLD_IN_ONE_STEP(name, unsigned_name)
#endif

#define __LANEFOLD_REDUCTION(name, unsigned_name, joined)                                          \
    template <class T> __LANEFOLD_DEVICE T __reduce_##name##_sync(__lanefold::mask members, T value) { \
        __LANEFOLD_IN_ONE_STEP(name, unsigned_name)                                                \
        auto join = [](T a, T b) __attribute__((nodebug)) -> T { return joined; };                 \
        return __lanefold::reduce(members, value, join);                                           \
    }

__LANEFOLD_REDUCTION(add, add, a + b)
__LANEFOLD_REDUCTION(min, umin, b < a ? b : a)
__LANEFOLD_REDUCTION(max, umax, b > a ? b : a)
__LANEFOLD_REDUCTION(and, and, a & b)
__LANEFOLD_REDUCTION(or, or, a | b)
__LANEFOLD_REDUCTION(xor, xor, a ^ b)
