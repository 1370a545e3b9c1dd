// Work-group collectives. One thread runs the whole group, so a plain loop in one work-item does less
// work than any tree.

#include "../groups.h"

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

#include "../work_groups.h"

// SPIR-V reaches these, with SPV_KHR_uniform_group_instructions. It needs no signed ones.
#define PRODUCTS(T, least, greatest) ARITHMETIC(T, mul, 1)
#define BITWISE(T) ARITHMETIC(T, mul, 1) ARITHMETIC(T, and, -1) ARITHMETIC(T, or, 0) ARITHMETIC(T, xor, 0)

FLOATS(PRODUCTS)
BITWISE(uint)
BITWISE(ulong)
