// Work-group collectives. One thread runs the whole group, so a plain loop in one work-item does less
// work than any tree.

#include "groups.h"

// Room for a result, and then for a value of each work-item. Between two barriers a work-item may
// write its own value while others still read the last result.
local ulong *__lanefold_scratch(void);
#define RESULT(T) (*(local T *)__lanefold_scratch())
#define VALUES(T) ((local T *)(__lanefold_scratch() + 1))

INLINE void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// Runs `step` for each work-item's `*value` in turn, and leaves `total` as the result.
#define FOLD(T, identity, step)                                                                    \
    VALUES(T)[get_local_linear_id()] = x;                                                          \
    wait();                                                                                        \
    if (get_local_linear_id() == 0) {                                                              \
        T total = identity;                                                                        \
        _Pragma("nounroll") for (uint item = 0, items = group_items(); item < items; item++) {     \
            local T *value = VALUES(T) + item;                                                     \
            step;                                                                                  \
        }                                                                                          \
        RESULT(T) = total;                                                                         \
    }                                                                                              \
    wait();

// The last barrier keeps the next collective, whose type may be another, from overwriting a value.
#define SCAN(T, identity, step)                                                                    \
    FOLD(T, identity, step)                                                                        \
    x = VALUES(T)[get_local_linear_id()];                                                          \
    wait();                                                                                        \
    return x;

#define ARITHMETIC(T, op, identity)                                                                \
    OVERLOAD T work_group_reduce_##op(T x) {                                                       \
        FOLD(T, identity, total = op_##op(total, *value))                                          \
        return RESULT(T);                                                                          \
    }                                                                                              \
    OVERLOAD T work_group_scan_inclusive_##op(T x) {                                               \
        SCAN(T, identity, *value = total = op_##op(total, *value))                                 \
    }                                                                                              \
    OVERLOAD T work_group_scan_exclusive_##op(T x) {                                               \
        SCAN(T, identity, T own = *value; *value = total; total = op_##op(total, own))             \
    }

#define COLLECTIVES(T, least, greatest)                                                            \
    ARITHMETIC(T, add, 0)                                                                          \
    ARITHMETIC(T, min, greatest)                                                                   \
    ARITHMETIC(T, max, least)                                                                      \
    OVERLOAD T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                       \
        wait();                                                                                    \
        if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z)                  \
            RESULT(T) = value;                                                                     \
        wait();                                                                                    \
        return RESULT(T);                                                                          \
    }                                                                                              \
    OVERLOAD T work_group_broadcast(T value, size_t x, size_t y) {                                 \
        return work_group_broadcast(value, x, y, 0);                                               \
    }                                                                                              \
    OVERLOAD T work_group_broadcast(T value, size_t x) {                                           \
        return work_group_broadcast(value, x, 0, 0);                                               \
    }

WIDE_INTEGERS(COLLECTIVES)
FLOATS(COLLECTIVES)

OVERLOAD int work_group_all(int predicate) { return work_group_reduce_min((uint)(predicate != 0)); }
OVERLOAD int work_group_any(int predicate) { return work_group_reduce_max((uint)(predicate != 0)); }
