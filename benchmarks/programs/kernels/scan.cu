#include "harness.h"

#define GROUP 256
#define BLOCK (2 * GROUP)

// Exclusive prefix sum of each block, by an up-sweep and a down-sweep over a binary tree.
__global__ void scan_blocks(unsigned n, const unsigned *in, unsigned *out, unsigned *totals)
{
    __shared__ unsigned tree[BLOCK];

    unsigned lid = threadIdx.x;
    unsigned first = blockIdx.x * BLOCK + lid;
    unsigned second = first + GROUP;
    tree[lid] = first < n ? in[first] : 0;
    tree[lid + GROUP] = second < n ? in[second] : 0;

    for (unsigned stride = 1; stride < BLOCK; stride *= 2) {
        __syncthreads();
        unsigned right = (lid + 1) * 2 * stride - 1;
        if (right < BLOCK)
            tree[right] += tree[right - stride];
    }

    if (lid == 0) {
        totals[blockIdx.x] = tree[BLOCK - 1];
        tree[BLOCK - 1] = 0;
    }

    for (unsigned stride = GROUP; stride > 0; stride /= 2) {
        __syncthreads();
        unsigned right = (lid + 1) * 2 * stride - 1;
        if (right < BLOCK) {
            unsigned left = tree[right - stride];
            tree[right - stride] = tree[right];
            tree[right] += left;
        }
    }
    __syncthreads();

    if (first < n)
        out[first] = tree[lid];
    if (second < n)
        out[second] = tree[lid + GROUP];
}

__global__ void add_offsets(unsigned n, unsigned *data, const unsigned *offsets)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] += offsets[i / BLOCK];
}

int main() { serve({KERNEL(scan_blocks), KERNEL(add_offsets)}); }
