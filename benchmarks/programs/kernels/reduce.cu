#include "harness.h"

// Writes one partial sum per block. The block size is a power of two.
__global__ void reduce(int n, const float *in, float *sums)
{
    extern __shared__ float partial[];

    int gid = blockIdx.x * blockDim.x + threadIdx.x;
    int lid = threadIdx.x;

    partial[lid] = gid < n ? in[gid] : 0.0f;
    __syncthreads();

    for (int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
        if (lid < stride)
            partial[lid] += partial[lid + stride];
        __syncthreads();
    }

    if (lid == 0)
        sums[blockIdx.x] = partial[0];
}

int main() { serve({KERNEL(reduce)}); }
