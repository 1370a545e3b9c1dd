// Texture and surface references. A launch sees them as they are when it is made.

#include "check.h"

texture<int, 1, cudaReadModeElementType> table;
static texture<unsigned char, cudaTextureType2D, cudaReadModeNormalizedFloat> image;
texture<float> unused, never_bound;
surface<void, cudaSurfaceType2D> canvas;

__device__ int by_value(texture<int> any, int at) { return tex1Dfetch(any, at); }

__global__ void paint() { surf2Dwrite((unsigned char)(255 * threadIdx.x), canvas, threadIdx.x, 0); }
__global__ void look(int *out) { *out = by_value(table, 1) + 100 * tex2D(image, 1.25f, 0) + tex1Dfetch(never_bound, 0); }

int main() {
    int host[] = {1000, 2000, 3000}, *numbers, *out;
    OK(cudaMalloc(&numbers, sizeof host));
    OK(cudaMallocManaged(&out, sizeof host));
    OK(cudaMemcpy(numbers, host, sizeof host, cudaMemcpyHostToDevice));
    cudaArray *array;
    OK(cudaMallocArray(&array, &image.channelDesc, 2, 1, cudaArraySurfaceLoadStore));
    OK(cudaBindSurfaceToArray(canvas, array));
    paint<<<1, 2>>>();

    OK(cudaBindTexture(0, unused, numbers));
    OK(cudaBindTexture(0, table, numbers, sizeof host));
    OK(cudaBindTextureToArray(image, array));
    look<<<1, 1>>>(out);
    image.filterMode = cudaFilterModeLinear;
    look<<<1, 1>>>(out + 1);
    size_t offset = 1;
    OK(cudaBindTexture(&offset, table, numbers + 1));
    look<<<1, 1>>>(out + 2);
    OK(cudaUnbindTexture(table));
    OK(cudaDeviceSynchronize());
    SAME(2100, out[0]);
    SAME(2075, out[1]);
    SAME(3075, out[2] + offset);
    SAME(cudaErrorInvalidTexture, cudaUnbindTexture((textureReference *)host));
}
