// Blocks, grids, and any threads of one warp.

#pragma once

namespace __lanefold {

__device__ int is_cooperative() __asm__("lanefold.is_cooperative");
__device__ void wait_for_grid() __asm__("lanefold.wait_for_grid");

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

__LANEFOLD_DEVICE mask lanes_below(unsigned end) { return ~(~0ull << end); }

// The members whose ranks are at least `rank`.
__LANEFOLD_DEVICE mask from_rank(mask members, unsigned rank) {
    for (; rank > 0; rank--) members &= members - 1;
    return members;
}

// Those of the members that share a tile of `size` ranks with this thread.
__LANEFOLD_DEVICE mask own_tile(mask members, unsigned size) {
    assert(size <= warpSize && __popc(size) == 1);
    mask onward = from_rank(members, __popcll(members & lanes_below(lane())) & -size);
    return onward ^ from_rank(onward, size);
}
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
    static __LANEFOLD_DEVICE dim3 group_dim() { return gridDim; }
    static __LANEFOLD_DEVICE dim3 dim_blocks() { return gridDim; }
    static __LANEFOLD_DEVICE dim3 block_index() { return blockIdx; }

    static __LANEFOLD_DEVICE dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }

    static __LANEFOLD_DEVICE dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }

#if defined __LANEFOLD_SM || defined __LANEFOLD_WAVE_SIZE
    static __device__ void sync() __attribute__((unavailable("a grid can wait only on the CPU")));
#else
    static __LANEFOLD_DEVICE bool is_valid() { return __lanefold::is_cooperative(); }

    static __LANEFOLD_DEVICE void sync() {
        __syncthreads();
        if (thread_block::thread_rank() == 0) __lanefold::wait_for_grid();
        __syncthreads();
    }
#endif

    static __LANEFOLD_DEVICE size_t block_rank() {
        return (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }

    static __LANEFOLD_DEVICE size_t thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
};

// A block, or some threads of one warp.
class thread_group {
    friend __device__ thread_group tiled_partition(const thread_group &, unsigned);
    // 0 for the block.
    __lanefold::mask members;

  public:
    __LANEFOLD_DEVICE thread_group(thread_block) : members(0) {}
    __LANEFOLD_DEVICE explicit thread_group(__lanefold::mask members) : members(members) {}
    __LANEFOLD_DEVICE unsigned size() const { return members ? __popcll(members) : thread_block::size(); }
    __LANEFOLD_DEVICE unsigned num_threads() const { return size(); }
    __LANEFOLD_DEVICE void sync() const { members ? __syncwarp(members) : __lanefold::wait_for_block(); }

    __LANEFOLD_DEVICE unsigned thread_rank() const {
        return members ? __popcll(members & __lanefold::lanes_below(__lane_id())) : thread_block::thread_rank();
    }
};

// Any threads of one warp, ranked in the order of their lanes.
class coalesced_group {
    __lanefold::mask lanes;
    unsigned rank, count;

    __LANEFOLD_DEVICE unsigned lane_of(unsigned rank) const {
        return (__ffsll(__lanefold::from_rank(lanes, rank % warpSize)) - 1) & (warpSize - 1);
    }

    // Turns a bit for each lane into a bit for each rank.
    __LANEFOLD_DEVICE __lanefold::mask own(__lanefold::mask bits) const {
        __lanefold::mask ranked = 0, bit = 1;
        for (__lanefold::mask rest = lanes; rest; rest &= rest - 1, bit *= 2) ranked |= bits & rest & -rest ? bit : 0;
        return ranked;
    }

  public:
    __LANEFOLD_DEVICE explicit coalesced_group(__lanefold::mask lanes, unsigned rank = 0, unsigned count = 1)
        : lanes(lanes), rank(rank), count(count) {}
    __LANEFOLD_DEVICE operator thread_group() const { return thread_group(lanes); }
    __LANEFOLD_DEVICE __lanefold::mask members() const { return lanes; }

    __LANEFOLD_DEVICE unsigned size() const { return __popcll(lanes); }
    __LANEFOLD_DEVICE unsigned num_threads() const { return size(); }
    __LANEFOLD_DEVICE unsigned thread_rank() const { return __popcll(lanes & __lanefold::lanes_below(__lane_id())); }
    __LANEFOLD_DEVICE unsigned meta_group_rank() const { return rank; }
    __LANEFOLD_DEVICE unsigned meta_group_size() const { return count; }
    __LANEFOLD_DEVICE void sync() const { __syncwarp(lanes); }

    __LANEFOLD_DEVICE __lanefold::mask ballot(int predicate) const { return own(__ballot_sync(lanes, predicate)); }
    __LANEFOLD_DEVICE int any(int predicate) const { return __any_sync(lanes, predicate); }
    __LANEFOLD_DEVICE int all(int predicate) const { return __all_sync(lanes, predicate); }
    template <class T> __LANEFOLD_DEVICE __lanefold::mask match_any(T x) const { return own(__match_any_sync(lanes, x)); }
    template <class T> __LANEFOLD_DEVICE __lanefold::mask match_all(T x, int &agree) const { return own(__match_all_sync(lanes, x, &agree)); }

    template <class T> __LANEFOLD_DEVICE T shfl(T x, unsigned from) const {
        return __lanefold::shuffle<__lanefold::source::at>(lanes, x, lane_of(from));
    }

    template <class T> __LANEFOLD_DEVICE T shfl_up(T x, unsigned by) const {
        return shfl(x, thread_rank() - (thread_rank() >= by ? by : 0));
    }

    template <class T> __LANEFOLD_DEVICE T shfl_down(T x, unsigned by) const {
        return shfl(x, thread_rank() + (by < size() - thread_rank() ? by : 0));
    }
};
}
