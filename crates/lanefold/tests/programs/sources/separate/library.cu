#include "shapes.cuh"

__constant__ int margin;
__managed__ int calls = 100;
static __device__ int tag = 11;
__device__ int doubled(int n);

__device__ int padded(int length) {
    atomicAdd(&calls, 1);
    return length + doubled(margin);
}

__global__ void pad(int *length) { *length = padded(*length); }
static __global__ void change_tag() { tag += 1; }

int tag_of_library() {
    int got = 0;
    change_tag<<<1, 1>>>();
    cudaMemcpyFromSymbol(&got, tag, sizeof got);
    return got;
}
