#include "harness.h"

__global__ void mandelbrot(int width, int limit, float left, float top, float pitch, int *counts)
{
    int px = blockIdx.x * blockDim.x + threadIdx.x;
    int py = blockIdx.y * blockDim.y + threadIdx.y;
    float cx = left + px * pitch;
    float cy = top + py * pitch;

    float x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < limit && x * x + y * y <= 4.0f) {
        float next_x = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next_x;
        count++;
    }
    counts[py * width + px] = count;
}

int main() { serve({KERNEL(mandelbrot)}); }
