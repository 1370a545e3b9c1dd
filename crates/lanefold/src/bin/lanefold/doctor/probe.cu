#include <cstdio>

__global__ void count(unsigned *numbers) { numbers[threadIdx.x] = threadIdx.x; }

int main() {
    unsigned *numbers;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    cudaMallocManaged(&numbers, 64 * sizeof *numbers);
    count<<<1, 64>>>(numbers);
    cudaDeviceSynchronize();
    if (cudaError_t error = cudaGetLastError()) return printf("error: %s\n", cudaGetErrorString(error)), 1;
    if (numbers[63] != 63) return puts("error: a kernel gave a wrong result"), 1;
    printf("sm_%d%d\n", device.major, device.minor);
}
