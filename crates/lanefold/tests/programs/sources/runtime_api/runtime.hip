// What HIP's API has of its own.

#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
#include <roctracer/roctx.h>

#include "check.h"

// Ported programs often keep CUDA's names this way.
typedef hipError_t cudaError_t;
#define cudaMalloc hipMalloc

__global__ void tell_warp_size(unsigned *at) { at[blockIdx.y] = warpSize; }

int main() {
    hipDeviceProp_t device;
    hipDevice_t ordinal;
    char name[5];
    OK(hipInit(0));
    OK(hipDeviceGet(&ordinal, 0));
    OK(hipDeviceGetName(name, sizeof name, ordinal));
    OK(hipGetDeviceProperties(&device, ordinal));
    OK(hipGetLastError());
    CHECK(!strcmp(name, "lane") && device.arch.hasDoubles && device.sharedMemPerBlock == 65536);
    CHECK(!strcmp(hipGetErrorName(hipErrorInvalidHandle), "hipErrorInvalidHandle"));

    // Several threads fill this many, and the grid is higher than CUDA allows.
    constexpr size_t COUNT = 1000001, HEIGHT = 70000;
    unsigned *on_device, *on_host;
    OK(cudaMalloc(&on_device, 4 * COUNT));
    OK(hipHostMalloc(&on_host, 4 * COUNT, hipHostMallocNonCoherent));
    OK(hipMemsetD32(on_device, 0x01020304, COUNT));
    OK(hipMemsetD16Async(on_device + HEIGHT, 0x0506, 1));

    hipStream_t stream;
    hipGraph_t graph;
    hipGraphExec_t executable;
    hipGraphExecUpdateResult result;
    OK(hipStreamCreate(&stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    hipLaunchKernelGGL(tell_warp_size, dim3(1, HEIGHT), 1, 0, stream, on_device);
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(hipGraphExecUpdate(executable, graph, nullptr, &result));
    OK(hipGraphLaunch(executable, stream));
    OK(hipMemcpyWithStream(on_host, on_device, 4 * COUNT, hipMemcpyDeviceToHost, stream));
    for (size_t i = 0; i < COUNT; i++) SAME(i < HEIGHT ? device.warpSize : i == HEIGHT ? 0x01020506 : 0x01020304, on_host[i]);

    hipEvent_t end;
    OK(hipEventCreate(&end));
    hipExtLaunchKernelGGL(tell_warp_size, 1, 1, 0, stream, nullptr, end, 0, on_host + HEIGHT);
    OK(hipEventSynchronize(end));
    SAME(64, on_host[HEIGHT]);

    hipblasHandle_t blas;
    float sum, terms[] = {1, 0, -2};
    roctxMark("the sum");
    OK(hipblasCreate(&blas));
    OK(hipblasSetVector(2, sizeof(float), terms, 2, on_device, 1));
    OK(hipblasSasum(blas, 2, (float *)on_device, 1, &sum));
    SAME(3, sum);
    CHECK(!strcmp(hipblasStatusToString(hipblasDestroy(blas)), "HIPBLAS_STATUS_SUCCESS"));

    hipPointerAttribute_t attributes;
    OK(hipPointerGetAttributes(&attributes, on_host + 1));
    CHECK(attributes.type == hipMemoryTypeHost && attributes.allocationFlags == hipHostMallocNonCoherent);
    OK(hipHostFree(on_host));
    OK(hipFree(on_device));
}
