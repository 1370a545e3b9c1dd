#include "check.h"

__global__ void add(const int *a, const int *b, int *sums, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sums[i] = a[i] + b[i];
}

int main() {
    const int n = 1000;
    int host[2 * n], *device;
    for (int i = 0; i < 2 * n; i++) host[i] = i;
    OK(cudaMalloc(&device, 3 * n * sizeof(int)));
    OK(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
    add<<<8, 128>>>(device, device + n, device + 2 * n, n);
    OK(cudaMemcpy(host, device + 2 * n, n * sizeof(int), cudaMemcpyDeviceToHost));
    for (int i = 0; i < n; i++) SAME(n + 2 * i, host[i]);
    printf("%d\n", host[n - 1]);
}
