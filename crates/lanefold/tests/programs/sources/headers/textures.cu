// Texture and surface objects, against the formulas of CUDA's programming guide.

#include <cuda_fp16.h>

#include <vector>

#include "check.h"

constexpr int W = 8, H = 4, D = 6, N = 192;
float volume[D][H][W], *results;

// Quarters of a texel, within the texture and well beyond it. A weight of eight bits holds them.
__host__ __device__ float place(int i, int axis) { return i * (5 + 2 * axis) % 103 * 0.25f - 9; }

template <class F> __global__ void each(float *out, F f) { out[threadIdx.x] = f(threadIdx.x); }

template <class F, class G> void compare(int line, F on_device, G on_host) {
    each<<<1, N>>>(results, on_device);
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < N; i++)
        if (!(fabs(results[i] - on_host(i)) < 1e-3)) printf("line %d: %g at %d, not %g\n", line, results[i], i, double(on_host(i))), exit(1);
}

#define COMPARE(on_device, ...) compare(__LINE__, [=] __device__(int i) { return on_device; }, [&](int i) { return __VA_ARGS__; })

template <class T> cudaArray_t array_of(const void *texels, cudaExtent extent, unsigned flags = 0, cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
    cudaMemcpy3DParms copy = {};
    OK(cudaMalloc3DArray(&copy.dstArray, &format, extent, flags));
    copy.extent = {extent.width, max(extent.height, 1), max(extent.depth, 1)};
    copy.srcPtr = make_cudaPitchedPtr(const_cast<void *>(texels), extent.width * sizeof(T), extent.width, copy.extent.height);
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    return copy.dstArray;
}

cudaResourceDesc resource_of(cudaArray_t array) { return {cudaResourceTypeArray, {{array}}}; }

cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc how = {}) {
    cudaTextureObject_t made;
    OK(cudaCreateTextureObject(&made, &resource, &how, nullptr));
    return made;
}

// The texel that an index stands for, or -1 for the border.
int addressed(int at, int size, cudaTextureAddressMode mode) {
    int turn = (at + 8 * size) % (2 * size);
    if (mode == cudaAddressModeWrap) return turn % size;
    if (mode == cudaAddressModeMirror) return turn < size ? turn : 2 * size - 1 - turn;
    return at >= 0 && at < size ? at : mode == cudaAddressModeBorder ? -1 : at < 0 ? 0 : size - 1;
}

float sampled(const cudaTextureDesc &how, int axes, float3 point, int layer = 0) {
    float sum = 0, coordinates[] = {point.x, point.y, point.z};
    for (int corner = 0; corner < 1 << axes; corner++) {
        int at[] = {0, 0, layer}, sizes[] = {W, H, 4};
        float weight = 1;
        for (int axis = 0; axis < axes; axis++) {
            float x = coordinates[axis] - (how.filterMode ? 0.5f : 0), share = how.filterMode ? x - floorf(x) : 0;
            at[axis] = addressed(floorf(x) + (corner >> axis & 1), sizes[axis], how.addressMode[axis]);
            weight *= corner >> axis & 1 ? share : 1 - share;
        }
        sum += weight * (min(min(at[0], at[1]), at[2]) < 0 ? how.borderColor[0] : volume[at[2]][at[1]][at[0]]);
    }
    return sum;
}

void modes() {
    cudaArray_t solid = array_of<float>(volume, {W, H, 4}), layers = array_of<float>(volume, {W, H, D}, cudaArrayLayered);
    for (int number = 0; number < 8; number++) {
        auto mode = [=](int axis) { return cudaTextureAddressMode((number + axis) % 4); };
        cudaTextureDesc how = {{mode(0), mode(1), mode(2)}, cudaTextureFilterMode(number / 4), {}, 0, {77}, true};
        cudaTextureObject_t whole = texture_of(resource_of(solid), how), layered = texture_of(resource_of(layers), how);
        // An eighth keeps the nearest texel clear of the edges, at which a mirror may choose either side.
        auto point = [] __host__ __device__(int i) { return make_float3(place(i, 0) + 0.125f, place(i, 1) + 0.125f, place(i, 2) + 0.125f); };
        COMPARE(tex3D<float>(whole, point(i).x / W, point(i).y / H, point(i).z / 4), sampled(how, 3, point(i)));
        COMPARE(tex2DLayered<float>(layered, point(i).x / W, point(i).y / H, i % 7), sampled(how, 2, point(i), min(i % 7, D - 1)));
        OK(cudaDestroyTextureObject(whole));
        OK(cudaDestroyTextureObject(layered));
    }
    OK(cudaFreeArray(solid));
    SAME(cudaErrorInvalidResourceHandle, cudaFreeArray(solid));
}

void formats() {
    char4 bytes[] = {{-128, 1, 2, 127}, {0, 1, 2, -127}};
    cudaResourceDesc pair = resource_of(array_of<char4>(bytes, {2}));
    cudaTextureDesc blended = {{}, cudaFilterModeLinear};
    cudaTextureObject_t refused, whole = texture_of(pair);
    SAME(cudaErrorInvalidFilterSetting, cudaCreateTextureObject(&refused, &pair, &blended, nullptr));
    blended.readMode = cudaReadModeNormalizedFloat;
    cudaTextureObject_t unit = texture_of(pair, blended);
    half halves[] = {1.5f, -3.f};
    cudaTextureObject_t narrow = texture_of(resource_of(array_of<half>(halves, {2}, 0, cudaCreateChannelDescHalf())), blended);
    // Without normalised coordinates, wrapping is clamping.
    COMPARE(tex1D<char4>(whole, i).w + 1000 * tex1D<int4>(whole, i).x, i == 0 ? 127 - 128000 : -127);
    COMPARE(tex1D<float4>(unit, 0.75f).x + 10 * tex1D<float4>(unit, 0.75f).w + 100 * tex1D<float>(narrow, 1), -0.75 + 5 - 75);

    cudaArray_t array;
    cudaChannelFormatDesc three = cudaCreateChannelDesc<float3>();
    SAME(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&array, &three, 4));
}

void plain_memory() {
    float *rows;
    size_t pitch;
    OK(cudaMallocPitch(&rows, &pitch, sizeof volume[0][0], H));
    OK(cudaMemcpy2D(rows, pitch, volume, sizeof volume[0][0], sizeof volume[0][0], H, cudaMemcpyHostToDevice));
    cudaResourceDesc memory = {cudaResourceTypeLinear};
    memory.res.linear = {rows, cudaCreateChannelDesc<float2>(), sizeof volume[0][0]};
    cudaTextureObject_t line = texture_of(memory);
    COMPARE(tex1Dfetch<float2>(line, i - 2).y, i >= 2 && i < 2 + W / 2 ? volume[0][0][2 * i - 3] : 0);

    memory.resType = cudaResourceTypePitch2D;
    memory.res.pitch2D = {rows, cudaCreateChannelDesc<float>(), W, H, pitch};
    cudaTextureDesc how = {{cudaAddressModeClamp, cudaAddressModeBorder}, cudaFilterModeLinear};
    cudaTextureObject_t pitched = texture_of(memory, how);
    COMPARE(tex2D<float>(pitched, place(i, 0), place(i, 1)), sampled(how, 2, {place(i, 0), place(i, 1)}));
    COMPARE(tex2Dgather<float4>(pitched, i % 7 + 1, 2).x + 200 * tex2Dgather<float4>(pitched, i % 7 + 1, 2).z,
            volume[0][2][i % 7] + 200 * volume[0][1][i % 7 + 1]);
    memory.res.pitch2D.height++;
    SAME(cudaErrorInvalidValue, cudaCreateTextureObject(&pitched, &memory, &how, nullptr));
}

void cubes_and_mipmaps() {
    float faces[6][2][2];
    for (int i = 0; i < 24; i++) faces[i / 4][i / 2 % 2][i % 2] = i;
    cudaTextureObject_t cube = texture_of(resource_of(array_of<float>(faces, {2, 2, 6}, cudaArrayCubemap)));
    // Each points at the second texel of the first row of its face.
    struct { float3 to[6]; } ways = {{{2, 1, -1}, {-2, 1, 1}, {1, 2, -1}, {1, -2, 1}, {1, 1, 2}, {-1, 1, -2}}};
    COMPARE(texCubemap<float>(cube, ways.to[i % 6].x, ways.to[i % 6].y, ways.to[i % 6].z), i % 6 * 4 + 1);

    cudaResourceDesc mipmap = {cudaResourceTypeMipmappedArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    OK(cudaMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &format, {4, 2}, 9));
    cudaArray_t level;
    for (int at = 0; at < 3; at++) {
        cudaExtent extent;
        OK(cudaGetMipmappedArrayLevel(&level, mipmap.res.mipmap.mipmap, at));
        OK(cudaArrayGetInfo(nullptr, &extent, nullptr, level));
        std::vector<float> texels(extent.width * extent.height, 10 * at);
        OK(cudaMemcpyToArray(level, 0, 0, texels.data(), texels.size() * sizeof(float), cudaMemcpyHostToDevice));
    }
    SAME(cudaErrorInvalidValue, cudaGetMipmappedArrayLevel(&level, mipmap.res.mipmap.mipmap, 3));
    cudaTextureDesc how = {};
    how.normalizedCoords = true, how.mipmapFilterMode = cudaFilterModeLinear, how.maxMipmapLevelClamp = 9;
    cudaTextureObject_t levels = texture_of(mipmap, how);
    COMPARE(tex2DLod<float>(levels, 0.7f, 0.7f, i * 0.25f - 1), min(max(i * 2.5f - 10, 0), 20));
    OK(cudaFreeMipmappedArray(mipmap.res.mipmap.mipmap));
}

__global__ void transform(cudaSurfaceObject_t image, cudaSurfaceBoundaryMode boundary) {
    int x = 4 * threadIdx.x, y = threadIdx.y;
    float sum = surf2Dread<float>(image, x, y, cudaBoundaryModeZero) + surf2Dread<float>(image, 4 * W, H, cudaBoundaryModeClamp);
    __syncthreads();
    surf2Dwrite(sum, image, x, y, boundary);
}

void surfaces() {
    cudaArray_t array = array_of<float>(volume, {W, H}, cudaArraySurfaceLoadStore);
    cudaResourceDesc resource = resource_of(array);
    cudaSurfaceObject_t image;
    OK(cudaCreateSurfaceObject(&image, &resource));
    transform<<<1, dim3(W + 3, H + 1)>>>(image, cudaBoundaryModeZero);
    float part[2][3];
    OK(cudaMemcpy2DFromArray(part, sizeof part[0], array, 4, 2, sizeof part[0], 2, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 6; i++) SAME(volume[0][2 + i / 3][1 + i % 3] + volume[0][H - 1][W - 1], part[i / 3][i % 3]);
    SAME(cudaErrorInvalidValue, cudaMemcpy2DFromArray(part, sizeof part[0], array, 4, 3, sizeof part[0], 2, cudaMemcpyDeviceToHost));
    transform<<<1, dim3(W + 3, H + 1)>>>(image, cudaBoundaryModeTrap);
    CHECK(cudaDeviceSynchronize() != cudaSuccess);
}

int main() {
    OK(cudaMallocManaged(&results, N * sizeof *results));
    for (int i = 0; i < D * H * W; i++) volume[i / W / H][i / W % H][i % W] = i * 37 % 101;
    modes();
    formats();
    plain_memory();
    cubes_and_mipmaps();
    surfaces();
}
