// Cooperative groups within a block. A grid tells its ranks, but cannot wait.

#pragma once

namespace __lanefold {

// Unlike `__syncthreads`, a group's barrier may be reached by different paths.
__LANEFOLD_DEVICE void wait_for_block() {
#ifdef __LANEFOLD_SM
    __nvvm_barrier_sync(0);
#else
    __syncthreads();
#endif
}

// The first lane of this thread's tile, and a bit for each of its lanes.
__LANEFOLD_DEVICE unsigned tile_start(unsigned size) { return size == warpSize ? 0 : lane() & -size; }
__LANEFOLD_DEVICE mask tile_members(unsigned size) { return ~0ull >> (64 - size) << tile_start(size); }
}

namespace cooperative_groups {

struct thread_block {
    static __LANEFOLD_DEVICE void sync() { __lanefold::wait_for_block(); }
    static __LANEFOLD_DEVICE dim3 group_index() { return blockIdx; }
    static __LANEFOLD_DEVICE dim3 thread_index() { return threadIdx; }
    static __LANEFOLD_DEVICE dim3 group_dim() { return blockDim; }
    static __LANEFOLD_DEVICE dim3 dim_threads() { return blockDim; }
    static __LANEFOLD_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static __LANEFOLD_DEVICE unsigned num_threads() { return size(); }

    static __LANEFOLD_DEVICE unsigned thread_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
};

struct grid_group {
    static __LANEFOLD_DEVICE size_t num_blocks() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }
    static __LANEFOLD_DEVICE size_t size() { return num_blocks() * thread_block::size(); }
    static __LANEFOLD_DEVICE size_t num_threads() { return size(); }
    static __device__ void sync() __attribute__((unavailable("blocks do not run at the same time")));

    static __LANEFOLD_DEVICE size_t block_rank() {
        return (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }

    static __LANEFOLD_DEVICE size_t thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
};

// A block, or a tile of one whose size is known only at run time.
class thread_group {
    // 0 for the block.
    unsigned tile;

  public:
    __LANEFOLD_DEVICE thread_group(thread_block) : tile(0) {}
    __LANEFOLD_DEVICE explicit thread_group(unsigned tile) : tile(tile) {}
    __LANEFOLD_DEVICE unsigned size() const { return tile ? tile : thread_block::size(); }
    __LANEFOLD_DEVICE unsigned num_threads() const { return size(); }
    __LANEFOLD_DEVICE unsigned thread_rank() const { return thread_block::thread_rank() & (tile - 1); }
    __LANEFOLD_DEVICE void sync() const { tile ? __syncwarp(__lanefold::tile_members(tile)) : __lanefold::wait_for_block(); }
};

template <unsigned Size, class Parent = void> class thread_block_tile {
    static_assert(Size <= warpSize && (Size & (Size - 1)) == 0, "a tile is a power of two within a warp");
    template <unsigned, class> friend class thread_block_tile;
    unsigned rank, count;

    static __LANEFOLD_DEVICE __lanefold::mask members() { return __lanefold::tile_members(Size); }
    static __LANEFOLD_DEVICE __lanefold::mask own(__lanefold::mask lanes) { return lanes >> __lanefold::tile_start(Size); }

  public:
    __LANEFOLD_DEVICE thread_block_tile(unsigned rank, unsigned count) : rank(rank), count(count) {}
    template <class Other>
    __LANEFOLD_DEVICE thread_block_tile(thread_block_tile<Size, Other> tile)
        : rank(tile.rank), count(tile.count) {}
    __LANEFOLD_DEVICE operator thread_group() const { return thread_group(Size); }

    static __LANEFOLD_DEVICE constexpr unsigned size() { return Size; }
    static __LANEFOLD_DEVICE constexpr unsigned num_threads() { return Size; }
    static __LANEFOLD_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % Size; }
    __LANEFOLD_DEVICE unsigned meta_group_rank() const { return rank; }
    __LANEFOLD_DEVICE unsigned meta_group_size() const { return count; }
    static __LANEFOLD_DEVICE void sync() { __syncwarp(members()); }

    static __LANEFOLD_DEVICE __lanefold::mask ballot(int predicate) { return own(__ballot_sync(members(), predicate)); }
    static __LANEFOLD_DEVICE int any(int predicate) { return ballot(predicate) != 0; }
    static __LANEFOLD_DEVICE int all(int predicate) { return ballot(!predicate) == 0; }
    template <class T> static __LANEFOLD_DEVICE auto match_any(T x) { return own(__match_any_sync(members(), x)); }
    template <class T> static __LANEFOLD_DEVICE T shfl(T x, int from) { return __shfl_sync(members(), x, from, Size); }
    template <class T> static __LANEFOLD_DEVICE T shfl_up(T x, int by) { return __shfl_up_sync(members(), x, by, Size); }
    template <class T> static __LANEFOLD_DEVICE T shfl_down(T x, int by) { return __shfl_down_sync(members(), x, by, Size); }
    template <class T> static __LANEFOLD_DEVICE T shfl_xor(T x, int bits) { return __shfl_xor_sync(members(), x, bits, Size); }
};

// The threads of a warp that were active when it was made.
class coalesced_group {
    __lanefold::mask members;

    __LANEFOLD_DEVICE unsigned lane_of(unsigned rank) const {
        __lanefold::mask rest = members;
        for (; rank > 0; rank--) rest &= rest - 1;
        return (__ffsll(rest) - 1) & (warpSize - 1);
    }

  public:
    __LANEFOLD_DEVICE explicit coalesced_group(__lanefold::mask members) : members(members) {}
    __LANEFOLD_DEVICE unsigned size() const { return __popcll(members); }
    __LANEFOLD_DEVICE unsigned num_threads() const { return size(); }
    __LANEFOLD_DEVICE unsigned thread_rank() const { return __popcll(members & ~(~0ull << __lane_id())); }
    __LANEFOLD_DEVICE void sync() const { __syncwarp(members); }
    __LANEFOLD_DEVICE int any(int predicate) const { return __any_sync(members, predicate); }
    __LANEFOLD_DEVICE int all(int predicate) const { return __all_sync(members, predicate); }
    template <class T> __LANEFOLD_DEVICE T shfl(T x, unsigned from) const { return __shfl_sync(members, x, lane_of(from)); }

    template <class T> __LANEFOLD_DEVICE T shfl_up(T x, unsigned by) const {
        return shfl(x, thread_rank() - (thread_rank() >= by ? by : 0));
    }

    template <class T> __LANEFOLD_DEVICE T shfl_down(T x, unsigned by) const {
        return shfl(x, thread_rank() + (thread_rank() + by < size() ? by : 0));
    }
};

__LANEFOLD_DEVICE thread_block this_thread_block() { return {}; }
__LANEFOLD_DEVICE grid_group this_grid() { return {}; }
__LANEFOLD_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <class Group> __LANEFOLD_DEVICE void sync(const Group &group) { group.sync(); }

template <unsigned Size, class Parent>
__LANEFOLD_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}

__LANEFOLD_DEVICE thread_group tiled_partition(thread_group, unsigned size) {
    assert(size <= warpSize && __popc(size) == 1);
    return thread_group(size);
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

template <class Group, class T, class F = plus<T>>
__LANEFOLD_DEVICE T inclusive_scan(const Group &group, T x, F join = {}) {
    for (unsigned by = 1; by < group.size(); by *= 2) {
        T earlier = group.shfl_up(x, by);
        if (group.thread_rank() >= by) x = join(earlier, x);
    }
    return x;
}

template <class Group, class T, class F = plus<T>>
__LANEFOLD_DEVICE T exclusive_scan(const Group &group, T x, F join = {}) {
    T earlier = group.shfl_up(inclusive_scan(group, x, join), 1);
    return group.thread_rank() > 0 ? earlier : T{};
}

template <class Group, class T, class F> __LANEFOLD_DEVICE T reduce(const Group &group, T x, F join) {
    return group.shfl(inclusive_scan(group, x, join), group.size() - 1);
}
}
