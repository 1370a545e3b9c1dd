// Every kind of memory, copy and fill, and the variables of the device.

#include <cuda.h>
#include <string.h>
#include <vector>

#include "check.h"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 10;
__managed__ int shared_total = 7;

// Its result depends on whether the two overlap, if the compiler is wrongly told that they do not.
__global__ void store_twice(int *a, int *b, int at) {
    a[at] = 1;
    b[0] = 2;
    counter += table[3];
    shared_total = a[at];
}

// Such mistakes do no harm on a GPU.
__global__ void overrun(int *x) { x[int(threadIdx.x) * 8 - 4096] = -1; }

static int read(const int *pointer) {
    int value;
    OK(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static cudaMemoryType type_of(const void *pointer) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

static void kinds() {
    char *device, *pinned, *managed, *alias, own[64] = {};
    size_t before, after, total;
    OK(cudaMemGetInfo(&before, &total));
    OK(cudaMalloc(&device, 1000));
    OK(cudaMemGetInfo(&after, &total));
    SAME(1000, before - after);
    SAME(0, (size_t)device % 256);
    OK(cudaHostAlloc(&pinned, 64, cudaHostAllocMapped));
    OK(cudaMallocManaged(&managed, 64));
    SAME(cudaMemoryTypeDevice, type_of(device + 999));
    SAME(cudaMemoryTypeUnregistered, type_of(device + 1000));
    SAME(cudaMemoryTypeHost, type_of(pinned));
    SAME(cudaMemoryTypeManaged, type_of(managed));
    SAME(cudaMemoryTypeManaged, type_of(&shared_total));

    unsigned flags;
    OK(cudaHostGetFlags(&flags, pinned + 1));
    SAME(cudaHostAllocMapped, flags);
    SAME(cudaErrorInvalidValue, cudaHostGetDevicePointer(&alias, own, 0));
    OK(cudaHostRegister(own, 32, cudaHostRegisterMapped));
    SAME(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(own + 31, 8, 0));
    OK(cudaHostGetDevicePointer(&alias, own + 4, 0));
    OK(cudaMemset(alias, 9, 2));
    SAME(9, own[5]);
    OK(cudaHostUnregister(own));
    SAME(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(own));
    OK(cudaMemAdvise(managed, 64, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
    OK(cudaMemPrefetchAsync(managed, 64, 0));
    SAME(cudaErrorInvalidDevice, cudaMemPrefetchAsync(managed, 64, cudaMemLocation{cudaMemLocationTypeDevice, 1}, 0));

    SAME(cudaErrorInvalidValue, cudaMemcpy(device + 990, own, 11, cudaMemcpyHostToDevice));
    SAME(cudaErrorInvalidValue, cudaMemcpy(nullptr, device, 1, cudaMemcpyDeviceToHost));
    SAME(cudaErrorInvalidValue, cudaMemset(own, 0, 1));
    SAME(cudaErrorInvalidMemcpyDirection, cudaMemcpy(device, own, 1, cudaMemcpyKind(7)));
    OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SAME(cudaErrorInvalidValue, cudaFree(device + 1));
    SAME(cudaErrorInvalidValue, cudaFree(pinned));
    SAME(cudaErrorInvalidValue, cudaFreeHost(device));
    OK(cudaMemset(device, 1, 1000));
    OK(cudaFree(device));
    OK(cudaMalloc(&device, 1000));
    SAME(0, read((int *)device + 249));
    OK(cudaFree(device));
    SAME(cudaErrorInvalidValue, cudaFree(device));
    SAME(cudaErrorInvalidValue, cudaMemcpy(device, own, 1, cudaMemcpyHostToDevice));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));
    OK(cudaFree(nullptr));
    SAME(cudaErrorMemoryAllocation, cudaMalloc(&device, ~size_t(0)));
    CHECK(!device);
    OK(cudaMalloc(&device, 0));
}

// The boxes are large enough for several threads to share them.
static void boxes() {
    constexpr size_t W = 1001, H = 70, D = 50;
    std::vector<unsigned char> in(W * H * D), out(W * H * D);
    for (size_t i = 0; i < in.size(); i++) in[i] = i % 251;
    cudaPitchedPtr volume;
    cudaExtent whole = make_cudaExtent(W, H, D);
    OK(cudaMalloc3D(&volume, whole));
    OK(cudaMemset3D(volume, 255, whole));

    cudaMemcpy3DParms up = {}, down = {};
    up.srcPtr = make_cudaPitchedPtr(in.data(), W, W, H), up.srcPos = make_cudaPos(1, 2, 3);
    up.dstPtr = volume, up.dstPos = make_cudaPos(3, 1, 2);
    up.extent = make_cudaExtent(W - 4, H - 3, D - 4), up.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3DAsync(&up));
    OK(cudaMemset2D((char *)volume.ptr + 5, volume.pitch, 77, 2, 3));
    down.srcPtr = volume, down.dstPtr = make_cudaPitchedPtr(out.data(), W, W, H);
    down.extent = whole, down.kind = cudaMemcpyDefault;
    OK(cudaMemcpy3D(&down));
    for (size_t i = 0; i < out.size(); i++) {
        size_t x = i % W, y = i / W % H, z = i / W / H;
        bool is_copied = x - 3 < W - 4 && y - 1 < H - 3 && z - 2 < D - 4, is_set = x - 5 < 2 && y < 3 && z == 0;
        SAME(is_copied ? in[((z + 1) * H + y + 1) * W + x - 2] : is_set ? 77 : 255, out[i]);
    }

    cudaMemcpy3DPeerParms across = {nullptr, {5, 0, 0}, volume, 0, nullptr, {}, volume, 0, {1, 1, 1}};
    OK(cudaMemcpy3DPeer(&across));
    OK(cuMemcpyDtoH(out.data(), CUdeviceptr(volume.ptr), 1));
    SAME(77, out[0]);
    across.dstDevice = 1;
    SAME(cudaErrorInvalidDevice, cudaMemcpy3DPeerAsync(&across));
    SAME(CUDA_ERROR_INVALID_VALUE, cuMemFree(1));

    up.dstPos.z = 5;
    SAME(cudaErrorInvalidValue, cudaMemcpy3D(&up));
    SAME(cudaErrorInvalidPitchValue, cudaMemcpy2D(out.data(), 9, volume.ptr, volume.pitch, 10, 2, cudaMemcpyDeviceToHost));
    OK(cudaFree(volume.ptr));
}

static void variables_and_overlap() {
    int *pair, value = 100, *address;
    size_t size;
    OK(cudaGetSymbolSize(&size, table));
    SAME(16, size);
    OK(cudaMemcpyToSymbol(table, &value, 4, 12));
    SAME(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, &value, 4, 13));
    SAME(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(value, &value, 4));
    SAME(cudaErrorInvalidMemcpyDirection, cudaMemcpyToSymbol(table, &value, 4, 0, cudaMemcpyDeviceToHost));
    OK(cudaGetSymbolAddress((void **)&address, counter));
    OK(cudaMalloc(&pair, 8));

    overrun<<<1, 1024>>>(pair);
    SAME(7, shared_total);
    for (int at : {0, -1}) {
        store_twice<<<1, 1>>>(pair + 1, pair, at);
        OK(cudaDeviceSynchronize());
        SAME(at == 0 ? 1 : 2, shared_total);
    }
    // A pointer past the end belongs to its allocation too.
    store_twice<<<1, 1>>>(pair + 2, pair, -2);
    SAME(2, read(&shared_total));
    SAME(310, read(address));

    OK(cudaDeviceReset());
    SAME(cudaErrorInvalidValue, cudaFree(pair));
    OK(cudaMemcpyFromSymbol(&value, counter, 4));
    SAME(10, value);
}

static uint64_t attribute_of(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
    uint64_t value;
    OK(cudaMemPoolGetAttribute(pool, attribute, &value));
    return value;
}

static void pools() {
    cudaMemPool_t own, current;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
    properties.maxSize = 1000;
    OK(cudaMemPoolCreate(&own, &properties));
    OK(cudaDeviceSetMemPool(0, own));
    int *first, *second;
    OK(cudaMallocAsync(&first, 600, 0));
    SAME(cudaErrorMemoryAllocation, cudaMallocAsync(&second, 600, 0));
    OK(cudaMemsetAsync(first, 1, 600));
    SAME(0x01010101, read(first + 149));
    OK(cudaFreeAsync(first, 0));
    OK(cudaMallocAsync(&second, 400, own, 0));
    SAME(400, attribute_of(own, cudaMemPoolAttrUsedMemCurrent));
    SAME(600, attribute_of(own, cudaMemPoolAttrUsedMemHigh));
    uint64_t threshold = ~0ull;
    OK(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &threshold));
    SAME(threshold, attribute_of(own, cudaMemPoolAttrReleaseThreshold));
    OK(cudaMemPoolDestroy(own));
    OK(cudaFree(second));
    OK(cudaDeviceGetMemPool(&current, 0));
    OK(cudaDeviceGetDefaultMemPool(&own, 0));
    CHECK(current == own);
    SAME(cudaErrorInvalidValue, cudaMemPoolDestroy(own));
}

int main() {
    kinds();
    boxes();
    variables_and_overlap();
    pools();
}
