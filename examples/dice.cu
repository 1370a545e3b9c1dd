// A whole CUDA program: rolls pairs of dice in a kernel, and draws how often each sum came up.

#include <cstdio>
#include <cuda_runtime.h>

constexpr int SUMS = 13;

__device__ unsigned die(unsigned seed) {
    for (int round = 0; round < 3; round++) seed = (seed ^ seed >> 15) * 0x9e3779b1u;
    return 1 + __umulhi(seed, 6);
}

__global__ void roll(unsigned *counts) {
    __shared__ unsigned own[SUMS];
    if (threadIdx.x < SUMS) own[threadIdx.x] = 0;
    __syncthreads();
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&own[die(2 * i) + die(2 * i + 1)], 1);
    __syncthreads();
    if (threadIdx.x < SUMS) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

int main() {
    unsigned counts[SUMS], *on_device;
    cudaMalloc(&on_device, sizeof counts);
    cudaMemset(on_device, 0, sizeof counts);
    roll<<<144, 250>>>(on_device);
    cudaMemcpy(counts, on_device, sizeof counts, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    if (cudaError_t error = cudaGetLastError()) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }
    for (int sum = 2; sum < SUMS; sum++)
        printf("%2d %4u %.*s\n", sum, counts[sum], int(counts[sum] / 200), "################################");
}
