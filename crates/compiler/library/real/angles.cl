// Inverse trigonometric functions.

#include "real.h"

// The arc sine of a number up to 1/2, as that number and the rest. Above 1/2 it is that of
// sqrt((1 - x) / 2), which is half the arc cosine of x.
INLINE Pair small_arc(real size) {
    real if_small = size * size, if_large = 0.5f - 0.5f * size, root = square_root(if_large);
    real z = size > 0.5f ? if_large : if_small, s = size > 0.5f ? root : size;
    return (Pair){s, s * z * POLYNOMIAL(z, ASIN_TAIL)};
}

// `quarters` quarter turns, and `times` the arc.
INLINE real turn(real quarters, real times, Pair arc) {
    return (times * arc.high + quarters * HALF_PI_PART_1) + (times * arc.low + quarters * HALF_PI_PART_2);
}

OVERLOAD real asin(real x) {
    real size = size_of(x);
    return with_sign_of(turn(size > 0.5f ? 1 : 0, size > 0.5f ? -2 : 1, small_arc(size)), x);
}

OVERLOAD real acos(real x) {
    real size = size_of(x), sign = with_sign_of(1, x);
    return turn(size > 0.5f ? 1 - sign : 1, sign * (size > 0.5f ? 2 : -1), small_arc(size));
}

// The arc tangent of t from -1 to 1, plus a number too small to survive being added afterwards.
INLINE real arc_tangent(real t, real correction) {
    real z = t * t;
    return t + (t * z * POLYNOMIAL(z, ATAN_TAIL) + correction);
}

// Above 1, the arc tangent is a quarter turn less that of the reciprocal.
INLINE real up_to_one(real size) { return at_most(size, 1) / at_least(size, 1); }

OVERLOAD real atan(real x) {
    real size = size_of(x), arc = arc_tangent(up_to_one(size), size > 1 ? -HALF_PI_PART_2 : 0);
    real rest = HALF_PI_PART_1 - arc;
    return with_sign_of(size > 1 ? rest : arc, x);
}

OVERLOAD real atanpi(real x) {
    real size = size_of(x), arc = arc_tangent(up_to_one(size), -0.0f) / PI, rest = 0.5f - arc;
    return with_sign_of(size > 1 ? rest : arc, x);
}

// An angle of so many quarter turns and the arc tangent of a number from -1 to 1.
typedef struct {
    real quarters, tangent;
} Direction;

// Of the point (x, |y|).
INLINE Direction direction(real x, real y) {
    real across = size_of(x), up = size_of(y), t = at_most(up, across) / at_least(across, up);
    // Two zeros and two infinities have no quotient.
    t = times_sign_of(up == across ? (up == 0 ? 0 : 1) : t, x);
    return (Direction){up > across ? 1 : (signed_word)to_bits(x) < 0 ? 2 : 0, up > across ? -t : t};
}

OVERLOAD real atan2(real y, real x) {
    Direction to = direction(x, y);
    return with_sign_of(to.quarters * HALF_PI_PART_1 + arc_tangent(to.tangent, to.quarters * HALF_PI_PART_2), y);
}

OVERLOAD real atan2pi(real y, real x) {
    Direction to = direction(x, y);
    return with_sign_of(to.quarters * 0.5f + arc_tangent(to.tangent, -0.0f) / PI, y);
}

// Dividing by the same rounded pi keeps halves and quarters exact.
OVERLOAD real asinpi(real x) { return asin(x) / PI; }
OVERLOAD real acospi(real x) { return acos(x) / PI; }
