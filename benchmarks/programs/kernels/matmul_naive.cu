#include "harness.h"

// C (m x n) = A (m x k) * B (k x n), row-major.
__global__ void matmul_naive(int m, int n, int k, const float *a, const float *b, float *c)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n)
        return;

    float sum = 0.0f;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

int main() { serve({KERNEL(matmul_naive)}); }
