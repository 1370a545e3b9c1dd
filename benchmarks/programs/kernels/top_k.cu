#include "harness.h"

#define K 8

// The K largest scores of each column, in descending order, kept by insertion.
__global__ void top_k(int columns, int rows, const float *scores, float *out)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns)
        return;

    float best[K];
    for (int i = 0; i < K; i++)
        best[i] = -INFINITY;

    for (int row = 0; row < rows; row++) {
        float score = scores[row * columns + column];
        if (score > best[K - 1]) {
            int slot = K - 1;
            while (slot > 0 && best[slot - 1] < score) {
                best[slot] = best[slot - 1];
                slot--;
            }
            best[slot] = score;
        }
    }

    for (int i = 0; i < K; i++)
        out[i * columns + column] = best[i];
}

int main() { serve({KERNEL(top_k)}); }
