// OpenCL's common functions.

#include "real.h"

// OpenCL leaves these two undefined for NaN, which makes each one instruction.
OVERLOAD real max(real x, real y) { return x > y ? x : y; }
OVERLOAD real min(real x, real y) { return x < y ? x : y; }

OVERLOAD real clamp(real x, real low, real high) {
    return BY_TYPE(__builtin_fminf, __builtin_fmin)(BY_TYPE(__builtin_fmaxf, __builtin_fmax)(x, low), high);
}

OVERLOAD real degrees(real radians) { return radians * (real)(180 / M_PI); }
OVERLOAD real radians(real degrees) { return degrees * (real)(M_PI / 180); }
OVERLOAD real mix(real x, real y, real share) { return x + (y - x) * share; }
OVERLOAD real step(real edge, real x) { return x < edge ? 0 : 1; }

OVERLOAD real smoothstep(real start, real end, real x) {
    real t = clamp((x - start) / (end - start), (real)0, (real)1);
    return t * t * (3 - 2 * t);
}

OVERLOAD real sign(real x) {
    real unit = with_sign_of(x == 0 ? 0 : 1, x);
    return x == x ? unit : 0;
}
