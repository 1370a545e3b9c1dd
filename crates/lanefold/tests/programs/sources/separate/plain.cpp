#include <cuda_runtime.h>

__global__ void pad(int *length);

int launch_pad(int *length) {
    void *arguments[] = {&length};
    return cudaLaunchKernel(reinterpret_cast<void *>(pad), dim3(1), dim3(1), arguments, 0, nullptr);
}
