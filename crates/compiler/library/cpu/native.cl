// The `native_` and `half_` functions. The full ones vectorise, so these are the same.

#include "../library.h"

#define BOTH(name, params, result) \
    OVERLOAD float native_##name params { return result; } OVERLOAD float half_##name params { return result; }
#define SAME(name) BOTH(name, (float x), name(x))

SAME(cos) SAME(exp) SAME(exp10) SAME(exp2) SAME(log) SAME(log10) SAME(log2) SAME(rsqrt) SAME(sin) SAME(sqrt) SAME(tan)
BOTH(divide, (float x, float y), x / y)
BOTH(powr, (float x, float y), powr(x, y))
BOTH(recip, (float x), 1 / x)
