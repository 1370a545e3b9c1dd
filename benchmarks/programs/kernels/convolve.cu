#include "harness.h"

// Square filter over a one-channel image. Coordinates are clamped at the borders.
__global__ void convolve(int width, int height, int radius, const float *weights, const float *in,
                         float *out)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    int side = 2 * radius + 1;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++) {
        int sy = min(max(y + dy, 0), height - 1);
        for (int dx = -radius; dx <= radius; dx++) {
            int sx = min(max(x + dx, 0), width - 1);
            sum += weights[(dy + radius) * side + dx + radius] * in[sy * width + sx];
        }
    }
    out[y * width + x] = sum;
}

int main() { serve({KERNEL(convolve)}); }
