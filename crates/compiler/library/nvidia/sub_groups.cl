// Sub-groups, which are warps.

#include "../groups.h"
#include "intrinsics.h"

#define SIZE 32u
#define IS_SIZE_REQUIRED false

// The back end replaces it.
uint __lanefold_converged(void);

INLINE uint lane(void) { return lane_id(); }
INLINE uint converged(void) { return __lanefold_converged(); }
INLINE uint ballot(uint members, bool condition) { return vote_ballot(members, condition); }

INLINE uint read_word(uint word, uint members, uint from) { return shuffle_word(members, word, from, 31); }

#define DEFINE_READ(T)                                                                             \
    INLINE T read(uint members, T x, uint from) { return BY_WORDS(T, x, read_word, members, from); }

#include "../sub_groups.h"

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags) { wait_for_warp(existing()); }

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (scope != memory_scope_sub_group)
        atomic_work_item_fence(flags, memory_order_release, scope);
    wait_for_warp(existing());
    if (scope != memory_scope_sub_group)
        atomic_work_item_fence(flags, memory_order_acquire, scope);
}

// A scan reads only earlier lanes, so it is right for a last warp that is not full too.
#define SCANS(T, op, identity)                                                                     \
    INLINE T earlier_##op(T x, uint distance) {                                                    \
        T moved = read(existing(), x, lane() - distance);                                          \
        return lane() >= distance ? moved : (T)(identity);                                         \
    }                                                                                              \
    OVERLOAD T sub_group_scan_inclusive_##op(T x) {                                                \
        _Pragma("unroll") for (uint step = 1; step < SIZE; step *= 2)                              \
            x = op_##op(earlier_##op(x, step), x);                                                 \
        return x;                                                                                  \
    }                                                                                              \
    OVERLOAD T sub_group_scan_exclusive_##op(T x) {                                                \
        return earlier_##op(sub_group_scan_inclusive_##op(x), 1);                                  \
    }                                                                                              \
    OVERLOAD T sub_group_reduce_##op(T x) {                                                        \
        return read(existing(), sub_group_scan_inclusive_##op(x), get_sub_group_size() - 1);       \
    }

#define ARITHMETIC(T, least, greatest) SCANS(T, add, 0) SCANS(T, min, greatest) SCANS(T, max, least)

NARROW_INTEGERS(ARITHMETIC)
WIDE_INTEGERS(ARITHMETIC)
FLOATS(ARITHMETIC)
