// Work-group collectives, in terms of what each target defines first: `wait()`, a barrier; `RESULT(T)`,
// a local variable; and `ARITHMETIC(T, op, identity)`, which defines a reduction and its scans.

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
