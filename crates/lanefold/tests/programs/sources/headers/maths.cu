// Directed rounding and the Bessel functions, against the host's.

#include <fenv.h>

#include <random>

#include "check.h"

constexpr int N = 20000, OPERATIONS = 5;

void check_narrow_floats();

#define DIRECTED(mode, x, y, z) __dadd_##mode(x, y), __dmul_##mode(x, y), __ddiv_##mode(x, y), __dsqrt_##mode(x), __fma_##mode(x, y, z)

__global__ void round_each_way(const double3 *in, double *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, at = 0;
    auto [x, y, z] = in[i];
    for (double result : {DIRECTED(rd, x, y, z), DIRECTED(ru, x, y, z), DIRECTED(rz, x, y, z)}) out[at++ * N + i] = result;
}

__global__ void bessel(double *out) { *out = j0(*out) + j1f(3) + jn(2, 4.) + y0f(5) + y1(6.) + ynf(3, 7); }

// Exponents gather at the ends of the range and at 0, and some mantissas have few bits.
double draw(std::mt19937_64 &random) {
    const int centres[] = {0, 0, -1074, -1022, -537, 512, 1023};
    if (random() % 30 == 0) return std::initializer_list<double>{0., -0., INFINITY, -INFINITY, NAN}.begin()[random() % 5];
    double mantissa = double(random() >> (random() % 2 ? 11 : 61)), size = mantissa ? ldexp(mantissa, -ilogb(mantissa)) : 1;
    return ldexp(random() % 2 ? size : -size, centres[random() % 7] + int(random() % 121 - 60) / int(1 + random() % 30));
}

int main() {
    double3 *in;
    double *out;
    OK(cudaMallocManaged(&in, N * sizeof *in));
    OK(cudaMallocManaged(&out, 3 * OPERATIONS * N * sizeof *out));
    std::mt19937_64 random;
    for (int i = 0; i < N; i++) {
        double x = draw(random), y = i % 16 == 1 ? -x : draw(random);
        in[i] = {x, y, i % 4 == 0 ? -x * y : draw(random)};
    }
    round_each_way<<<N / 100, 100>>>(in, out);
    OK(cudaDeviceSynchronize());
    double *got = out;
    for (int mode : {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}) {
#pragma STDC FENV_ACCESS ON
        fesetround(mode);
        for (int operation = 0; operation < OPERATIONS; operation++)
            for (int i = 0; i < N; i++, got++) {
                auto [x, y, z] = in[i];
                double all[] = {x + y, x * y, x / y, sqrt(x), fma(x, y, z)}, wanted = all[operation];
                if (isnan(wanted) ? isnan(*got) : memcmp(&wanted, got, sizeof wanted) == 0) continue;
                printf("operation %d in mode %#x of %a, %a and %a is %a, not %a\n", operation, mode, x, y, z, *got, wanted);
                return 1;
            }
        fesetround(FE_TONEAREST);
    }

    *out = 2;
    bessel<<<1, 1>>>(out);
    OK(cudaDeviceSynchronize());
    CHECK(fabs(*out - (j0(2) + j1(3) + jn(2, 4) + y0(5) + y1(6) + yn(3, 7))) < 1e-6);
    CHECK(sinpi(1e15 + 0.5) == 1 && cospif(3) == -1 && rsqrt(4.0) == 0.5 && max(1, 2.5) == 2.5);
    check_narrow_floats();
}
