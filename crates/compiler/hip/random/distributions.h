// The distributions of cuRAND's device API. All but Poisson's use the generators' words as NVIDIA's do.

#pragma once

#include <math.h>

#include "generators.h"

// Uniform numbers, above 0 and up to 1.

namespace __lanefold {
constexpr double word_unit = 1 / 4294967296.0, mantissa_unit = 1 / 9007199254740992.0;

__LANEFOLD_BOTH float unit_float(unsigned word) { return word * float(word_unit) + float(word_unit / 2); }
__LANEFOLD_BOTH float unit_float(unsigned long long word) { return unit_float(unsigned(word >> 32)); }
__LANEFOLD_BOTH double unit_double(unsigned word) { return word * word_unit + word_unit; }
__LANEFOLD_BOTH double unit_double(unsigned long long word) { return (word >> 11) * mantissa_unit + mantissa_unit / 2; }
__LANEFOLD_BOTH double unit_double(unsigned low, unsigned high) { return unit_double((1ull * high << 21 ^ low) << 11); }
}

template <class State> __LANEFOLD_RANDOM float curand_uniform(State *state) { return __lanefold::unit_float(curand(state)); }
template <class State> __LANEFOLD_RANDOM double curand_uniform_double(State *state) { return __lanefold::unit_double(curand(state)); }

__LANEFOLD_RANDOM double curand_uniform_double(curandStateXORWOW *state) {
    unsigned low = curand(state);
    return __lanefold::unit_double(low, curand(state));
}

__LANEFOLD_RANDOM double curand_uniform_double(curandStateMRG32k3a *state) {
    return __lanefold::mrg_next(state) * 2.3283065498378288e-10;
}

__LANEFOLD_RANDOM float curand_uniform(curandStateMRG32k3a *state) { return float(curand_uniform_double(state)); }

__LANEFOLD_RANDOM float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    using __lanefold::unit_float;
    uint4 words = curand4(state);
    return make_float4(unit_float(words.x), unit_float(words.y), unit_float(words.z), unit_float(words.w));
}

__LANEFOLD_RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
    uint4 words = curand4(state);
    return make_double2(__lanefold::unit_double(words.x, words.y), __lanefold::unit_double(words.z, words.w));
}

__LANEFOLD_RANDOM double4 curand_uniform4_double(curandStatePhilox4_32_10 *state) {
    double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
    return make_double4(first.x, first.y, second.x, second.y);
}

// Normal numbers, in pairs by Box and Muller's method.

namespace __lanefold {
__LANEFOLD_RANDOM float2 box_muller(float u, float v) {
    float radius = sqrtf(-2 * logf(u)), angle = v * float(2 * M_PI);
    return make_float2(radius * sinf(angle), radius * cosf(angle));
}

__LANEFOLD_RANDOM double2 box_muller(double u, double v) {
    double radius = sqrt(-2 * log(u)), angle = v * (2 * M_PI);
    return make_double2(radius * sin(angle), radius * cos(angle));
}

// Gives the two numbers of a pair in turn.
template <class T, class Draw> __LANEFOLD_BOTH T one_of_pair(int &has_spare, T &spare, Draw draw) {
    has_spare = !has_spare;
    if (!has_spare) return spare;
    auto pair = draw();
    spare = pair.y;
    return pair.x;
}
}

template <class State> __LANEFOLD_RANDOM float2 curand_normal2(State *state) {
    float first = curand_uniform(state);
    return __lanefold::box_muller(first, curand_uniform(state));
}

template <class State> __LANEFOLD_RANDOM double2 curand_normal2_double(State *state) {
    double first = curand_uniform_double(state);
    return __lanefold::box_muller(first, curand_uniform_double(state));
}

__LANEFOLD_RANDOM double2 curand_normal2_double(curandStatePhilox4_32_10 *state) {
    double2 uniform = curand_uniform2_double(state);
    return __lanefold::box_muller(uniform.x, uniform.y);
}

__LANEFOLD_RANDOM float4 curand_normal4(curandStatePhilox4_32_10 *state) {
    float4 uniform = curand_uniform4(state);
    float2 first = __lanefold::box_muller(uniform.x, uniform.y), second = __lanefold::box_muller(uniform.z, uniform.w);
    return make_float4(first.x, first.y, second.x, second.y);
}

__LANEFOLD_RANDOM double4 curand_normal4_double(curandStatePhilox4_32_10 *state) {
    double2 first = curand_normal2_double(state), second = curand_normal2_double(state);
    return make_double4(first.x, first.y, second.x, second.y);
}

template <class State, class = decltype(State::boxmuller_flag)> __LANEFOLD_RANDOM float curand_normal(State *state) {
    return __lanefold::one_of_pair(state->boxmuller_flag, state->boxmuller_extra, [=] { return curand_normal2(state); });
}

template <class State, class = decltype(State::boxmuller_flag)> __LANEFOLD_RANDOM double curand_normal_double(State *state) {
    return __lanefold::one_of_pair(state->boxmuller_flag_double, state->boxmuller_extra_double,
                                   [=] { return curand_normal2_double(state); });
}

// Pairs would spoil a Sobol sequence, so it goes through the inverse of the distribution. The upper half is the mirror
// image of the lower, where a uniform number has more digits.
#if defined __CUDACC__ || defined __HIPCC__
template <class Word> __LANEFOLD_RANDOM double curand_normal_double(__lanefold::sobol<Word> *state) {
    Word word = curand(state);
    bool is_upper = word > Word(~word);
    word = is_upper ? ~word : word;
    double lower = normcdfinv(sizeof word == 4 ? (word + 0.5) * __lanefold::word_unit : __lanefold::unit_double(word));
    return is_upper ? -lower : lower;
}

template <class Word> __LANEFOLD_RANDOM float curand_normal(__lanefold::sobol<Word> *state) { return float(curand_normal_double(state)); }
#endif

// Log-normal numbers.

#define __LANEFOLD_LOG_NORMAL(T, suffix, exp)                                                      \
    template <class State> __LANEFOLD_RANDOM T curand_log_normal##suffix(State *state, T mean, T deviation) { \
        return exp(mean + deviation * curand_normal##suffix(state));                               \
    }                                                                                              \
    template <class State> __LANEFOLD_RANDOM T##2 curand_log_normal2##suffix(State *state, T mean, T deviation) { \
        T##2 z = curand_normal2##suffix(state);                                                    \
        return make_##T##2(exp(mean + deviation * z.x), exp(mean + deviation * z.y));              \
    }                                                                                              \
    __LANEFOLD_RANDOM T##4 curand_log_normal4##suffix(curandStatePhilox4_32_10 *state, T mean, T deviation) { \
        T##4 z = curand_normal4##suffix(state);                                                    \
        return make_##T##4(exp(mean + deviation * z.x), exp(mean + deviation * z.y), exp(mean + deviation * z.z), \
                           exp(mean + deviation * z.w));                                           \
    }

__LANEFOLD_LOG_NORMAL(float, , expf)
__LANEFOLD_LOG_NORMAL(double, _double, exp)

// Poisson's distribution: by inversion for a small mean, and else by Hörmann's transformed rejection, PTRS.

template <class State, class = decltype(State::boxmuller_flag)> __LANEFOLD_RANDOM unsigned curand_poisson(State *state, double mean) {
    if (!(mean >= 10)) {
        unsigned count = 0;
        for (double rest = curand_uniform_double(state), term = exp(-mean); rest > term && term > 1e-18; term *= mean / ++count)
            rest -= term;
        return count;
    }
    // It would never accept a number beyond the range of the result.
    if (mean > 4.2e9) return ~0u;
    double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
    while (true) {
        double u = curand_uniform_double(state) - 0.5, v = curand_uniform_double(state), margin = 0.5 - fabs(u);
        double count = floor((2 * a / margin + b) * u + mean + 0.43);
        if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return unsigned(count);
        if (count < 0 || (margin < 0.013 && v > margin)) continue;
        double hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
        if (log(hat) <= count * log(mean) - mean - lgamma(count + 1)) return unsigned(count);
    }
}

__LANEFOLD_RANDOM uint4 curand_poisson4(curandStatePhilox4_32_10 *state, double mean) {
    unsigned counts[4];
    for (unsigned &count : counts) count = curand_poisson(state, mean);
    return make_uint4(counts[0], counts[1], counts[2], counts[3]);
}

// Poisson's is the only discrete distribution that the host can make.
struct curandDiscreteDistribution_st { double mean; };

template <class State> __LANEFOLD_RANDOM unsigned curand_discrete(State *state, const curandDiscreteDistribution_st *distribution) {
    return curand_poisson(state, distribution->mean);
}

__LANEFOLD_RANDOM uint4 curand_discrete4(curandStatePhilox4_32_10 *state, const curandDiscreteDistribution_st *distribution) {
    return curand_poisson4(state, distribution->mean);
}
