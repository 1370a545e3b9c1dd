// The error and gamma functions.

#include "exponential.h"

// From here on erfc is 0.
#define ERFC_LIMIT BY_TYPE(10.2f, 27.3)

OVERLOAD real erf(real x) {
    real size = size_of(x), near = size * POLYNOMIAL(size * size, ERF_NEAR) + size;
    Reduced r = reduce(POLYNOMIAL(between(size, 1, BY_TYPE(4, 6)) - 1, ERF_FAR));
    real far = 1 - exp_near_zero(r.rest) * power_of_two(r.marked);
    return with_sign_of(size < 1 ? near : far, x);
}

// e^(-x^2) times a factor that is smooth in (x - 3) / (x + 3).
OVERLOAD real erfc(real x) {
    real size = at_most(size_of(x), ERFC_LIMIT), inverse = 1 / (size + 3);
    real factor = POLYNOMIAL((size - 3) * inverse, ERFC_SCALED) * inverse;
    Pair square = exact_product(size, size);
    Reduced r = reduce(-square.high);
    real tail = scale(exp_near_zero(r.rest - square.low) * factor, r.marked), mirrored = 2 - tail;
    real result = x < 0 ? mirrored : tail;
    return size < EPSILON / 4 ? 1 : result;
}

// That factor, within CUDA's bounds: both quotients are rounded once, and so is the last step of each product.
INLINE real scaled_erfc(real size) {
    real greater = at_least(size, 3), lesser = at_most(size, 3);
    Pair sum = exact_sum(greater, lesser);
    real t = with_sign_of(quotient(exact_sum(greater, -lesser), sum), size - 3);
    const real terms[] = {ERFC_SCALED};
    Pair rest = exact_product(t, polynomial(t, terms + 1, sizeof terms / sizeof *terms - 1));
    Pair scaled = exact_sum(at_least(rest.high, terms[0]), at_most(rest.high, terms[0]));
    return quotient((Pair){scaled.high, scaled.low + rest.low}, sum);
}

OVERLOAD real precise_erfc(real x) {
    real size = at_most(size_of(x), ERFC_LIMIT), factor = scaled_erfc(size);
    Pair square = exact_product(size, size);
    Reduced r = reduce(-square.high);
    real growth = r.high + exp_beyond_linear(r.high, r.low - square.low);
    real tail = scale(factor * growth + factor, r.marked), mirrored = 2 - tail;
    real result = x < 0 ? mirrored : tail;
    return size < EPSILON / 4 ? 1 : result;
}

// e^(x^2) erfc(x). Beyond the limit its asymptotic series serves.
OVERLOAD real erfcx(real x) {
    real size = at_most(size_of(x), ERFC_LIMIT), near = scaled_erfc(size);
    real u = BY_TYPE(0.5f, 0.5) / x / x, first = BY_TYPE(M_2_SQRTPI_F, M_2_SQRTPI) / 2 / x;
    real far = first - first * u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u * (1 - 9 * u * (1 - 11 * u * (1 - 13 * u))))));
    Pair square = exact_product(size, size);
    Reduced r = reduce(square.high);
    real mirrored = scale(2 * exp_near_zero(r.rest + square.low), r.marked) - near;
    return x < 0 ? mirrored : x > ERFC_LIMIT ? far : near;
}

__attribute__((const)) double host_tgamma(double) __asm__("tgamma");
double host_lgamma_r(double, int *) __asm__("lgamma_r");

OVERLOAD real tgamma(real x) { return host_tgamma(x); }

OVERLOAD real lgamma_r(real x, int *sign) {
    int own;
    real result = host_lgamma_r(x, &own);
    *sign = x <= 0 && nearest_whole(x) == x ? 0 : own;
    return result;
}

OVERLOAD real lgamma(real x) {
    int unused;
    return lgamma_r(x, &unused);
}
