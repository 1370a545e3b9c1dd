// Loads and stores of vectors that are aligned only as their elements are.

#include "library.h"

#define ACCESSES(type, n)                                                                      \
    typedef type##n __attribute__((aligned(sizeof(type)))) loose_##type##n;                    \
    OVERLOAD type##n vload##n(size_t at, const type *p) { return ((const loose_##type##n *)p)[at]; } \
    OVERLOAD void vstore##n(type##n x, size_t at, type *p) { ((loose_##type##n *)p)[at] = x; }

// A vector of three has the size of four.
#define EVERY_WIDTH(type)                                                                      \
    ACCESSES(type, 2) ACCESSES(type, 4) ACCESSES(type, 8) ACCESSES(type, 16)                   \
    OVERLOAD type##3 vload3(size_t at, const type *p) { return p += 3 * at, (type##3)(p[0], p[1], p[2]); } \
    OVERLOAD void vstore3(type##3 x, size_t at, type *p) { p += 3 * at, p[0] = x.x, p[1] = x.y, p[2] = x.z; }

EVERY_TYPE(EVERY_WIDTH)
