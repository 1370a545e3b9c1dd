// Tiles whose size is known at compile time.

#pragma once

#include "basic.h"

namespace cooperative_groups {

// What a tile within one warp can do.
template <unsigned Size> class __warp_tile {
    static __LANEFOLD_DEVICE __lanefold::mask own(__lanefold::mask lanes) { return lanes >> __lanefold::tile_start(Size); }

    template <__lanefold::source Which, class T> static __LANEFOLD_DEVICE T shuffle(T x, unsigned operand) {
        return __lanefold::shuffle<Which>(members(), x, operand, Size);
    }

  public:
    static __LANEFOLD_DEVICE __lanefold::mask members() { return __lanefold::tile_members(Size); }
    __LANEFOLD_DEVICE operator thread_group() const { return thread_group(members()); }
    static __LANEFOLD_DEVICE void sync() { __syncwarp(members()); }

    static __LANEFOLD_DEVICE __lanefold::mask ballot(int predicate) { return own(__ballot_sync(members(), predicate)); }
    static __LANEFOLD_DEVICE int any(int predicate) { return ballot(predicate) != 0; }
    static __LANEFOLD_DEVICE int all(int predicate) { return ballot(!predicate) == 0; }
    template <class T> static __LANEFOLD_DEVICE __lanefold::mask match_any(T x) { return own(__match_any_sync(members(), x)); }
    template <class T> static __LANEFOLD_DEVICE __lanefold::mask match_all(T x, int &agree) { return own(__match_all_sync(members(), x, &agree)); }
    template <class T> static __LANEFOLD_DEVICE T shfl(T x, int from) { return shuffle<__lanefold::source::at>(x, from); }
    template <class T> static __LANEFOLD_DEVICE T shfl_up(T x, unsigned by) { return shuffle<__lanefold::source::up>(x, by); }
    template <class T> static __LANEFOLD_DEVICE T shfl_down(T x, unsigned by) { return shuffle<__lanefold::source::down>(x, by); }
    template <class T> static __LANEFOLD_DEVICE T shfl_xor(T x, unsigned bits) { return shuffle<__lanefold::source::across>(x, bits); }
};

// What a tile of several warps can do. They meet in shared memory.
template <unsigned Size> class __multi_warp_tile {
    static constexpr unsigned warps = Size / warpSize;
    static constexpr unsigned most_threads = 1024;

    static __LANEFOLD_DEVICE unsigned &arrivals() {
        __shared__ unsigned counts[most_threads / Size];
        return counts[thread_block::thread_rank() / Size];
    }

  public:
    template <class Parent> static __LANEFOLD_DEVICE void __prepare(const Parent &parent) {
        // Some may still be waiting in an earlier tile of this size.
        parent.sync();
        if (thread_block::thread_rank() % Size == 0) arrivals() = 0;
        parent.sync();
    }

    // Folds the values of the warps' last lanes, over a range of warps.
    template <class T, class F> static __LANEFOLD_DEVICE T __join_warps(T x, unsigned start, unsigned end, F join) {
        struct alignas(T) slot { char bytes[sizeof(T)]; };
        __shared__ slot slots[most_threads / warpSize];
        slot *own = slots + thread_block::thread_rank() / Size * warps;
        if (__lane_id() == warpSize - 1) __builtin_memcpy(own + thread_block::thread_rank() % Size / warpSize, &x, sizeof x);
        sync();
        T total = x;
        for (unsigned warp = start; warp < end; warp++) {
            __builtin_memcpy((void *)&x, own + warp, sizeof x);
            total = warp == start ? x : T(join(total, x));
        }
        sync();
        return total;
    }

    static __LANEFOLD_DEVICE void sync() {
        __warp_tile<warpSize>::sync();
        if (__lane_id() == 0) {
            __threadfence_block();
            unsigned complete = (atomicAdd_block(&arrivals(), 1) / warps + 1) * warps;
            while (int(*(volatile unsigned *)&arrivals() - complete) < 0) {}
            __threadfence_block();
        }
        __warp_tile<warpSize>::sync();
    }

    static __LANEFOLD_DEVICE int any(int predicate) {
        return __join_warps(__warp_tile<warpSize>::any(predicate), 0, warps, [](int a, int b) { return a | b; });
    }

    static __LANEFOLD_DEVICE int all(int predicate) { return !any(!predicate); }

    // All threads must name the same source.
    template <class T> static __LANEFOLD_DEVICE T shfl(T x, unsigned from) {
        unsigned warp = from % Size / warpSize;
        return __join_warps(__warp_tile<warpSize>::shfl(x, from), warp, warp + 1, [](T a, T) { return a; });
    }
};

template <unsigned Size, bool = (Size > warpSize)> struct __tile : __warp_tile<Size> {};
template <unsigned Size> struct __tile<Size, true> : __multi_warp_tile<Size> {};

template <unsigned Size, class Parent = void> class thread_block_tile : public __tile<Size> {
    static_assert(Size <= 1024 && (Size & (Size - 1)) == 0, "a tile is a power of two within a block");
    unsigned rank, count;

  public:
    __LANEFOLD_DEVICE thread_block_tile(unsigned rank, unsigned count) : rank(rank), count(count) {}
    template <class Other>
    __LANEFOLD_DEVICE thread_block_tile(thread_block_tile<Size, Other> tile)
        : rank(tile.meta_group_rank()), count(tile.meta_group_size()) {}

    static __LANEFOLD_DEVICE constexpr unsigned size() { return Size; }
    static __LANEFOLD_DEVICE constexpr unsigned num_threads() { return Size; }
    static __LANEFOLD_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % Size; }
    __LANEFOLD_DEVICE unsigned meta_group_rank() const { return rank; }
    __LANEFOLD_DEVICE unsigned meta_group_size() const { return count; }
};
}
