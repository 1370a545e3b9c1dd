// Adds up an array: first within each warp, by shuffles, and then across the warps.

#include <cuda_runtime.h>

__global__ void sum(const int *numbers, int *total, int count) {
    int own = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        own += numbers[i];
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        own += __shfl_down_sync(0xffffffff, own, distance);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(total, own);
}
