// What the host interfaces of CUDA and HIP share. `__LANEFOLD_API(Name)` puts the prefix on a name.
//
// Host code is parsed, since it instantiates kernels, but never compiled. So a function here only has
// to accept its arguments, and no constant has its real value.

#pragma push_macro("API")
#undef API
#define API __LANEFOLD_API

enum API(Error) {
    API(Success), API(ErrorInvalidValue), API(ErrorMemoryAllocation), API(ErrorOutOfMemory),
    API(ErrorInitializationError), API(ErrorInvalidConfiguration), API(ErrorInvalidDevice),
    API(ErrorInvalidDevicePointer), API(ErrorInvalidDeviceFunction), API(ErrorInvalidSymbol),
    API(ErrorNoDevice), API(ErrorInsufficientDriver), API(ErrorNotReady), API(ErrorNotSupported),
    API(ErrorLaunchFailure), API(ErrorLaunchOutOfResources), API(ErrorLaunchTimeout),
    API(ErrorIllegalAddress), API(ErrorAssert), API(ErrorPeerAccessAlreadyEnabled), API(ErrorUnknown),
};
using API(Error_t) = API(Error);

enum API(MemcpyKind) {
    API(MemcpyHostToHost), API(MemcpyHostToDevice), API(MemcpyDeviceToHost),
    API(MemcpyDeviceToDevice), API(MemcpyDefault),
};

enum API(FuncCache) {
    API(FuncCachePreferNone), API(FuncCachePreferShared), API(FuncCachePreferL1),
    API(FuncCachePreferEqual),
};

enum : int {
    API(StreamNonBlocking), API(StreamCaptureModeGlobal),
    API(StreamCaptureModeThreadLocal), API(StreamCaptureModeRelaxed), API(EventDefault),
    API(EventBlockingSync), API(EventDisableTiming), API(HostAllocDefault), API(HostAllocPortable),
    API(HostAllocMapped), API(HostAllocWriteCombined), API(HostRegisterDefault),
    API(HostRegisterPortable), API(HostRegisterMapped), API(MemAttachGlobal), API(MemAttachHost),
    API(MemAttachSingle), API(MemAdviseSetReadMostly), API(MemAdviseSetPreferredLocation),
    API(MemAdviseSetAccessedBy), API(CpuDeviceId), API(DeviceMapHost), API(DeviceScheduleAuto),
    API(DeviceScheduleSpin), API(DeviceScheduleYield), API(DeviceScheduleBlockingSync),
    API(LimitStackSize), API(LimitPrintfFifoSize), API(LimitMallocHeapSize),
    API(FuncAttributeMaxDynamicSharedMemorySize), API(FuncAttributePreferredSharedMemoryCarveout),
    API(SharedmemCarveoutMaxShared), API(SharedMemBankSizeFourByte), API(SharedMemBankSizeEightByte),
    API(ComputeModeDefault), API(ComputeModeProhibited),
};

using API(Stream_t) = struct API(Stream_st) *;
using API(Event_t) = struct API(Event_st) *;
using API(Graph_t) = struct API(Graph_st) *;
using API(GraphExec_t) = struct API(GraphExec_st) *;
using API(GraphNode_t) = struct API(GraphNode_st) *;
using API(MemPool_t) = struct API(MemPool_st) *;
extern const API(Stream_t) API(StreamPerThread), API(StreamLegacy);

struct __LANEFOLD_PROPERTIES {
    char name[256], gcnArchName[256];
    size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin,
        sharedMemPerMultiprocessor, maxSharedMemoryPerMultiProcessor, memPitch, textureAlignment;
    int major, minor, warpSize, multiProcessorCount, maxThreadsPerBlock, maxThreadsDim[3],
        maxGridSize[3], maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock,
        regsPerMultiprocessor, clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, computeMode,
        concurrentKernels, asyncEngineCount, deviceOverlap, integrated, canMapHostMemory,
        unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess,
        cooperativeLaunch, kernelExecTimeoutEnabled, ECCEnabled, tccDriver, isMultiGpuBoard, pciBusID,
        pciDeviceID, pciDomainID;
};

struct API(FuncAttributes) {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, maxDynamicSharedSizeBytes, numRegs, ptxVersion, binaryVersion;
};

struct API(Extent) { size_t width, height, depth; };
struct API(PitchedPtr) { void *ptr; size_t pitch, xsize, ysize; };

const char *API(GetErrorString)(API(Error_t)), *API(GetErrorName)(API(Error_t));

// The functions are objects that can be called with anything.
extern const struct API(Function_st) {
    template <class... Arguments> API(Error_t) operator()(Arguments &&...) const { return {}; }
}
    API(DeviceCanAccessPeer), API(DeviceDisablePeerAccess), API(DeviceEnablePeerAccess),
    API(DeviceGetAttribute), API(DeviceGetLimit), API(DeviceGetStreamPriorityRange),
    API(DeviceReset), API(DeviceSetCacheConfig), API(DeviceSetLimit), API(DeviceSetSharedMemConfig),
    API(DeviceSynchronize), API(DriverGetVersion), API(EventCreate), API(EventCreateWithFlags),
    API(EventDestroy), API(EventElapsedTime), API(EventQuery), API(EventRecord),
    API(EventSynchronize), API(Free), API(FreeAsync), API(FreeHost), API(FuncGetAttributes),
    API(FuncSetAttribute), API(FuncSetCacheConfig), API(GetDevice), API(GetDeviceCount),
    API(GetDeviceProperties), API(GetLastError), API(GetSymbolAddress), API(GetSymbolSize),
    API(GraphCreate), API(GraphDestroy), API(GraphExecDestroy), API(GraphInstantiate),
    API(GraphLaunch), API(HostAlloc), API(HostGetDevicePointer), API(HostRegister),
    API(HostUnregister), API(LaunchCooperativeKernel), API(LaunchHostFunc), API(LaunchKernel),
    API(Malloc), API(Malloc3D), API(MallocAsync), API(MallocHost), API(MallocManaged),
    API(MallocPitch), API(MemAdvise), API(MemGetInfo), API(MemPrefetchAsync), API(Memcpy),
    API(Memcpy2D), API(Memcpy2DAsync), API(MemcpyAsync), API(MemcpyFromSymbol),
    API(MemcpyFromSymbolAsync), API(MemcpyPeer), API(MemcpyPeerAsync), API(MemcpyToSymbol),
    API(MemcpyToSymbolAsync), API(Memset), API(Memset2D), API(MemsetAsync),
    API(OccupancyMaxActiveBlocksPerMultiprocessor), API(OccupancyMaxPotentialBlockSize),
    API(PeekAtLastError), API(ProfilerStart), API(ProfilerStop), API(RuntimeGetVersion),
    API(SetDevice), API(SetDeviceFlags), API(StreamAddCallback), API(StreamAttachMemAsync),
    API(StreamBeginCapture), API(StreamCreate), API(StreamCreateWithFlags),
    API(StreamCreateWithPriority), API(StreamDestroy), API(StreamEndCapture), API(StreamQuery),
    API(StreamSynchronize), API(StreamWaitEvent), API(ThreadExit), API(ThreadSynchronize);

#pragma pop_macro("API")
#undef __LANEFOLD_API
#undef __LANEFOLD_PROPERTIES
