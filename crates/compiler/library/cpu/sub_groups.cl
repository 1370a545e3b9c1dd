// Sub-groups on the CPU. The back end supplies the `__lanefold_` operations. Lanes that are not active
// hold an identity and compute along, so every function here is right for any set of active work-items.

#include "../groups.h"

// The size that the kernel requires, or 0. It becomes a constant when the kernel is linked.
__attribute__((const)) uint required_size(void) __asm__("lanefold.required_sub_group_size");

#define IS_SIZE_REQUIRED (required_size() != 0)
#define SIZE (IS_SIZE_REQUIRED ? required_size() : 32u)
#define MAX_SIZE 64u

uint __lanefold_lane_any(void);
ulong __lanefold_ballot_any(bool condition);
void __lanefold_sync_any(void);

INLINE uint lane(void) { return __lanefold_lane_any(); }

// As macros, these leave the members uncomputed.
#define ballot(members, condition) __lanefold_ballot_any(condition)
#define read(members, x, from) __lanefold_shuffle_any(__lanefold_fill_any(x, (__typeof__(x))0), from)
#define DEFINE_READ(T)                                                                             \
    OVERLOAD T __lanefold_fill_any(T value, T filler);                                             \
    OVERLOAD T __lanefold_shuffle_any(T value, uint lane);

#include "../sub_groups.h"

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags) { __lanefold_sync_any(); }

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    __lanefold_sync_any();
    if (scope != memory_scope_sub_group && scope != memory_scope_work_group)
        mem_fence(flags);
}

// Reductions and scans.

#define NON_UNIFORM(T, op, identity)                                                               \
    OVERLOAD T sub_group_clustered_reduce_##op(T x, uint cluster) {                                \
        x = __lanefold_fill_any(x, (T)(identity));                                                 \
        _Pragma("unroll") for (uint step = MAX_SIZE / 2; step > 0; step /= 2) {                    \
            if (step >= SIZE)                                                                      \
                continue;                                                                          \
            T joined = op_##op(x, __lanefold_shuffle_any(x, lane() ^ step));                       \
            x = step < cluster ? joined : x;                                                       \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    OVERLOAD T sub_group_non_uniform_reduce_##op(T x) {                                            \
        return __lanefold_shuffle_any(sub_group_clustered_reduce_##op(x, SIZE), 0);                \
    }                                                                                              \
    INLINE T earlier_##op(T x, uint distance) {                                                    \
        T moved = __lanefold_shuffle_any(x, lane() - distance);                                    \
        return lane() >= distance ? moved : (T)(identity);                                         \
    }                                                                                              \
    OVERLOAD T sub_group_non_uniform_scan_inclusive_##op(T x) {                                    \
        x = __lanefold_fill_any(x, (T)(identity));                                                 \
        _Pragma("unroll") for (uint step = 1; step < MAX_SIZE; step *= 2)                          \
            if (step < SIZE)                                                                       \
                x = op_##op(earlier_##op(x, step), x);                                             \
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
