// What programs of CUDA's run-time API commonly take from its driver API: the device, memory and errors.
//
// Each call is made through the run-time API, whose codes, attributes and streams are the same. There are no modules, and
// no context but the primary one.

#pragma once

#include "cuda_host.h"
#include "host/driver_errors.h"

#define CUDAAPI
#define CUDA_CB

typedef enum CUdevice_attribute_enum {
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = cudaDevAttrMaxThreadsPerBlock,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = cudaDevAttrMaxBlockDimX,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = cudaDevAttrMaxBlockDimY,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = cudaDevAttrMaxBlockDimZ,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = cudaDevAttrMaxGridDimX,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = cudaDevAttrMaxGridDimY,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = cudaDevAttrMaxGridDimZ,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = cudaDevAttrMaxSharedMemoryPerBlock,
    CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = cudaDevAttrTotalConstantMemory,
    CU_DEVICE_ATTRIBUTE_WARP_SIZE = cudaDevAttrWarpSize,
    CU_DEVICE_ATTRIBUTE_MAX_PITCH = cudaDevAttrMaxPitch,
    CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = cudaDevAttrMaxRegistersPerBlock,
    CU_DEVICE_ATTRIBUTE_CLOCK_RATE = cudaDevAttrClockRate,
    CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = cudaDevAttrTextureAlignment,
    CU_DEVICE_ATTRIBUTE_GPU_OVERLAP = cudaDevAttrGpuOverlap,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = cudaDevAttrMultiProcessorCount,
    CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = cudaDevAttrKernelExecTimeout,
    CU_DEVICE_ATTRIBUTE_INTEGRATED = cudaDevAttrIntegrated,
    CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = cudaDevAttrCanMapHostMemory,
    CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = cudaDevAttrComputeMode,
    CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS = cudaDevAttrConcurrentKernels,
    CU_DEVICE_ATTRIBUTE_ECC_ENABLED = cudaDevAttrEccEnabled,
    CU_DEVICE_ATTRIBUTE_PCI_BUS_ID = cudaDevAttrPciBusId,
    CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID = cudaDevAttrPciDeviceId,
    CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = cudaDevAttrMemoryClockRate,
    CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = cudaDevAttrGlobalMemoryBusWidth,
    CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = cudaDevAttrL2CacheSize,
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = cudaDevAttrMaxThreadsPerMultiProcessor,
    CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT = cudaDevAttrAsyncEngineCount,
    CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = cudaDevAttrUnifiedAddressing,
    CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID = cudaDevAttrPciDomainId,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = cudaDevAttrComputeCapabilityMajor,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = cudaDevAttrComputeCapabilityMinor,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = cudaDevAttrMaxSharedMemoryPerMultiprocessor,
    CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = cudaDevAttrMaxRegistersPerMultiprocessor,
    CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = cudaDevAttrManagedMemory,
    CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = cudaDevAttrConcurrentManagedAccess,
    CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = cudaDevAttrCooperativeLaunch,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = cudaDevAttrMaxSharedMemoryPerBlockOptin,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = cudaDevAttrMaxBlocksPerMultiprocessor,
    CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = cudaDevAttrMemoryPoolsSupported,
} CUdevice_attribute;

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;

#define __LANEFOLD_DRIVER_CALL(name, parameters, ...) static __inline__ CUresult name parameters { return (CUresult)(__VA_ARGS__); }

__LANEFOLD_DRIVER_CALL(cuInit, (unsigned flags), flags ? cudaErrorInvalidValue : cudaSuccess)
__LANEFOLD_DRIVER_CALL(cuDriverGetVersion, (int *version), cudaDriverGetVersion(version))
__LANEFOLD_DRIVER_CALL(cuDeviceGetCount, (int *count), cudaGetDeviceCount(count))
__LANEFOLD_DRIVER_CALL(cuDeviceGet, (CUdevice *device, int ordinal), ordinal ? cudaErrorInvalidDevice : cudaGetDevice(device))
__LANEFOLD_DRIVER_CALL(cuDeviceGetName, (char *name, int room, CUdevice device), __lanefold_device_name(name, room, device))
__LANEFOLD_DRIVER_CALL(cuDeviceTotalMem, (size_t *bytes, CUdevice device), __lanefold_device_memory(bytes, device))
__LANEFOLD_DRIVER_CALL(cuDeviceGetAttribute, (int *value, CUdevice_attribute attribute, CUdevice device),
    cudaDeviceGetAttribute(value, (cudaDeviceAttr)attribute, device))
__LANEFOLD_DRIVER_CALL(cuCtxGetDevice, (CUdevice *device), cudaGetDevice(device))
__LANEFOLD_DRIVER_CALL(cuCtxSynchronize, (void), cudaDeviceSynchronize())
__LANEFOLD_DRIVER_CALL(cuStreamSynchronize, (CUstream stream), cudaStreamSynchronize(stream))
__LANEFOLD_DRIVER_CALL(cuProfilerStart, (void), cudaProfilerStart())
__LANEFOLD_DRIVER_CALL(cuProfilerStop, (void), cudaProfilerStop())

__LANEFOLD_DRIVER_CALL(cuMemGetInfo, (size_t *available, size_t *total), cudaMemGetInfo(available, total))
__LANEFOLD_DRIVER_CALL(cuMemAlloc, (CUdeviceptr *pointer, size_t size), cudaMalloc((void **)pointer, size))
__LANEFOLD_DRIVER_CALL(cuMemFree, (CUdeviceptr pointer), cudaFree((void *)pointer))
__LANEFOLD_DRIVER_CALL(cuMemAllocHost, (void **pointer, size_t size), cudaMallocHost(pointer, size))
__LANEFOLD_DRIVER_CALL(cuMemFreeHost, (void *pointer), cudaFreeHost(pointer))
__LANEFOLD_DRIVER_CALL(cuMemsetD8, (CUdeviceptr dst, unsigned char value, size_t size), cudaMemset((void *)dst, value, size))
__LANEFOLD_DRIVER_CALL(cuMemcpyHtoD, (CUdeviceptr dst, const void *src, size_t size),
    cudaMemcpy((void *)dst, src, size, cudaMemcpyHostToDevice))
__LANEFOLD_DRIVER_CALL(cuMemcpyDtoH, (void *dst, CUdeviceptr src, size_t size),
    cudaMemcpy(dst, (void *)src, size, cudaMemcpyDeviceToHost))
__LANEFOLD_DRIVER_CALL(cuMemcpyDtoD, (CUdeviceptr dst, CUdeviceptr src, size_t size),
    cudaMemcpy((void *)dst, (void *)src, size, cudaMemcpyDeviceToDevice))

#undef __LANEFOLD_DRIVER_CALL

static __inline__ CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = cudaGetErrorName((cudaError_t)error);
    return CUDA_SUCCESS;
}

static __inline__ CUresult cuGetErrorString(CUresult error, const char **meaning) {
    *meaning = cudaGetErrorString((cudaError_t)error);
    return CUDA_SUCCESS;
}
