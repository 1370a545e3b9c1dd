#include "harness.h"

#define GROUP 256
#define BLOCK (2 * GROUP)

// Sorts each block of keys. Every thread does one compare-and-swap per step.
__global__ void bitonic(const unsigned *in, unsigned *out)
{
    __shared__ unsigned keys[BLOCK];

    unsigned lid = threadIdx.x;
    unsigned base = blockIdx.x * BLOCK;
    keys[lid] = in[base + lid];
    keys[lid + GROUP] = in[base + lid + GROUP];
    __syncthreads();

    for (unsigned run = 2; run <= BLOCK; run <<= 1) {
        for (unsigned gap = run >> 1; gap > 0; gap >>= 1) {
            unsigned low = ((lid & ~(gap - 1)) << 1) | (lid & (gap - 1));
            unsigned high = low + gap;
            bool ascending = (low & run) == 0;
            unsigned a = keys[low];
            unsigned b = keys[high];
            if ((a > b) == ascending) {
                keys[low] = b;
                keys[high] = a;
            }
            __syncthreads();
        }
    }

    out[base + lid] = keys[lid];
    out[base + lid + GROUP] = keys[lid + GROUP];
}

int main() { serve({KERNEL(bitonic)}); }
