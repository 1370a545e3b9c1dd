// The references that C lacks, and the distance from one in ulps. CASES holds those of functions.rs and cuda.rs.

#define _GNU_SOURCE
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference must be more exact than a double");

#define PI M_PIl

typedef long double wide;
typedef struct { int digits, least_exponent, greatest_exponent; } Limits;
typedef struct { double x, y, z, n; } Sample;

// The distance between the format's numbers around x.
static wide unit(wide x, const Limits *format) {
    int exponent = ilogbl(x) < format->least_exponent ? format->least_exponent : ilogbl(x);
    return ldexpl(1, exponent + 1 - format->digits);
}

static wide sin_pi(wide x) {
    wide rest = remainderl(x, 2), mirrored = fabsl(rest) > 0.5 ? copysignl(1, rest) - rest : rest;
    return mirrored == 0 ? copysignl(0, x) : sinl(mirrored * PI);
}

static wide cos_pi(wide x) { return sinl((0.5 - fabsl(remainderl(x, 2))) * PI); }

static wide pow_r(wide x, wide y) {
    int is_undefined = (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return !(x >= 0) || isnan(y) || is_undefined ? NAN : powl(fabsl(x), y);
}

// The exponent of x is divided exactly, since the rounding of 1 / n would be magnified by it.
static wide root_n(wide x, int n) {
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    long whole = isfinite(x) && x != 0 ? ilogbl(x) / (long)n : 0;
    wide size = ldexpl(powl(ldexpl(fabsl(x), -whole * n), 1.0L / n), whole);
    return n % 2 ? copysignl(size, x) : size;
}

static wide fraction(wide x, const Limits *format) {
    wide rest = x - floorl(x), greatest = 1 - unit(0.5, format);
    return x == 0 || isinf(x) ? copysignl(0, x) : rest > greatest ? greatest : rest;
}

static int exponent(wide x) { return x == 0 ? INT_MIN : isfinite(x) ? ilogbl(x) : INT_MAX; }

static wide next_after(wide x, wide y, const Limits *format) {
    if (!islessgreater(x, y))
        return isnan(x) ? x : y;
    wide start = isinf(x) ? copysignl(ldexpl(2, format->greatest_exponent), x) : x;
    wide step = unit(nextafterl(start, y), format), next = x < y ? start + step : start - step;
    return next == 0 ? copysignl(0, x) : ilogbl(next) > format->greatest_exponent ? next * INFINITY : next;
}

// The lowest seven bits of the rounded quotient, with its sign.
static int quotient(wide x, wide y) {
    wide a = fmodl(fabsl(x), 128 * fabsl(y)), count = rintl((a - remainderl(a, y)) / fabsl(y));
    return isnan(count) ? 0 : ((int)count & 127) * (!signbit(x) == !signbit(y) ? 1 : -1);
}

// The first component of a normalised vector. Beside an infinite one, a finite one counts as 0.
static wide direction(wide a, wide b, wide c, wide d) {
    wide squares = a * a + b * b + c * c + d * d;
    if (isinf(squares))
        return copysignl(isinf(a) ? 1 / sqrtl(1 + !!isinf(b) + !!isinf(c) + !!isinf(d)) : 0, a);
    return squares == 0 ? a : a / sqrtl(squares);
}

static wide length(wide a, wide b, wide c, wide d) { return hypotl(hypotl(a, b), hypotl(c, d)); }

// The rounding of the argument is made up for, since the tail would magnify it.
static wide normal_distribution(wide x) {
    wide h = -x * M_SQRT1_2l, square_lost = fabsl(x) < 99 ? fmal(x, x / 2, -h * h) - fmal(h, h, -h * h) : 0;
    return erfcl(h) * (h > 1 ? 1 - square_lost : 1) / 2;
}

// The y from 0 on for which erf(y) is `below` and erfc(y) is `above`, by bisection of its logarithm.
static wide error_quantile(wide below, wide above) {
    if (!(below > 0 && above > 0))
        return below == 0 ? 0 : above == 0 ? INFINITY : NAN;
    wide low = below / 2, high = 30;
    for (int step = 0; step < 75; step++) {
        wide y = sqrtl(low * high);
        *((below < above ? erfl(y) < below : erfcl(y) > above) ? &low : &high) = y;
    }
    return low;
}

static wide erf_inverse(wide x) { return copysignl(error_quantile(fabsl(x), 1 - fabsl(x)), x); }
static wide erfc_inverse(wide x) { return copysignl(error_quantile(fabsl(1 - x), x < 1 ? x : 2 - x), 1 - x); }

// Far out, where erfc underflows, it is a continued fraction.
static wide scaled_erfc(wide x) {
    if (!(x > 10))
        return x < -100 ? INFINITY : expl(x * x) * (1 + fmal(x, x, -x * x)) * erfcl(x);
    wide tail = x;
    for (int k = 40; k > 0; k--)
        tail = x + k / 2.0L / tail;
    return M_2_SQRTPIl / 2 / tail;
}

// The power series. From 800 on, the result is beyond any double.
static wide modified_bessel(int order, wide x) {
    wide half = (fabsl(x) > 800 ? copysignl(800, x) : x) / 2, term = order ? half : 1, sum = term;
    for (int k = 1; fabsl(term) > 0x1p-70L * fabsl(sum); k++)
        sum += term = term * half * half / (k * (k + order));
    return sum;
}

static wide reference(size_t function, const Limits *format, wide x, wide y, wide z, int n) {
    wide w;
    int m;
    switch (function) { CASES }
    return NAN;
}

double measure(size_t function, const Limits *format, const Sample *at, double result) {
    wide wanted = reference(function, format, at->x, at->y, at->z, at->n), got = result;
    if (isnan(wanted) || isnan(got))
        return isnan(wanted) && isnan(got) ? 0 : INFINITY;
    if (!signbit(wanted) != !signbit(got) || wanted == 0 || isinf(wanted))
        return wanted == got && !signbit(wanted) == !signbit(got) ? 0 : INFINITY;
    // Infinity stands for every number from the next power of two on.
    wide beyond = ldexpl(2, format->greatest_exponent);
    wanted = fminl(fabsl(wanted), beyond);
    return fabsl(fminl(fabsl(got), beyond) - wanted) / unit(fminl(wanted, beyond * 0.75), format);
}
