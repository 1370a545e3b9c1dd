// A fault in a kernel is an error of the device, and one of the host is left to the host.

#include "check.h"

#include <cooperative_groups.h>
#include <setjmp.h>
#include <signal.h>

__global__ void store(int *where) { where[blockIdx.x] = 1; }

// All others spin until the block that faults has written.
__global__ void keep_waiting(volatile int *flag, int *where) {
    if (blockIdx.x == 1) *where = 1, *flag = 1;
    while (!*flag) {}
}

__device__ int endless(int depth) {
    volatile int kept = depth;
    return endless(depth + 1) + kept;
}

__global__ void overflow(int *out) { *out = endless(0); }
__global__ void call(int (*function)(int), int *out) { *out = function(1); }
__global__ void divide(int *x) { x[0] = x[1] / x[2]; }

__global__ void meet(int *where) {
    if (blockIdx.x == 2) *where = 1;
    cooperative_groups::this_grid().sync();
}

sigjmp_buf recovery;

template <class Launch> int error_of(Launch launch) {
    int *zeros;
    OK(cudaMalloc(&zeros, 64));
    OK(cudaMemset(zeros, 0, 64));
    launch(zeros);
    int error = cudaDeviceSynchronize();
    OK(cudaDeviceReset());
    return error;
}

int main() {
    signal(SIGSEGV, [](int) { siglongjmp(recovery, 1); });
    int *null = nullptr, *wild = (int *)0x7000000000000000;
    void *arguments[] = {&null};
    SAME(cudaErrorIllegalAddress, error_of([&](int *) { store<<<1000, 32>>>(null); }));
    SAME(cudaErrorIllegalAddress, error_of([&](int *) { store<<<1, 1>>>(wild); }));
    SAME(cudaErrorIllegalAddress, error_of([&](int *zeros) { keep_waiting<<<2, 1>>>(zeros, null); }));
    SAME(cudaErrorIllegalAddress, error_of([&](int *zeros) { overflow<<<2, 1>>>(zeros); }));
    SAME(cudaErrorIllegalAddress, error_of([&](int *) { cudaLaunchCooperativeKernel((void *)meet, 4, 32, arguments); }));
    SAME(cudaErrorLaunchFailure, error_of([&](int *zeros) { meet<<<4, 32>>>(zeros); }));
    SAME(cudaErrorLaunchFailure, error_of([&](int *zeros) { call<<<1, 1>>>(abs, zeros); }));
    SAME(cudaSuccess, error_of([&](int *zeros) { divide<<<1, 1>>>(zeros); }));

    if (sigsetjmp(recovery, 1) == 0) *(volatile int *)null = 1;
    else puts("the host's handler has run");
}
