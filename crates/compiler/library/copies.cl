// Asynchronous copies. They are done at once, each work-item taking a share; the wait is a barrier.

#include "library.h"

// Elements are moved as unsigned integers of their size. The loop is in `move` alone to keep this piece small.
#define MOVE(type)                                                                                          \
    static __attribute__((noinline, overloadable)) void move(type *to, const type *from, size_t count,      \
                                                             size_t to_stride, size_t from_stride) {        \
        size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);                           \
        _Pragma("nounroll") for (size_t at = get_local_linear_id(); at < count; at += items)                \
            to[at * to_stride] = from[at * from_stride];                                                    \
    }

// The linker chooses `strided_copy_in` or `_out` by the address spaces. The global side has the stride.
#define COPIES(type, unit)                                                                                    \
    OVERLOAD event_t async_work_group_copy(type *to, const type *from, size_t count, event_t event) {         \
        return move((unit *)to, (const unit *)from, count, 1, 1), event;                                      \
    }                                                                                                         \
    OVERLOAD event_t strided_copy_in(type *to, const type *from, size_t count, size_t stride, event_t event) { \
        return move((unit *)to, (const unit *)from, count, 1, stride), event;                                 \
    }                                                                                                         \
    OVERLOAD event_t strided_copy_out(type *to, const type *from, size_t count, size_t stride, event_t event) { \
        return move((unit *)to, (const unit *)from, count, stride, 1), event;                                 \
    }                                                                                                         \
    OVERLOAD void prefetch(const type *p, size_t count) {}

#define UNITS(unit) MOVE(unit) MOVE(unit##2) MOVE(unit##4) MOVE(unit##8) MOVE(unit##16)
#define WIDTHS(type, unit)                                                          \
    COPIES(type, unit) COPIES(type##2, unit##2) COPIES(type##3, unit##4)            \
    COPIES(type##4, unit##4) COPIES(type##8, unit##8) COPIES(type##16, unit##16)

UNITS(uchar) WIDTHS(char, uchar) WIDTHS(uchar, uchar)
UNITS(ushort) WIDTHS(short, ushort) WIDTHS(ushort, ushort) WIDTHS(half, ushort)
UNITS(uint) WIDTHS(int, uint) WIDTHS(uint, uint) WIDTHS(float, uint)
UNITS(ulong) WIDTHS(long, ulong) WIDTHS(ulong, ulong) WIDTHS(double, ulong)
