// Powers and roots.

#include "exponential.h"
#include "logarithm.h"

// `positive_power` is x^(y + y_low) for x of at least 0. The logarithm needs more digits than x has. A
// power that the type can hold comes out exactly. 0^0, infinity^0 and 1^infinity are NaN.

#if IS_FLOAT

INLINE float positive_power(float x, double y, double y_low) {
    Split parts = split_around_one(x);
    double mantissa = parts.mantissa, s = (mantissa - 1) / (mantissa + 1), z = s * s;
    double power = y * (s * POLYNOMIAL(z, POW_LOG2) + with_log_limits(x, parts.exponent));
    power = power < -160 ? -160 : power;
    power = power > 160 ? 160 : power;
    double mark = 0x1.8p52 + 1023, marked = power + mark, r = power - (marked - mark);
    return (r * POLYNOMIAL(r, POW_EXP2) + 1) * AS(double, AS(ulong, marked) << 52);
}

INLINE float positive_root(float x, int n) { return positive_power(x, 1. / n, 0); }

#else

// k ln(2) + 2s + s^3 (2/3 + ...), where s = f / (2 + f), to about 64 bits.
INLINE Pair long_logarithm(double x) {
    Split parts = split_around_one(x);
    double k = parts.exponent, f = parts.mantissa - 1;
    Pair divisor = exact_sum(2, f);
    double inverse = 1 / divisor.high, s = f * inverse;
    Pair back = exact_product(s, divisor.high), square = exact_product(s, s);
    double s_low = (f - back.high - back.low - s * divisor.low) * inverse, z = square.high;

    Pair cube = exact_product(z, s);
    Pair series = exact_sum(2. / 3, z * POLYNOMIAL(z, POW_LOG_TAIL) + 0x1p-53 / 3);
    Pair tail = exact_product(cube.high, series.high);
    double tail_low = (square.low * s + cube.low) * series.high + (cube.high * series.low + tail.low);

    Pair head = exact_sum(k * LN_2_PART_1, 2 * s), sum = exact_sum(head.high, tail.high);
    double low = 2 * s_low * (z * z + z + 1) + tail_low + head.low + sum.low;
    return (Pair){with_log_limits(x, sum.high), k * LN_2_PART_2 + low};
}

INLINE double positive_power(double x, double y, double y_low) {
    Pair logarithm = long_logarithm(x), power = exact_product(y, logarithm.high);
    double low = y * logarithm.low + power.low + y_low * logarithm.high;
    Reduced r = reduce(between(power.high, LEAST_EXPONENT, GREATEST_EXPONENT));
    low = r.low + (size_of(power.high) < -LEAST_EXPONENT ? low : 0);
    return scale(1 + (r.high + exp_beyond_linear(r.high, low)), r.marked);
}

INLINE double positive_root(double x, int n) {
    double y = 1. / n;
    Pair one = exact_product(y, n);
    return positive_power(x, y, (1 - one.high - one.low) * y);
}

#endif

// Squares are selected last, so that nothing else is left of a call with a constant exponent of 2.

OVERLOAD real powr(real x, real y) {
    real size = x < 0 ? NAN : size_of(x), result = positive_power(size, y, 0), square = size * size;
    return y == 2 ? square : result;
}

OVERLOAD real pow(real x, real y) {
    real size = y == 0 ? 1 : size_of(x), result = positive_power(size, size == 1 ? 0 : y, 0);
    bool is_whole = nearest_whole(y) == y, is_even = nearest_whole(y / 2) == y / 2;
    real if_whole = is_even ? result : with_sign_of(result, x);
    real otherwise = x < 0 && x > -INFINITY ? NAN : result, square = x * x;
    result = is_whole ? if_whole : otherwise;
    return y == 2 ? square : result;
}

OVERLOAD real pown(real x, int n) {
    real result = positive_power(n == 0 ? 1 : size_of(x), n, 0), square = x * x;
    result = n & 1 ? with_sign_of(result, x) : result;
    return n == 2 ? square : result;
}

OVERLOAD real rootn(real x, int n) {
    real result = positive_root(size_of(x), n), if_even = x < 0 || n == 0 ? NAN : result;
    return n & 1 ? with_sign_of(result, x) : if_even;
}

OVERLOAD real sqrt(real x) { return square_root(x); }
OVERLOAD real rsqrt(real x) { return 1 / square_root(x); }

// An estimate for the mantissa and the exponent's remainder, and one step of Halley's method.
OVERLOAD real cbrt(real x) {
    const double up = 1.2599210498948732, down = 1 / up;
    Split parts = split_around_one(size_of(x));
    real marked = parts.exponent * (real)(1. / 3) + MARK, left = parts.exponent - 3 * (marked - MARK);
    real root_of_left = POLYNOMIAL(left, 1, (up - down) / 2, (up + down) / 2 - 1);
    real y = POLYNOMIAL(parts.mantissa - 1, CBRT_ESTIMATE) * root_of_left;
    real cubed = parts.mantissa * power_of_two(left + MARK), missing = cubed - y * y * y;
    real result = (y * (missing / (3 * cubed - 2 * missing)) + y) * power_of_two(marked);
    return with_sign_of(has_exponent(x) ? result : x, x);
}

// Scaling by the greater exponent keeps the squares in range.
OVERLOAD real hypot(real x, real y) {
    real a = size_of(x), b = size_of(y), greater = between(at_least(a, b), LEAST_NORMAL, 1 / LEAST_NORMAL);
    word exponent = to_bits(greater) & to_bits(INFINITY);
    real inverse = from_bits(2 * to_bits(1) - exponent), u = a * inverse, v = b * inverse;
    real result = square_root(u * u + v * v) * from_bits(exponent);
    return a == INFINITY || b == INFINITY ? INFINITY : result;
}
