// Cooperative groups.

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

template <unsigned Size, class Parent = void> class thread_block_tile {
    static_assert(Size <= warpSize && (Size & (Size - 1)) == 0, "a tile is a power of two within a warp");
    template <unsigned, class> friend class thread_block_tile;
    unsigned rank, count;

    static __LANEFOLD_DEVICE __lanefold::mask own(__lanefold::mask lanes) { return lanes >> __lanefold::tile_start(Size); }

    template <__lanefold::source Which, class T> static __LANEFOLD_DEVICE T shuffle(T x, unsigned operand) {
        return __lanefold::shuffle<Which>(members(), x, operand, Size);
    }

  public:
    static __LANEFOLD_DEVICE __lanefold::mask members() { return __lanefold::tile_members(Size); }

    __LANEFOLD_DEVICE thread_block_tile(unsigned rank, unsigned count) : rank(rank), count(count) {}
    template <class Other>
    __LANEFOLD_DEVICE thread_block_tile(thread_block_tile<Size, Other> tile)
        : rank(tile.rank), count(tile.count) {}
    __LANEFOLD_DEVICE operator thread_group() const { return thread_group(members()); }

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
    template <class T> static __LANEFOLD_DEVICE auto match_all(T x, int &agree) { return own(__match_all_sync(members(), x, &agree)); }
    template <class T> static __LANEFOLD_DEVICE T shfl(T x, int from) { return shuffle<__lanefold::source::at>(x, from); }
    template <class T> static __LANEFOLD_DEVICE T shfl_up(T x, unsigned by) { return shuffle<__lanefold::source::up>(x, by); }
    template <class T> static __LANEFOLD_DEVICE T shfl_down(T x, unsigned by) { return shuffle<__lanefold::source::down>(x, by); }
    template <class T> static __LANEFOLD_DEVICE T shfl_xor(T x, unsigned bits) { return shuffle<__lanefold::source::across>(x, bits); }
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
    template <class T> __LANEFOLD_DEVICE auto match_any(T x) const { return own(__match_any_sync(lanes, x)); }
    template <class T> __LANEFOLD_DEVICE auto match_all(T x, int &agree) const { return own(__match_all_sync(lanes, x, &agree)); }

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

__LANEFOLD_DEVICE thread_block this_thread_block() { return {}; }
__LANEFOLD_DEVICE grid_group this_grid() { return {}; }
__LANEFOLD_DEVICE thread_block_tile<1> this_thread() { return {thread_block::thread_rank(), thread_block::size()}; }
__LANEFOLD_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <class Group> __LANEFOLD_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> __LANEFOLD_DEVICE auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __LANEFOLD_DEVICE auto group_size(const Group &group) { return group.size(); }

// Partitions.

template <unsigned Size, class Parent>
__LANEFOLD_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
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

// Collectives.

template <class Group, class F, class... Args> __LANEFOLD_DEVICE void invoke_one(const Group &group, F &&call, Args &&...args) {
    if (group.thread_rank() == 0) call(static_cast<Args &&>(args)...);
}

template <class Group, class F, class... Args>
__LANEFOLD_DEVICE auto invoke_one_broadcast(const Group &group, F &&call, Args &&...args) {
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

// The operation, not the value, decides the type.
template <class Group, class T, class F = plus<T>>
__LANEFOLD_DEVICE auto inclusive_scan(const Group &group, T x, F join = {}) {
    __decay(decltype(join(x, x))) total = x;
    for (unsigned by = 1; by < group.size(); by *= 2) {
        auto earlier = group.shfl_up(total, by);
        if (group.thread_rank() >= by) total = join(earlier, total);
    }
    return total;
}

template <class Group, class T, class F = plus<T>>
__LANEFOLD_DEVICE auto exclusive_scan(const Group &group, T x, F join = {}) {
    auto earlier = group.shfl_up(inclusive_scan(group, x, join), 1);
    return group.thread_rank() > 0 ? earlier : decltype(earlier){};
}

template <class Group, class T, class F> __LANEFOLD_DEVICE auto reduce(const Group &group, T x, F join) {
    return group.shfl(inclusive_scan(group, x, join), group.size() - 1);
}
}
