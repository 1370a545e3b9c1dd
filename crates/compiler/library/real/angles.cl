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

// The arc tangent of t from 0 to 1, or that of 1 / t.
INLINE real first_quadrant(real t, bool is_inverted) {
    real z = t * t, arc = t * z * POLYNOMIAL(z, ATAN_TAIL) + t, rest = PI / 2 - arc;
    return is_inverted ? rest : arc;
}

OVERLOAD real atan(real x) {
    real size = size_of(x);
    return with_sign_of(first_quadrant(at_most(size, 1) / at_least(size, 1), size > 1), x);
}

OVERLOAD real atan2(real y, real x) {
    real across = size_of(x), up = size_of(y), t = at_most(up, across) / at_least(across, up);
    // Two zeros and two infinities have no quotient.
    real arc = first_quadrant(up == 0 && across == 0 ? 0 : t, up > across);
    arc = up == across && up != 0 ? PI / 4 : arc;
    real mirrored = PI - arc;
    return with_sign_of((signed_word)to_bits(x) < 0 ? mirrored : arc, y);
}

// Dividing by the same rounded pi keeps halves and quarters exact.
OVERLOAD real asinpi(real x) { return asin(x) / PI; }
OVERLOAD real acospi(real x) { return acos(x) / PI; }
OVERLOAD real atanpi(real x) { return atan(x) / PI; }
OVERLOAD real atan2pi(real y, real x) { return atan2(y, x) / PI; }
