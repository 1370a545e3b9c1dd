#include "harness.h"

#define TILE 16

// C (m x n) = A (m x k) * B (k x n), row-major. Tiles at the edges are padded with zeros.
__global__ void matmul_tiled(int m, int n, int k, const float *a, const float *b, float *c)
{
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];

    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int col = blockIdx.x * TILE + tx;
    int row = blockIdx.y * TILE + ty;

    float sum = 0.0f;
    for (int base = 0; base < k; base += TILE) {
        a_tile[ty][tx] = (row < m && base + tx < k) ? a[row * k + base + tx] : 0.0f;
        b_tile[ty][tx] = (base + ty < k && col < n) ? b[(base + ty) * n + col] : 0.0f;
        __syncthreads();

        for (int i = 0; i < TILE; i++)
            sum += a_tile[ty][i] * b_tile[i][tx];
        __syncthreads();
    }

    if (row < m && col < n)
        c[row * n + col] = sum;
}

int main() { serve({KERNEL(matmul_tiled)}); }
