// Three kernels that every course has, with the host code of an ordinary program. It is both CUDA and HIP.

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define api(name) hip##name
#define shuffle_down(x, by) __shfl_down(x, by)
#else
#include <cuda_runtime.h>
#define api(name) cuda##name
#define shuffle_down(x, by) __shfl_down_sync(0xffffffff, x, by)
#endif

#include <cstdio>
#include <vector>

template <int Tile>
__global__ void __launch_bounds__(Tile * Tile) product(const float *a, const float *b, float *c, int n) {
    __shared__ float left[Tile][Tile], right[Tile][Tile];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
    float sum = 0;
    for (int start = 0; start < n; start += Tile) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < Tile; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

template <class T> __device__ T warp_sum(T x) {
    for (int by = warpSize / 2; by > 0; by /= 2) x += shuffle_down(x, by);
    return x;
}

namespace sums {
__global__ void total(const int *__restrict__ in, unsigned long long *out, size_t n) {
    __shared__ long long partial[32];
    long long sum = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += in[i];
    sum = warp_sum(sum);
    if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
    __syncthreads();
    if (threadIdx.x < warpSize) {
        sum = warp_sum(threadIdx.x < blockDim.x / warpSize ? partial[threadIdx.x] : 0);
        if (threadIdx.x == 0) atomicAdd(out, sum);
    }
}
}

extern "C" __global__ void histogram(const unsigned char *in, unsigned *bins, int n, int count) {
    extern __shared__ unsigned own[];
    for (int bin = threadIdx.x; bin < count; bin += blockDim.x) own[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        atomicAdd(&own[in[i] % count], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < count; bin += blockDim.x) atomicAdd(&bins[bin], own[bin]);
}

int main() {
    std::vector<float> host(64 * 64);
    float *device;
    if (api(Error_t) status = api(Malloc)(&device, 3 * 64 * 64 * sizeof(float)); status != api(Success))
        std::fprintf(stderr, "%s\n", api(GetErrorString)(status));
    api(Memcpy)(device, host.data(), host.size() * sizeof(float), api(MemcpyHostToDevice));
    dim3 blockDim(16, 16), gridDim(4, 4);
    product<16><<<gridDim, blockDim>>>(device, device, device + 64 * 64, 64);
    return api(DeviceSynchronize)();
}
