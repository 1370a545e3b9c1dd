// Sub-groups: runs of 32 work-items in the order of their linear ids. The back end supplies the
// `__lanefold_` operations. Lanes that are not active hold an identity and compute along, so every
// function here is right for any set of active work-items.

#include "groups.h"

#define SIZE 32u

uint __lanefold_lane_32(void);
ulong __lanefold_ballot_32(bool condition);
void __lanefold_sync_32(void);

INLINE uint lane(void) { return __lanefold_lane_32(); }
INLINE uint ballot(bool condition) { return __lanefold_ballot_32(condition); }
INLINE uint first_active(void) { return __builtin_ctz(ballot(true)); }

INLINE uint enqueued_items(void) {
    return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

OVERLOAD uint get_sub_group_id(void) { return (uint)get_local_linear_id() / SIZE; }
OVERLOAD uint get_sub_group_local_id(void) { return (uint)get_local_linear_id() % SIZE; }
OVERLOAD uint get_num_sub_groups(void) { return (group_items() + SIZE - 1) / SIZE; }
OVERLOAD uint get_enqueued_num_sub_groups(void) { return (enqueued_items() + SIZE - 1) / SIZE; }
OVERLOAD uint get_max_sub_group_size(void) { return op_min(enqueued_items(), SIZE); }

OVERLOAD uint get_sub_group_size(void) {
    uint items = group_items();
    return items % SIZE == 0 || get_sub_group_id() < items / SIZE ? SIZE : items % SIZE;
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags) { __lanefold_sync_32(); }

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    __lanefold_sync_32();
    if (scope != memory_scope_sub_group && scope != memory_scope_work_group)
        mem_fence(flags);
}

// Votes.

OVERLOAD int sub_group_all(int predicate) { return ballot(!predicate) == 0; }
OVERLOAD int sub_group_any(int predicate) { return ballot(predicate) != 0; }
OVERLOAD int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
OVERLOAD int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
OVERLOAD int sub_group_elect(void) { return lane() == first_active(); }

INLINE uint4 widen(uint bits) { return (uint4)(bits, 0, 0, 0); }
INLINE uint own_bit(void) { return 1u << get_sub_group_local_id(); }
INLINE uint existing(void) { return ~0u >> (SIZE - get_sub_group_size()); }

OVERLOAD uint4 get_sub_group_eq_mask(void) { return widen(own_bit()); }
OVERLOAD uint4 get_sub_group_lt_mask(void) { return widen(own_bit() - 1); }
OVERLOAD uint4 get_sub_group_le_mask(void) { return widen(2 * own_bit() - 1); }
OVERLOAD uint4 get_sub_group_ge_mask(void) { return widen(-own_bit() & existing()); }
OVERLOAD uint4 get_sub_group_gt_mask(void) { return widen(-2 * own_bit() & existing()); }

OVERLOAD uint4 sub_group_ballot(int predicate) { return widen(ballot(predicate)); }
OVERLOAD int sub_group_inverse_ballot(uint4 bits) { return (bits.x & own_bit()) != 0; }
OVERLOAD int sub_group_ballot_bit_extract(uint4 bits, uint at) { return bits[at / 32 % 4] >> at & 1; }
OVERLOAD uint sub_group_ballot_bit_count(uint4 bits) { return __builtin_popcount(bits.x & existing()); }
OVERLOAD uint sub_group_ballot_find_lsb(uint4 bits) { return __builtin_ctzg(bits.x & existing(), -1); }

OVERLOAD uint sub_group_ballot_find_msb(uint4 bits) {
    return 31 - __builtin_clzg(bits.x & existing(), 32);
}

OVERLOAD uint sub_group_ballot_inclusive_scan(uint4 bits) {
    return __builtin_popcount(bits.x & get_sub_group_le_mask().x);
}

OVERLOAD uint sub_group_ballot_exclusive_scan(uint4 bits) {
    return __builtin_popcount(bits.x & get_sub_group_lt_mask().x);
}

// Moving values.

#define BROADCASTS(T)                                                                              \
    OVERLOAD T __lanefold_fill_32(T value, T filler);                                              \
    OVERLOAD T __lanefold_shuffle_32(T value, uint lane);                                          \
    INLINE T read(T x, uint from) { return __lanefold_shuffle_32(__lanefold_fill_32(x, (T)0), from); } \
    OVERLOAD T sub_group_broadcast(T x, uint from) { return read(x, from); }                       \
    OVERLOAD T sub_group_non_uniform_broadcast(T x, uint from) { return read(x, from); }

#define MOVES(T, least, greatest)                                                                  \
    BROADCASTS(T) BROADCASTS(T##2) BROADCASTS(T##3) BROADCASTS(T##4) BROADCASTS(T##8) BROADCASTS(T##16) \
    OVERLOAD T sub_group_broadcast_first(T x) { return read(x, first_active()); }                  \
    OVERLOAD T sub_group_shuffle(T x, uint from) { return read(x, from); }                         \
    OVERLOAD T sub_group_shuffle_xor(T x, uint mask) { return read(x, lane() ^ mask); }            \
    OVERLOAD T sub_group_shuffle_up(T x, uint delta) { return read(x, lane() - delta); }           \
    OVERLOAD T sub_group_shuffle_down(T x, uint delta) { return read(x, lane() + delta); }         \
    OVERLOAD int sub_group_non_uniform_all_equal(T x) {                                            \
        return sub_group_all(x == sub_group_broadcast_first(x));                                   \
    }

NARROW_INTEGERS(MOVES)
WIDE_INTEGERS(MOVES)
FLOATS(MOVES)

// Reductions and scans.

#define NON_UNIFORM(T, op, identity)                                                               \
    OVERLOAD T sub_group_clustered_reduce_##op(T x, uint cluster) {                                \
        x = __lanefold_fill_32(x, (T)(identity));                                                  \
        _Pragma("unroll") for (uint step = SIZE / 2; step > 0; step /= 2) {                        \
            T joined = op_##op(x, __lanefold_shuffle_32(x, lane() ^ step));                        \
            x = step < cluster ? joined : x;                                                       \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    OVERLOAD T sub_group_non_uniform_reduce_##op(T x) {                                            \
        return __lanefold_shuffle_32(sub_group_clustered_reduce_##op(x, SIZE), 0);                 \
    }                                                                                              \
    INLINE T earlier_##op(T x, uint distance) {                                                    \
        T moved = __lanefold_shuffle_32(x, lane() - distance);                                     \
        return lane() >= distance ? moved : (T)(identity);                                         \
    }                                                                                              \
    OVERLOAD T sub_group_non_uniform_scan_inclusive_##op(T x) {                                    \
        x = __lanefold_fill_32(x, (T)(identity));                                                  \
        _Pragma("unroll") for (uint step = 1; step < SIZE; step *= 2)                              \
            x = op_##op(earlier_##op(x, step), x);                                                 \
        return x;                                                                                  \
    }                                                                                              \
    OVERLOAD T sub_group_non_uniform_scan_exclusive_##op(T x) {                                    \
        return earlier_##op(sub_group_non_uniform_scan_inclusive_##op(x), 1);                      \
    }

#define ALIAS(T, name) OVERLOAD T sub_group_##name(T x) { return sub_group_non_uniform_##name(x); }
#define UNIFORM_TOO(T, op, identity)                                                               \
    NON_UNIFORM(T, op, identity)                                                                   \
    ALIAS(T, reduce_##op) ALIAS(T, scan_inclusive_##op) ALIAS(T, scan_exclusive_##op)

#define ARITHMETIC(T, least, greatest)                                                             \
    UNIFORM_TOO(T, add, 0) UNIFORM_TOO(T, min, greatest) UNIFORM_TOO(T, max, least)                \
    NON_UNIFORM(T, mul, 1)
#define BITWISE(T, least, greatest) NON_UNIFORM(T, and, ~0) NON_UNIFORM(T, or, 0) NON_UNIFORM(T, xor, 0)

NARROW_INTEGERS(ARITHMETIC)
WIDE_INTEGERS(ARITHMETIC)
FLOATS(ARITHMETIC)
NARROW_INTEGERS(BITWISE)
WIDE_INTEGERS(BITWISE)

#define ON_TRUTH(kind, op)                                                                         \
    OVERLOAD int sub_group_non_uniform_##kind##_logical_##op(int predicate) {                      \
        return sub_group_non_uniform_##kind##_##op((int)(predicate != 0)) & 1;                     \
    }
#define LOGICAL(op)                                                                                \
    ON_TRUTH(reduce, op) ON_TRUTH(scan_inclusive, op) ON_TRUTH(scan_exclusive, op)                 \
    OVERLOAD int sub_group_clustered_reduce_logical_##op(int predicate, uint cluster) {            \
        return sub_group_clustered_reduce_##op((int)(predicate != 0), cluster);                    \
    }

LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)
