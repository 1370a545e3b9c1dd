#define SAMPLES 128

// A permutation test: each thread shuffles one series and correlates it with the other.
extern "C" __global__ void __launch_bounds__(64)
permutations(int trials, const unsigned *seeds, const int *first, const int *second, int *out)
{
    int trial = blockIdx.x * blockDim.x + threadIdx.x;
    if (trial >= trials)
        return;

    int shuffled[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        shuffled[i] = first[i];

    unsigned state = seeds[trial];
    for (int i = SAMPLES - 1; i > 0; i--) {
        state = state * 1664525u + 1013904223u;
        int other = (state >> 16) * (i + 1) >> 16;
        int held = shuffled[i];
        shuffled[i] = shuffled[other];
        shuffled[other] = held;
    }

    int sum = 0;
    for (int i = 0; i < SAMPLES; i++)
        sum += shuffled[i] * second[i];
    out[trial] = sum;
}
