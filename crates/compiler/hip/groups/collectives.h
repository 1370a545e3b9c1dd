// Reductions, scans, and calls by one thread for all.

#pragma once

#include "tiles.h"

namespace cooperative_groups {

template <class Group, class F, class... Args> __LANEFOLD_DEVICE void invoke_one(const Group &group, F &&call, Args &&...args) {
    if (group.thread_rank() == 0) call(static_cast<Args &&>(args)...);
}

template <class Group, class F, class... Args>
__LANEFOLD_DEVICE auto invoke_one_broadcast(const Group &group, F &&call, Args &&...args)
    -> __decay(decltype(call(static_cast<Args &&>(args)...))) {
    __decay(decltype(call(static_cast<Args &&>(args)...))) result{};
    if (group.thread_rank() == 0) result = call(static_cast<Args &&>(args)...);
    return group.shfl(result, 0);
}

#define __LANEFOLD_JOINER(name, joined)                                                            \
    template <class T> struct name {                                                               \
        __LANEFOLD_DEVICE T operator()(T a, T b) const { return joined; }                          \
    };

__LANEFOLD_JOINER(plus, a + b)
__LANEFOLD_JOINER(less, b < a ? b : a)
__LANEFOLD_JOINER(greater, b > a ? b : a)
__LANEFOLD_JOINER(bit_and, a & b)
__LANEFOLD_JOINER(bit_or, a | b)
__LANEFOLD_JOINER(bit_xor, a ^ b)

// The threads of a tile that spans warps, or else 0.
template <class Group> constexpr unsigned __large_size = 0;
template <unsigned Size, class Parent>
constexpr unsigned __large_size<thread_block_tile<Size, Parent>> = Size > warpSize ? Size : 0;

// The operation, not the value, decides the type.
template <class T, class F> using __joined = __decay(decltype((*(F *)nullptr)(*(T *)nullptr, *(T *)nullptr)));

template <class Group, class T, class F = plus<T>>
__LANEFOLD_DEVICE __joined<T, F> inclusive_scan(const Group &group, T x, F join = {}) {
    __joined<T, F> total = x;
    if constexpr (__large_size<Group> > 0) {
        unsigned warp = group.thread_rank() / warpSize;
        total = inclusive_scan(thread_block_tile<warpSize>(0, 1), total, join);
        auto earlier = group.__join_warps(total, 0, warp, join);
        if (warp > 0) total = join(earlier, total);
    } else {
        for (unsigned by = 1; by < group.size(); by *= 2) {
            auto earlier = group.shfl_up(total, by);
            if (group.thread_rank() >= by) total = join(earlier, total);
        }
    }
    return total;
}

template <class Group, class T, class F = plus<T>>
__LANEFOLD_DEVICE __joined<T, F> exclusive_scan(const Group &group, T x, F join = {}) {
    auto total = inclusive_scan(group, x, join);
    if constexpr (__large_size<Group> > 0) {
        unsigned warp = group.thread_rank() / warpSize;
        auto of_last_warp = group.__join_warps(total, warp - (warp > 0), warp, join);
        total = __warp_tile<warpSize>::shfl_up(total, 1);
        if (__lane_id() == 0) total = of_last_warp;
    } else {
        total = group.shfl_up(total, 1);
    }
    return group.thread_rank() > 0 ? total : decltype(total){};
}

template <class Group, class T, class F> __LANEFOLD_DEVICE __joined<T, F> reduce(const Group &group, T x, F join) {
    if constexpr (__large_size<Group> > 0)
        return group.__join_warps(inclusive_scan(thread_block_tile<warpSize>(0, 1), x, join), 0, group.size() / warpSize, join);
    else
        return group.shfl(inclusive_scan(group, x, join), group.size() - 1);
}
}
