// Launches from kernels: their arguments, their order, their errors, and waiting for them.

#include "check.h"

struct Empty {};
struct alignas(16) Wide { char c; double d; };

__global__ void take(char c, Wide wide, Empty, short s, __int128 big, long long *out) {
    extern __shared__ int shared[];
    shared[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd((unsigned long long *)out, c + wide.c + wide.d + s + (big >> 64) + shared[blockDim.x - 1]);
}

__global__ void pass(long long *out) { take<<<2, 10, 40>>>(1, Wide{2, 30}, Empty(), 400, __int128(5000) << 64, out); }

__global__ void append(long long *digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void append_through_child(long long *digits, int digit) { append<<<1, 1>>>(digits, digit); }

__global__ void order(long long *digits) {
    cudaStream_t first, second;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, 4);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, 5);
    cudaMemsetAsync(digits, 0, sizeof *digits, first);
    append_through_child<<<1, 1, 0, first>>>(digits, 1);
    append_through_child<<<1, 1, 0, first>>>(digits, 2);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
    append<<<1, 1, 0, second>>>(digits, 3);
    cudaMemcpyAsync(digits + 1, digits, sizeof *digits, cudaMemcpyDeviceToDevice, second);
}

__global__ void fibonacci(int n, long long *result) {
    if (n < 2) {
        *result = n;
        return;
    }
    long long *parts;
    cudaMalloc(&parts, 2 * sizeof *parts);
    fibonacci<<<1, 1>>>(n - 1, parts);
    fibonacci<<<1, 1>>>(n - 2, parts + 1);
    cudaDeviceSynchronize();
    *result = parts[0] + parts[1];
    cudaFree(parts);
}

// The odd threads' launches are refused.
__global__ void refuse(long long *errors) {
    append<<<1, threadIdx.x % 2 ? 2000 : 1>>>(errors + 4, 1);
    errors[threadIdx.x] = cudaPeekAtLastError();
    errors[threadIdx.x] += cudaGetLastError();
    errors[threadIdx.x] += cudaGetLastError();
}

__global__ void orphan() { append<<<1, 1>>>(nullptr, 1); }

int main() {
    long long *x;
    OK(cudaMallocManaged(&x, 5 * sizeof *x));
    auto after = [&](auto launch) {
        OK(cudaMemset(x, 0, 5 * sizeof *x));
        launch();
        OK(cudaDeviceSynchronize());
        return x[0];
    };
    SAME(3 * 64 * 2 * 5442, after([&] { pass<<<3, 64>>>(x); }));
    SAME(12345, after([&] { x[0] = 9, order<<<1, 1>>>(x); }));
    SAME(123, x[1]);
    SAME(144, after([&] { fibonacci<<<1, 1>>>(12, x); }));
    SAME(0, after([&] { refuse<<<1, 4>>>(x); }));
    SAME(2 * cudaErrorInvalidConfiguration, x[3]);
    SAME(11, x[4]);
    orphan<<<1, 1>>>();
    SAME(cudaErrorIllegalAddress, cudaDeviceSynchronize());
}
