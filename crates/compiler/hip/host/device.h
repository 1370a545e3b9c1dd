// Choosing the device, its settings and limits, and waiting for it.

enum {
    API(DeviceScheduleAuto) = 0,
    API(DeviceScheduleSpin) = 1,
    API(DeviceScheduleYield) = 2,
    API(DeviceScheduleBlockingSync) = 4,
    API(DeviceBlockingSync) = 4,
    API(DeviceScheduleMask) = 7,
    API(DeviceMapHost) = 8,
    API(DeviceLmemResizeToMax) = 16,
};

enum { API(InitDeviceFlagsAreValid) = 1 };
enum { API(CpuDeviceId) = -1, API(InvalidDeviceId) = -2 };

typedef enum API(ComputeMode) {
    API(ComputeModeDefault),
    API(ComputeModeExclusive),
    API(ComputeModeProhibited),
    API(ComputeModeExclusiveProcess),
} API(ComputeMode);

typedef enum API(Limit) {
    API(LimitStackSize),
    API(LimitPrintfFifoSize),
    API(LimitMallocHeapSize),
    API(LimitDevRuntimeSyncDepth),
    API(LimitDevRuntimePendingLaunchCount),
    API(LimitMaxL2FetchGranularity),
    API(LimitPersistingL2CacheSize),
} API(Limit);

typedef enum API(FuncCache) {
    API(FuncCachePreferNone),
    API(FuncCachePreferShared),
    API(FuncCachePreferL1),
    API(FuncCachePreferEqual),
} API(FuncCache);

typedef enum API(SharedMemConfig) {
    API(SharedMemBankSizeDefault),
    API(SharedMemBankSizeFourByte),
    API(SharedMemBankSizeEightByte),
} API(SharedMemConfig);

typedef enum API(DeviceP2PAttr) {
    API(DevP2PAttrPerformanceRank) = 1,
    API(DevP2PAttrAccessSupported),
    API(DevP2PAttrNativeAtomicSupported),
} API(DeviceP2PAttr);

API(Error_t) API(DriverGetVersion)(int *version);
API(Error_t) API(RuntimeGetVersion)(int *version);

API(Error_t) API(GetDeviceCount)(int *count);
API(Error_t) API(GetDevice)(int *device);
API(Error_t) API(SetDevice)(int device);
API(Error_t) API(GetDeviceFlags)(unsigned *flags);
API(Error_t) API(SetDeviceFlags)(unsigned flags);
API(Error_t) API(DeviceGetPCIBusId)(char *id, int room, int device);
API(Error_t) API(DeviceGetByPCIBusId)(int *device, const char *id);

API(Error_t) API(DeviceSynchronize)(void);
API(Error_t) API(DeviceReset)(void);

API(Error_t) API(DeviceGetLimit)(size_t *value, API(Limit) limit);
API(Error_t) API(DeviceSetLimit)(API(Limit) limit, size_t value);
API(Error_t) API(DeviceGetCacheConfig)(API(FuncCache) *config);
API(Error_t) API(DeviceSetCacheConfig)(API(FuncCache) config);
API(Error_t) API(DeviceGetSharedMemConfig)(API(SharedMemConfig) *config);
API(Error_t) API(DeviceSetSharedMemConfig)(API(SharedMemConfig) config);

API(Error_t) API(DeviceCanAccessPeer)(int *can, int device, int peer);
API(Error_t) API(DeviceEnablePeerAccess)(int peer, unsigned flags);
API(Error_t) API(DeviceDisablePeerAccess)(int peer);
API(Error_t) API(DeviceGetP2PAttribute)(int *value, API(DeviceP2PAttr) attribute, int device, int peer);

API(Error_t) API(ProfilerStart)(void);
API(Error_t) API(ProfilerStop)(void);

#ifndef __LANEFOLD_HIP_API
cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags);
cudaError_t cudaSetValidDevices(int *devices, int count);
cudaError_t cudaCtxResetPersistingL2Cache(void);

// The names from before CUDA 4, which many programs still use.
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadGetLimit(size_t *value, cudaLimit limit);
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config);
#endif
