// The source of the objects beside it, which are never built again. Each is what a user keeps: device code in
// format 1, and host code that calls the run-time library. In an empty folder:
//
//     lanefold nvcc -O2 -c stored.cu -o format-1-cuda.o
//     lanefold hipcc -O2 -fgpu-rdc -c -x hip stored.cu -o format-1-hip.o

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif
#include <stdio.h>

struct Scale { float factor; int offset; };

__constant__ int weights[4];
__device__ int launches = 40;
__managed__ int total;

template <int N> __global__ void weigh(const float *values, Scale scale, API(TextureObject_t) table) {
    __shared__ int fixed[N];
    extern __shared__ int dynamic[];
    int i = threadIdx.x;
    fixed[i] = int(sqrtf(values[blockIdx.x * N + i]) * scale.factor) + scale.offset;
    dynamic[i] = weights[i % 4] + tex1Dfetch<int>(table, i % 4);
    __syncthreads();
    int sum = fixed[N - 1 - i] * dynamic[i];
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0ull >> (64 - warpSize), sum, step, 32);
    if (i % 32 == 0) atomicAdd(&total, sum);
    if (i == 0 && blockIdx.x == 0) printf("launch %d\n", ++launches);
}

int main() {
    float squares[128], *values;
    for (int i = 0; i < 128; i++) squares[i] = i * i;
    int ramp[4] = {1, 2, 3, 4}, *texels;
    API(Malloc)(&values, sizeof squares);
    API(Malloc)(&texels, sizeof ramp);
    API(Memcpy)(values, squares, sizeof squares, API(MemcpyHostToDevice));
    API(Memcpy)(texels, ramp, sizeof ramp, API(MemcpyHostToDevice));
    API(MemcpyToSymbol)(weights, ramp, sizeof ramp);

    API(ResourceDesc) resource = {};
    resource.resType = API(ResourceTypeLinear);
    resource.res.linear = {texels, API(CreateChannelDesc)<int>(), sizeof ramp};
    API(TextureDesc) modes = {};
    API(TextureObject_t) table;
    API(CreateTextureObject)(&table, &resource, &modes, nullptr);

    API(Stream_t) stream;
    API(StreamCreate)(&stream);
    weigh<64><<<2, 64, 64 * sizeof(int), stream>>>(values, {2, 1}, table);
    int status = API(StreamSynchronize)(stream);

    int expected = 0;
    for (int i = 0; i < 128; i++) expected += (2 * (i ^ 63) + 1) * 2 * ramp[i % 4];
    printf("%d of %d\n", total, expected);
    return status;
}
