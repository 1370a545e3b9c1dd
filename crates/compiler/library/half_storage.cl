// Loads and stores that convert from and to halves.

#include "library.h"

INLINE half vload(size_t at, const half *p) { return p[at]; }
INLINE void vstore(half x, size_t at, half *p) { p[at] = x; }

#define STORE(name, n, stride, from, mode)                              \
    OVERLOAD void name##n##mode(from##n x, size_t at, half *p) {        \
        vstore##n(convert_half##n##mode(x), 0, p + stride * at);        \
    }
#define STORES(...) \
    STORE(__VA_ARGS__, ) STORE(__VA_ARGS__, _rte) STORE(__VA_ARGS__, _rtz) STORE(__VA_ARGS__, _rtp) STORE(__VA_ARGS__, _rtn)

#define ACCESSES(load, store, n, stride)                                                                    \
    OVERLOAD float##n load##n(size_t at, const half *p) { return convert_float##n(vload##n(0, p + stride * at)); } \
    STORES(store, n, stride, float) STORES(store, n, stride, double)
#define WIDTH(n, packed, aligned) \
    ACCESSES(vload_half, vstore_half, n, packed) ACCESSES(vloada_half, vstorea_half, n, aligned)

WIDTH(, 1, 1) WIDTH(2, 2, 2) WIDTH(3, 3, 4) WIDTH(4, 4, 4) WIDTH(8, 8, 8) WIDTH(16, 16, 16)
