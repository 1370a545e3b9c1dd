// What HIP has and CUDA's run-time API lacks. Much of it is after CUDA's driver API.

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef hipLimit hipLimit_t;
typedef hipFuncCache hipFuncCache_t;

#define hipHostMallocDefault 0
#define hipHostMallocPortable 1
#define hipHostMallocMapped 2
#define hipHostMallocWriteCombined 4
#define hipHostMallocNumaUser 0x20000000
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000

enum { hipDeviceMallocDefault, hipDeviceMallocFinegrained };

hipError_t hipInit(unsigned flags);
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal);
hipError_t hipDeviceGetName(char *name, int room, hipDevice_t device);
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);
hipError_t hipDeviceComputeCapability(int *major_version, int *minor_version, hipDevice_t device);

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags DEFAULT(hipHostMallocDefault));
hipError_t hipMemAllocHost(void **pointer, size_t size);
hipError_t hipHostFree(void *pointer);
hipError_t hipExtMallocWithFlags(void **pointer, size_t size, unsigned flags);
hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t pointer);

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind, hipStream_t stream)
    PER_THREAD(MemcpyWithStream);
hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size) PER_THREAD(MemcpyHtoD);
hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size) PER_THREAD(MemcpyDtoH);
hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size) PER_THREAD(MemcpyDtoD);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size, hipStream_t stream)
    PER_THREAD(MemcpyHtoDAsync);
hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size, hipStream_t stream) PER_THREAD(MemcpyDtoHAsync);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size, hipStream_t stream)
    PER_THREAD(MemcpyDtoDAsync);

hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count) PER_THREAD(MemsetD8);
hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count) PER_THREAD(MemsetD16);
hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count) PER_THREAD(MemsetD32);
hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count, hipStream_t stream DEFAULT(0))
    PER_THREAD(MemsetD8Async);
hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count, hipStream_t stream DEFAULT(0))
    PER_THREAD(MemsetD16Async);
hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream DEFAULT(0))
    PER_THREAD(MemsetD32Async);

// These are only for the host code of sources whose kernels are built alone. A whole program that calls one is refused.
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;

#define __LANEFOLD_NO_MODULES __attribute__((error("lanefold does not support HIP's modules")))
__LANEFOLD_NO_MODULES hipError_t hipModuleLoad(hipModule_t *loaded, const char *path);
__LANEFOLD_NO_MODULES hipError_t hipModuleLoadData(hipModule_t *loaded, const void *image);
__LANEFOLD_NO_MODULES hipError_t hipModuleUnload(hipModule_t loaded);
__LANEFOLD_NO_MODULES hipError_t hipModuleGetFunction(hipFunction_t *kernel, hipModule_t loaded, const char *name);
__LANEFOLD_NO_MODULES hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned grid_x, unsigned grid_y,
    unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, hipStream_t stream,
    void **arguments, void **extra);
