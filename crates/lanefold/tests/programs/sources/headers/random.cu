// cuRAND. The known numbers are those that NVIDIA's release 10.3.10 gives.

#include <curand_kernel.h>

#include <vector>

#include "check.h"

constexpr int THREADS = 64;

template <class State> __host__ __device__ unsigned word(int thread) {
    State state;
    curand_init(0x123456789abcdef, 1000003ull * thread, 77777ull * thread * thread, &state);
    return curand(&state);
}

template <class State> __global__ void draw(unsigned *words) { words[threadIdx.x] = word<State>(threadIdx.x); }

template <class State> void check_generator(curandRngType_t type, unsigned last_word, unsigned of_host_api, double normal) {
    unsigned *words;
    OK(cudaMallocManaged(&words, 100000 * sizeof *words));
    draw<State><<<1, THREADS>>>(words);
    OK(cudaDeviceSynchronize());
    for (int thread = 0; thread < THREADS; thread++) SAME(word<State>(thread), words[thread]);
    SAME(last_word, words[THREADS - 1]);

    State stepped, skipped;
    curand_init(5, 6, 0, &stepped);
    curand_init(5, 6, 1001, &skipped);
    for (int step = 0; step < 1001; step++) curand(&stepped);
    SAME(curand(&stepped), curand(&skipped));
    CHECK(fabs(curand_normal_double(&stepped) - normal) < 1e-9);

    curandGenerator_t generator;
    OK(curandCreateGenerator(&generator, type));
    OK(curandSetPseudoRandomGeneratorSeed(generator, 9));
    OK(curandSetGeneratorOffset(generator, 12345));
    OK(curandGenerate(generator, words, 100000));
    SAME(of_host_api, words[99999]);
    OK(curandDestroyGenerator(generator));
}

// Its mean and variance are both its parameter. The slack is six standard errors.
void check_poisson(double mean) {
    std::vector<unsigned> counts(100000);
    curandGenerator_t generator;
    OK(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    OK(curandGeneratePoisson(generator, counts.data(), counts.size(), mean));
    double sum = 0, squares = 0, slack = 6 / sqrt(counts.size());
    for (unsigned count : counts) sum += count - mean, squares += (count - mean) * (count - mean);
    CHECK(fabs(sum / counts.size()) < slack * sqrt(mean));
    CHECK(fabs(squares / counts.size() - mean) < slack * sqrt(mean + 2 * mean * mean));
}

int main() {
    check_generator<curandState>(CURAND_RNG_PSEUDO_XORWOW, 2013395444, 3134222188, -1.44671547956);
    check_generator<curandStateMRG32k3a>(CURAND_RNG_PSEUDO_MRG32K3A, 3729399943, 2818222672, -0.63778101660);
    check_generator<curandStatePhilox4_32_10>(CURAND_RNG_PSEUDO_PHILOX4_32_10, 2853590572, 842227058, -0.72269803101);
    for (double mean : {0.3, 9.0, 10.0, 5000.0}) check_poisson(mean);
    curandGenerator_t generator;
    SAME(CURAND_STATUS_TYPE_ERROR, curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_MTGP32));
}
