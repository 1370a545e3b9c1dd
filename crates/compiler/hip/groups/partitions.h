// The functions that make groups.

#pragma once

#include "tiles.h"

namespace cooperative_groups {

__LANEFOLD_DEVICE thread_block this_thread_block() { return {}; }
__LANEFOLD_DEVICE grid_group this_grid() { return {}; }
__LANEFOLD_DEVICE thread_block_tile<1> this_thread() { return {thread_block::thread_rank(), thread_block::size()}; }
__LANEFOLD_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <class Group> __LANEFOLD_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> __LANEFOLD_DEVICE auto thread_rank(const Group &group) -> decltype(group.thread_rank()) { return group.thread_rank(); }
template <class Group> __LANEFOLD_DEVICE auto group_size(const Group &group) -> decltype(group.size()) { return group.size(); }

// NVIDIA's large tiles need this of the program. Ours have shared memory of their own.
template <unsigned MostThreads = 1024> struct block_tile_memory {};
template <unsigned MostThreads> __LANEFOLD_DEVICE thread_block this_thread_block(block_tile_memory<MostThreads> &) { return {}; }

template <unsigned Size, class Parent>
__LANEFOLD_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    if constexpr (Size > warpSize) __multi_warp_tile<Size>::__prepare(parent);
    return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}

// The last tile may be smaller.
__LANEFOLD_DEVICE thread_group tiled_partition(const thread_group &parent, unsigned size) {
    if (parent.members) return thread_group(__lanefold::own_tile(parent.members, size));
    assert(size <= warpSize && __popc(size) == 1);
    unsigned left = parent.size() - (parent.thread_rank() & -size);
    return thread_group(~0ull >> (64 - (left < size ? left : size)) << __lanefold::tile_start(size));
}

__LANEFOLD_DEVICE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    return coalesced_group(__lanefold::own_tile(parent.members(), size), parent.thread_rank() / size,
                           (parent.size() + size - 1) / size);
}

template <class Parent> __LANEFOLD_DEVICE coalesced_group binary_partition(const Parent &parent, bool predicate) {
    __lanefold::mask yes = __ballot_sync(parent.members(), predicate), no = __ballot_sync(parent.members(), !predicate);
    return coalesced_group(predicate ? yes : no, predicate && no, yes && no ? 2 : 1);
}

// The parts are ranked by their first lanes.
template <class Parent, class Label> __LANEFOLD_DEVICE coalesced_group labeled_partition(const Parent &parent, Label label) {
    __lanefold::mask alike = __match_any_sync(parent.members(), label);
    unsigned first = __builtin_ctzll(alike);
    __lanefold::mask firsts = __ballot_sync(parent.members(), first == __lane_id());
    return coalesced_group(alike, __popcll(firsts & __lanefold::lanes_below(first)), __popcll(firsts));
}

// CUDA 11's names for large tiles.
namespace experimental {
template <unsigned ValueBytes = 8, unsigned MostThreads = 1024> struct block_tile_memory {};
template <unsigned ValueBytes, unsigned MostThreads>
__LANEFOLD_DEVICE thread_block this_thread_block(block_tile_memory<ValueBytes, MostThreads> &) { return {}; }
using cooperative_groups::tiled_partition;
}
}
