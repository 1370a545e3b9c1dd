// The generators of cuRAND's device API. They are seeded as NVIDIA's are, and so give the same sequences.

#pragma once

#include "../vectors.h"
#include "jumps.h"

#define __LANEFOLD_RANDOM __host__ __device__ inline

// The second of a pair of normal numbers waits in these.
#define __LANEFOLD_SPARE_NORMALS                                                                   \
    int boxmuller_flag, boxmuller_flag_double;                                                     \
    float boxmuller_extra;                                                                         \
    double boxmuller_extra_double;

// XORWOW: Marsaglia, "Xorshift RNGs". A subsequence has 2^67 numbers.

typedef struct curandStateXORWOW {
    unsigned d, v[5];
    __LANEFOLD_SPARE_NORMALS
} curandStateXORWOW_t, curandState_t, curandState;

namespace __lanefold {
constexpr unsigned weyl_step = 362437;

__LANEFOLD_BOTH void xorshift(unsigned (&v)[5]) {
    unsigned t = v[0] ^ v[0] >> 2;
    v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
    v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

// The state after n steps is the sum of those among the next 160 that x^n has a term for.
__LANEFOLD_RANDOM void jump(unsigned (&state)[5], unsigned long long count, const polynomials &table) {
    unsigned v[5] = {state[0], state[1], state[2], state[3], state[4]};
    for (int place = 0; count != 0; place++, count /= 16) {
        if (count % 16 == 0) continue;
        unsigned sum[5] = {};
        for (unsigned terms : table[place][count % 16])
            for (int bit = 0; bit < 32; bit++, terms >>= 1, xorshift(v)) {
                unsigned mask = -(terms & 1);
                sum[0] ^= v[0] & mask, sum[1] ^= v[1] & mask, sum[2] ^= v[2] & mask, sum[3] ^= v[3] & mask, sum[4] ^= v[4] & mask;
            }
        for (int at = 0; at < 5; at++) v[at] = sum[at];
    }
    for (int at = 0; at < 5; at++) state[at] = v[at];
}
}

__LANEFOLD_BOTH unsigned curand(curandStateXORWOW *state) {
    __lanefold::xorshift(state->v);
    return state->v[4] + (state->d += __lanefold::weyl_step);
}

__LANEFOLD_RANDOM void skipahead(unsigned long long count, curandStateXORWOW *state) {
    __lanefold::jump(state->v, count, __lanefold::xorwow_steps);
    state->d += __lanefold::weyl_step * unsigned(count);
}

__LANEFOLD_RANDOM void skipahead_sequence(unsigned long long count, curandStateXORWOW *state) {
    __lanefold::jump(state->v, count, __lanefold::xorwow_subsequences);
}

__LANEFOLD_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                                   curandStateXORWOW *state) {
    unsigned low = (unsigned(seed) ^ 0xaad26b49) * 1099087573u, high = (unsigned(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
    curandStateXORWOW fresh = {6615241 + low + high, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
    skipahead_sequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

// Philox 4x32-10: Salmon and others, "Parallel random numbers: as easy as 1, 2, 3". A subsequence has 2^66 numbers.

typedef struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    // Which word of the output comes next.
    unsigned STATE;
    __LANEFOLD_SPARE_NORMALS
} curandStatePhilox4_32_10_t;

__LANEFOLD_RANDOM uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
    for (int round = 0; round < 10; round++, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
        unsigned long long a = 0xd2511f53ull * counter.x, b = 0xcd9e8d57ull * counter.z;
        counter = make_uint4(unsigned(b >> 32) ^ counter.y ^ key.x, unsigned(b), unsigned(a >> 32) ^ counter.w ^ key.y, unsigned(a));
    }
    return counter;
}

namespace __lanefold {
// Adds to the two halves of the counter.
__LANEFOLD_RANDOM void advance(curandStatePhilox4_32_10 *state, unsigned long long blocks, unsigned long long subsequences) {
    uint4 &counter = state->ctr;
    unsigned long long low = (1ull * counter.y << 32 | counter.x) + blocks;
    unsigned long long high = (1ull * counter.w << 32 | counter.z) + subsequences + (low < blocks);
    counter = make_uint4(unsigned(low), unsigned(low >> 32), unsigned(high), unsigned(high >> 32));
    state->output = curand_Philox4x32_10(counter, state->key);
}

__LANEFOLD_BOTH unsigned choose(unsigned index, unsigned a, unsigned b, unsigned c, unsigned d) {
    return index < 2 ? (index == 0 ? a : b) : index == 2 ? c : d;
}
}

__LANEFOLD_RANDOM unsigned curand(curandStatePhilox4_32_10 *state) {
    uint4 now = state->output;
    unsigned at = state->STATE;
    state->STATE = (at + 1) % 4;
    if (at == 3) __lanefold::advance(state, 1, 0);
    return __lanefold::choose(at, now.x, now.y, now.z, now.w);
}

__LANEFOLD_RANDOM uint4 curand4(curandStatePhilox4_32_10 *state) {
    using __lanefold::choose;
    uint4 now = state->output;
    __lanefold::advance(state, 1, 0);
    uint4 next = state->output;
    unsigned at = state->STATE;
    return make_uint4(choose(at, now.x, now.y, now.z, now.w), choose(at, now.y, now.z, now.w, next.x),
                      choose(at, now.z, now.w, next.x, next.y), choose(at, now.w, next.x, next.y, next.z));
}

__LANEFOLD_RANDOM void skipahead(unsigned long long count, curandStatePhilox4_32_10 *state) {
    unsigned words = state->STATE + unsigned(count % 4);
    state->STATE = words % 4;
    __lanefold::advance(state, count / 4 + words / 4, 0);
}

__LANEFOLD_RANDOM void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state) {
    __lanefold::advance(state, 0, count);
}

__LANEFOLD_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                                   curandStatePhilox4_32_10 *state) {
    *state = curandStatePhilox4_32_10();
    state->key = make_uint2(unsigned(seed), unsigned(seed >> 32));
    state->STATE = offset % 4;
    __lanefold::advance(state, offset / 4, subsequence);
}

// MRG32k3a: L'Ecuyer, "Good parameters and implementations for combined multiple recursive random number generators".
// A subsequence has 2^76 numbers, and a sequence 2^127.

typedef struct curandStateMRG32k3a {
    unsigned s1[3], s2[3];
    __LANEFOLD_SPARE_NORMALS
} curandStateMRG32k3a_t;

namespace __lanefold {
// Arithmetic modulo 2^32 - Gap.
template <unsigned Gap> struct residues {
    static constexpr unsigned modulus = 0u - Gap;

    static __LANEFOLD_BOTH unsigned long long fold(unsigned long long x) { return (x >> 32) * Gap + unsigned(x); }

    static __LANEFOLD_BOTH unsigned of(unsigned long long x) {
        x = fold(fold(x));
        return unsigned(x < modulus ? x : x - modulus);
    }

    static __LANEFOLD_BOTH unsigned dot(const unsigned (&row)[3], unsigned a, unsigned b, unsigned c) {
        return of(fold(1ull * row[0] * a) + fold(1ull * row[1] * b) + fold(1ull * row[2] * c));
    }

    static __LANEFOLD_BOTH unsigned step(unsigned (&s)[3], const unsigned (&recurrence)[3]) {
        unsigned next = dot(recurrence, s[0], s[1], s[2]);
        s[0] = s[1], s[1] = s[2];
        return s[2] = next;
    }

    static __LANEFOLD_BOTH void apply(const unsigned (&m)[3][3], unsigned &a, unsigned &b, unsigned &c) {
        unsigned first = dot(m[0], a, b, c), second = dot(m[1], a, b, c);
        c = dot(m[2], a, b, c), b = second, a = first;
    }

    static __LANEFOLD_RANDOM void jump(unsigned (&s)[3], unsigned long long count, const unsigned (&unit)[3][3]) {
        unsigned power[3][3], old[3][3];
        for (__builtin_memcpy(power, unit, sizeof power); count != 0; count /= 2) {
            if (count % 2) apply(power, s[0], s[1], s[2]);
            __builtin_memcpy(old, power, sizeof power);
            for (int column = 0; column < 3; column++) apply(old, power[0][column], power[1][column], power[2][column]);
        }
    }
};

typedef residues<209> mrg_first;
typedef residues<22853> mrg_second;

// A number from 1 to the first modulus.
__LANEFOLD_RANDOM unsigned mrg_next(curandStateMRG32k3a *state) {
    unsigned a = mrg_first::step(state->s1, mrg_step[0][2]), b = mrg_second::step(state->s2, mrg_step[1][2]);
    return a > b ? a - b : a - b + mrg_first::modulus;
}

__LANEFOLD_RANDOM void jump(curandStateMRG32k3a *state, unsigned long long count, const matrices &unit) {
    mrg_first::jump(state->s1, count, unit[0]);
    mrg_second::jump(state->s2, count, unit[1]);
}
}

// The factor spreads the numbers over all 32 bits.
__LANEFOLD_RANDOM unsigned curand(curandStateMRG32k3a *state) { return unsigned(__lanefold::mrg_next(state) * 1.000000048662); }

__LANEFOLD_RANDOM void skipahead(unsigned long long count, curandStateMRG32k3a *state) {
    __lanefold::jump(state, count, __lanefold::mrg_step);
}

__LANEFOLD_RANDOM void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a *state) {
    __lanefold::jump(state, count, __lanefold::mrg_subsequence);
}

__LANEFOLD_RANDOM void skipahead_sequence(unsigned long long count, curandStateMRG32k3a *state) {
    __lanefold::jump(state, count, __lanefold::mrg_sequence);
}

__LANEFOLD_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                                   curandStateMRG32k3a *state) {
    using __lanefold::mrg_first;
    using __lanefold::mrg_second;
    unsigned long long low = 12345, high = 12345;
    if (seed != 0) low *= unsigned(seed) ^ 0x55555555, high *= unsigned(seed >> 32) ^ 0xaaaaaaaa;
    curandStateMRG32k3a fresh = {{mrg_first::of(low), mrg_first::of(high), mrg_first::of(low)},
                                 {mrg_second::of(high), mrg_second::of(low), mrg_second::of(high)}};
    skipahead_subsequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

// One dimension of a Sobol sequence, in the order of the Gray code. The program supplies the direction vectors.

namespace __lanefold {
template <class Word> struct sobol {
    typedef Word word;
    static constexpr int bits = 8 * sizeof(Word);

    // The position, the number there, and what scrambles all numbers.
    Word i, x, c, direction_vectors[bits];

    __LANEFOLD_RANDOM void start(const Word *directions, Word scramble, Word offset) {
        for (int at = 0; at < bits; at++) direction_vectors[at] = directions[at];
        c = scramble;
        seek(offset);
    }

    __LANEFOLD_RANDOM void seek(Word position) {
        i = position, x = c;
        for (int at = 0; at < bits; at++) x ^= (position ^ position >> 1) >> at & 1 ? direction_vectors[at] : 0;
    }
};
}

typedef struct curandStateSobol32 : __lanefold::sobol<unsigned> {} curandStateSobol32_t;
typedef struct curandStateScrambledSobol32 : __lanefold::sobol<unsigned> {} curandStateScrambledSobol32_t;
typedef struct curandStateSobol64 : __lanefold::sobol<unsigned long long> {} curandStateSobol64_t;
typedef struct curandStateScrambledSobol64 : __lanefold::sobol<unsigned long long> {} curandStateScrambledSobol64_t;

template <class Word> __LANEFOLD_RANDOM Word curand(__lanefold::sobol<Word> *state) {
    Word now = state->x, last = Word(1) << (state->bits - 1);
    state->x ^= state->direction_vectors[__builtin_ctzll(~state->i++ | last)];
    return now;
}

template <class Word> __LANEFOLD_RANDOM void skipahead(typename __lanefold::sobol<Word>::word count, __lanefold::sobol<Word> *state) {
    state->seek(state->i + count);
}

template <class Word>
__LANEFOLD_RANDOM void curand_init(const Word *directions, typename __lanefold::sobol<Word>::word offset, __lanefold::sobol<Word> *state) {
    state->start(directions, 0, offset);
}

template <class Word>
__LANEFOLD_RANDOM void curand_init(const Word *directions, typename __lanefold::sobol<Word>::word scramble,
                                   typename __lanefold::sobol<Word>::word offset, __lanefold::sobol<Word> *state) {
    state->start(directions, scramble, offset);
}
