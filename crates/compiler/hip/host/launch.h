// Launching kernels, and what can be asked and said of them. A kernel is named by its address in host code.

typedef struct API(FuncAttributes) {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes,
        preferredShmemCarveout;
    int reserved[22];
} API(FuncAttributes);

typedef enum API(FuncAttribute) {
    API(FuncAttributeMaxDynamicSharedMemorySize) = 8,
    API(FuncAttributePreferredSharedMemoryCarveout) = 9,
} API(FuncAttribute);

enum { API(SharedmemCarveoutDefault) = -1, API(SharedmemCarveoutMaxL1) = 0, API(SharedmemCarveoutMaxShared) = 100 };
enum { API(OccupancyDefault) = 0, API(OccupancyDisableCachingOverride) = 1 };

typedef enum API(AccessProperty) {
    API(AccessPropertyNormal),
    API(AccessPropertyStreaming),
    API(AccessPropertyPersisting),
} API(AccessProperty);

typedef struct API(AccessPolicyWindow) {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    API(AccessProperty) hitProp, missProp;
} API(AccessPolicyWindow);

typedef enum API(SynchronizationPolicy) {
    API(SyncPolicyAuto) = 1,
    API(SyncPolicySpin),
    API(SyncPolicyYield),
    API(SyncPolicyBlockingSync),
} API(SynchronizationPolicy);

typedef enum API(LaunchAttributeID) {
    API(LaunchAttributeIgnore) = 0,
    API(LaunchAttributeAccessPolicyWindow) = 1,
    API(LaunchAttributeCooperative) = 2,
    API(LaunchAttributeSynchronizationPolicy) = 3,
    API(LaunchAttributeProgrammaticStreamSerialization) = 6,
    API(LaunchAttributePriority) = 8,
    API(StreamAttributeAccessPolicyWindow) = API(LaunchAttributeAccessPolicyWindow),
    API(StreamAttributeSynchronizationPolicy) = API(LaunchAttributeSynchronizationPolicy),
    API(StreamAttributePriority) = API(LaunchAttributePriority),
} API(LaunchAttributeID), API(StreamAttrID);

typedef union API(LaunchAttributeValue) {
    char pad[64];
    API(AccessPolicyWindow) accessPolicyWindow;
    API(SynchronizationPolicy) syncPolicy;
    int cooperative, programmaticStreamSerializationAllowed, priority;
} API(LaunchAttributeValue), API(StreamAttrValue);

typedef struct API(LaunchAttribute_st) { API(LaunchAttributeID) id; API(LaunchAttributeValue) val; } API(LaunchAttribute);

typedef struct API(LaunchConfig_st) {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    API(Stream_t) stream;
    API(LaunchAttribute) *attrs;
    unsigned numAttrs;
} API(LaunchConfig_t);

API(Error_t) API(LaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared DEFAULT(0),
    API(Stream_t) stream DEFAULT(0)) PER_THREAD(LaunchKernel);
API(Error_t) API(LaunchCooperativeKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments,
    size_t shared DEFAULT(0), API(Stream_t) stream DEFAULT(0)) PER_THREAD(LaunchCooperativeKernel);
API(Error_t) API(LaunchKernelExC)(const API(LaunchConfig_t) *config, const void *kernel, void **arguments)
    PER_THREAD(LaunchKernelExC);

API(Error_t) API(StreamGetAttribute)(API(Stream_t) stream, API(StreamAttrID) attribute, API(StreamAttrValue) *value)
    PER_THREAD(StreamGetAttribute);
API(Error_t) API(StreamSetAttribute)(API(Stream_t) stream, API(StreamAttrID) attribute,
    const API(StreamAttrValue) *value) PER_THREAD(StreamSetAttribute);

API(Error_t) API(FuncGetAttributes)(API(FuncAttributes) *attributes, const void *kernel);
API(Error_t) API(FuncSetAttribute)(const void *kernel, API(FuncAttribute) attribute, int value);
API(Error_t) API(FuncSetCacheConfig)(const void *kernel, API(FuncCache) config);
API(Error_t) API(FuncSetSharedMemConfig)(const void *kernel, API(SharedMemConfig) config);

API(Error_t) API(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, const void *kernel, int threads, size_t shared);
API(Error_t) API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *blocks, const void *kernel, int threads,
    size_t shared, unsigned flags);
API(Error_t) API(OccupancyAvailableDynamicSMemPerBlock)(size_t *shared, const void *kernel, int blocks, int threads);

// Clang turns `<<<...>>>` into a call of one of these. Only code for the host is ever generated, in its mode for CUDA.
#ifdef __cplusplus
int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0)
    __LANEFOLD_PER_THREAD("__cudaPushCallConfiguration");
int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
int hipConfigureCall(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
#endif

// And a kernel's stub calls this.
#if defined __LANEFOLD_HIP_API && defined __LANEFOLD_PROGRAM
hipError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, hipStream_t stream);
#endif
