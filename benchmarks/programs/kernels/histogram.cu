#include "harness.h"

#define BINS 256

// Each block counts into its own bins, then adds them to the global ones.
__global__ void histogram(unsigned n, const unsigned char *values, unsigned *bins)
{
    __shared__ unsigned counts[BINS];

    for (unsigned bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        counts[bin] = 0;
    __syncthreads();

    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[values[i]], 1);
    __syncthreads();

    for (unsigned bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&bins[bin], counts[bin]);
}

int main() { serve({KERNEL(histogram)}); }
