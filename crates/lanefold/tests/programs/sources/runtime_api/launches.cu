// The device's properties, the limits of a launch, and errors.

#include <string.h>

#include "check.h"

__global__ void __launch_bounds__(256) store(int *at, long value) {
    __shared__ int fixed[256];
    extern __shared__ int sized[];
    fixed[threadIdx.x] = sized[threadIdx.x] = value;
    __syncthreads();
    *at = fixed[0] + sized[0];
}

// Its host code never lets it end.
__global__ void spin(volatile int *flag) {
    while (!*flag) {}
}

static cudaError_t launch(dim3 grid, dim3 block, size_t shared, int *at) {
    store<<<grid, block, shared>>>(at, 4);
    return cudaGetLastError();
}

static void properties() {
    cudaDeviceProp device;
    int count, value;
    OK(cudaGetDeviceCount(&count));
    SAME(1, count);
    SAME(cudaErrorInvalidDevice, cudaGetDeviceProperties(&device, 1));
    SAME(cudaErrorInvalidDevice, cudaSetDevice(-1));
    SAME(cudaErrorInvalidValue, cudaDeviceGetAttribute(&value, cudaDeviceAttr(44), 0));
    OK(cudaGetDeviceCount(&count));
    SAME(cudaErrorInvalidValue, cudaPeekAtLastError());
    SAME(cudaErrorInvalidValue, cudaGetLastError());

    OK(cudaGetDeviceProperties(&device, 0));
    // That asks for most attributes, and would leave an error for one that is missing.
    OK(cudaGetLastError());
    CHECK(!strncmp(device.name, "lanefold ", 9) && device.totalGlobalMem > 0 && device.clockRate > 0);
    CHECK(device.major == 8 && device.minor == 6 && device.warpSize == 32 && device.maxThreadsDim[2] == 64);

    size_t limit;
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 24));
    OK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    SAME(1 << 24, limit);
    CHECK(!strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady"));
    CHECK(!strcmp(cudaGetErrorString(cudaSuccess), "no error"));
    CHECK(!strcmp(cudaGetErrorString(cudaError_t(12345)), "unrecognized error code"));
}

static void shapes(int *at) {
    SAME(cudaErrorInvalidConfiguration, launch(0, 1, 4, at));
    SAME(cudaErrorInvalidConfiguration, launch(1, 1025, 4, at));
    SAME(cudaErrorInvalidConfiguration, launch(1, dim3(1, 1, 65), 4, at));
    SAME(cudaErrorInvalidConfiguration, launch(dim3(1, 65536), 1, 4, at));
    SAME(cudaErrorInvalidValue, launch(1, 257, 2000, at));
    SAME(cudaErrorInvalidValue, launch(1, 1, 47 * 1024 + 1, at));
    SAME(cudaErrorInvalidDeviceFunction, cudaLaunchKernel((void *)shapes, 1, 1, nullptr));
    SAME(cudaErrorInvalidValue, cudaLaunchKernel(store, 1, 1, nullptr, 4));
    OK(cudaDeviceSynchronize());
    SAME(0, *at);

    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, store));
    CHECK(attributes.sharedSizeBytes == 1024 && attributes.maxThreadsPerBlock == 256);
    SAME(cudaErrorInvalidValue, cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    OK(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    int blocks, threads;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 32, 100000));
    SAME(2, blocks);
    OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, store));
    SAME(256, threads);

    cudaLaunchConfig_t config = {1, 1, 100000};
    OK(cudaLaunchKernelEx(&config, store, at, char(-3)));
    OK(cudaDeviceSynchronize());
    SAME(-6, *at);
    cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative};
    cooperative.val.cooperative = 1;
    config = {1 << 20, 1, 4, 0, &cooperative, 1};
    SAME(cudaErrorCooperativeLaunchTooLarge, cudaLaunchKernelEx(&config, store, at, 1));
    cudaGetLastError();
}

static void faults(int *at) {
    *at = 0;
    store<<<1, 1, 4>>>(nullptr, 1);
    store<<<1, 1, 4>>>(at, 1);
    SAME(cudaErrorIllegalAddress, cudaDeviceSynchronize());
    SAME(0, *at);
    SAME(cudaErrorIllegalAddress, cudaGetLastError());
    SAME(cudaErrorIllegalAddress, cudaMemset(at, 0, 4));
    OK(cudaDeviceReset());
    OK(cudaMallocManaged(&at, 4));
    OK(launch(1, 1, 4, at));
    OK(cudaDeviceSynchronize());
    SAME(8, *at);
}

int main() {
    int *at;
    OK(cudaMallocManaged(&at, 4));
    *at = 0;
    properties();
    shapes(at);
    faults(at);

    OK(cudaMallocManaged(&at, 4));
    *at = 0;
    spin<<<1, 1>>>(at);
}
