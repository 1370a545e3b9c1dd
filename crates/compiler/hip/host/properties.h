// All of the device's attributes at once. The struct is filled here and not in the library, so its layout may change.

#ifdef __LANEFOLD_HIP_API
#define __LANEFOLD_PROPERTIES hipDeviceProp_t

typedef struct hipUUID_t { char bytes[16]; } hipUUID;

typedef struct {
    unsigned hasGlobalInt32Atomics : 1, hasGlobalFloatAtomicExch : 1, hasSharedInt32Atomics : 1,
        hasSharedFloatAtomicExch : 1, hasFloatAtomicAdd : 1, hasGlobalInt64Atomics : 1, hasSharedInt64Atomics : 1,
        hasDoubles : 1, hasWarpVote : 1, hasWarpBallot : 1, hasWarpShuffle : 1, hasFunnelShift : 1,
        hasThreadFenceSystem : 1, hasSyncThreadsExt : 1, hasSurfaceFuncs : 1, has3dGrid : 1, hasDynamicParallelism : 1;
} hipDeviceArch_t;
#else
#define __LANEFOLD_PROPERTIES cudaDeviceProp

typedef struct CUuuid_st { char bytes[16]; } cudaUUID_t;
#endif

typedef struct __LANEFOLD_PROPERTIES {
    char name[256];
    size_t totalGlobalMem;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, reservedSharedMemPerBlock,
        totalConstMem, memPitch, textureAlignment, texturePitchAlignment, surfaceAlignment;

    int major, minor, multiProcessorCount, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3],
        maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock, regsPerMultiprocessor, clockRate,
        memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize,
        singleToDoublePrecisionPerfRatio, computeMode, asyncEngineCount, pciBusID, pciDeviceID, pciDomainID,
        multiGpuBoardGroupID;

    // Each of these is 0 or 1.
    int canMapHostMemory, canUseHostPointerForRegisteredMem, clusterLaunch, computePreemptionSupported,
        concurrentKernels, concurrentManagedAccess, cooperativeLaunch, cooperativeMultiDeviceLaunch, deviceOverlap,
        directManagedMemAccessFromHost, ECCEnabled, globalL1CacheSupported, gpuDirectRDMASupported,
        hostNativeAtomicSupported, hostRegisterSupported, hostRegisterReadOnlySupported, integrated,
        ipcEventSupported, isMultiGpuBoard, kernelExecTimeoutEnabled, localL1CacheSupported, managedMemory,
        memoryPoolsSupported, memoryPoolSupportedHandleTypes, pageableMemoryAccess,
        pageableMemoryAccessUsesHostPageTables, streamPrioritiesSupported, tccDriver, unifiedAddressing;

    int maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear, maxTexture1DLayered[2], maxTexture2D[2],
        maxTexture2DMipmap[2], maxTexture2DGather[2], maxTexture2DLinear[3], maxTexture2DLayered[3],
        maxTexture3D[3], maxTexture3DAlt[3], maxTextureCubemap, maxTextureCubemapLayered[2], maxSurface1D,
        maxSurface1DLayered[2], maxSurface2D[2], maxSurface2DLayered[3], maxSurface3D[3], maxSurfaceCubemap,
        maxSurfaceCubemapLayered[2];

#ifdef __LANEFOLD_HIP_API
    hipUUID uuid;
    char gcnArchName[256];
    hipDeviceArch_t arch;
    size_t maxSharedMemoryPerMultiProcessor;
    int clockInstructionRate, isLargeBar, asicRevision;
#else
    cudaUUID_t uuid;
#endif
} __LANEFOLD_PROPERTIES;

// CUDA's run-time API has no calls for these two.
API(Error_t) __lanefold_device_name(char *name, int room, int device) __asm__("hipDeviceGetName");
API(Error_t) __lanefold_device_memory(size_t *bytes, int device) __asm__("hipDeviceTotalMem");

static __inline__ int __lanefold_attribute(__LANEFOLD_ATTRIBUTES attribute) {
    int value = 0;
    API(DeviceGetAttribute)(&value, attribute, 0);
    return value;
}

#define __LANEFOLD_FILL(field, name) properties->field = __lanefold_attribute(__LANEFOLD_ATTRIBUTE(name))

static __inline__ API(Error_t) API(GetDeviceProperties)(__LANEFOLD_PROPERTIES *properties, int device) {
    API(Error_t) error = __lanefold_device_memory(properties ? &properties->totalGlobalMem : NULL, device);
    if (error != API(Success) || !properties) return error;
    __lanefold_device_name(properties->name, sizeof properties->name, device);
    __builtin_memcpy(&properties->uuid, "lanefold's CPU 0", sizeof properties->uuid);
    __LANEFOLD_FILL(sharedMemPerBlock, MaxSharedMemoryPerBlock);
    __LANEFOLD_FILL(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
    __LANEFOLD_FILL(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
    __LANEFOLD_FILL(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
    __LANEFOLD_FILL(totalConstMem, TotalConstantMemory);
    __LANEFOLD_FILL(memPitch, MaxPitch);
    __LANEFOLD_FILL(textureAlignment, TextureAlignment);
    __LANEFOLD_FILL(texturePitchAlignment, TexturePitchAlignment);
    __LANEFOLD_FILL(surfaceAlignment, SurfaceAlignment);
    __LANEFOLD_FILL(major, ComputeCapabilityMajor);
    __LANEFOLD_FILL(minor, ComputeCapabilityMinor);
    __LANEFOLD_FILL(multiProcessorCount, MultiProcessorCount);
    __LANEFOLD_FILL(warpSize, WarpSize);
    __LANEFOLD_FILL(maxThreadsPerBlock, MaxThreadsPerBlock);
    __LANEFOLD_FILL(maxThreadsDim[0], MaxBlockDimX);
    __LANEFOLD_FILL(maxThreadsDim[1], MaxBlockDimY);
    __LANEFOLD_FILL(maxThreadsDim[2], MaxBlockDimZ);
    __LANEFOLD_FILL(maxGridSize[0], MaxGridDimX);
    __LANEFOLD_FILL(maxGridSize[1], MaxGridDimY);
    __LANEFOLD_FILL(maxGridSize[2], MaxGridDimZ);
    __LANEFOLD_FILL(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
    __LANEFOLD_FILL(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
    __LANEFOLD_FILL(regsPerBlock, MaxRegistersPerBlock);
    __LANEFOLD_FILL(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
    __LANEFOLD_FILL(clockRate, ClockRate);
    __LANEFOLD_FILL(memoryClockRate, MemoryClockRate);
    __LANEFOLD_FILL(memoryBusWidth, GlobalMemoryBusWidth);
    __LANEFOLD_FILL(l2CacheSize, L2CacheSize);
    __LANEFOLD_FILL(persistingL2CacheMaxSize, MaxPersistingL2CacheSize);
    __LANEFOLD_FILL(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize);
    __LANEFOLD_FILL(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio);
    __LANEFOLD_FILL(computeMode, ComputeMode);
    __LANEFOLD_FILL(asyncEngineCount, AsyncEngineCount);
    __LANEFOLD_FILL(pciBusID, PciBusId);
    __LANEFOLD_FILL(pciDeviceID, PciDeviceId);
    __LANEFOLD_FILL(pciDomainID, PciDomainId);
    __LANEFOLD_FILL(multiGpuBoardGroupID, MultiGpuBoardGroupID);
    __LANEFOLD_FILL(canMapHostMemory, CanMapHostMemory);
    __LANEFOLD_FILL(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem);
    __LANEFOLD_FILL(clusterLaunch, ClusterLaunch);
    __LANEFOLD_FILL(computePreemptionSupported, ComputePreemptionSupported);
    __LANEFOLD_FILL(concurrentKernels, ConcurrentKernels);
    __LANEFOLD_FILL(concurrentManagedAccess, ConcurrentManagedAccess);
    __LANEFOLD_FILL(cooperativeLaunch, CooperativeLaunch);
    __LANEFOLD_FILL(cooperativeMultiDeviceLaunch, CooperativeMultiDeviceLaunch);
    __LANEFOLD_FILL(deviceOverlap, GpuOverlap);
    __LANEFOLD_FILL(directManagedMemAccessFromHost, DirectManagedMemAccessFromHost);
    __LANEFOLD_FILL(ECCEnabled, EccEnabled);
    __LANEFOLD_FILL(globalL1CacheSupported, GlobalL1CacheSupported);
    __LANEFOLD_FILL(gpuDirectRDMASupported, GPUDirectRDMASupported);
    __LANEFOLD_FILL(hostNativeAtomicSupported, HostNativeAtomicSupported);
    __LANEFOLD_FILL(hostRegisterSupported, HostRegisterSupported);
    __LANEFOLD_FILL(hostRegisterReadOnlySupported, HostRegisterReadOnlySupported);
    __LANEFOLD_FILL(integrated, Integrated);
    __LANEFOLD_FILL(ipcEventSupported, IpcEventSupport);
    __LANEFOLD_FILL(isMultiGpuBoard, IsMultiGpuBoard);
    __LANEFOLD_FILL(kernelExecTimeoutEnabled, KernelExecTimeout);
    __LANEFOLD_FILL(localL1CacheSupported, LocalL1CacheSupported);
    __LANEFOLD_FILL(managedMemory, ManagedMemory);
    __LANEFOLD_FILL(memoryPoolsSupported, MemoryPoolsSupported);
    __LANEFOLD_FILL(memoryPoolSupportedHandleTypes, MemoryPoolSupportedHandleTypes);
    __LANEFOLD_FILL(pageableMemoryAccess, PageableMemoryAccess);
    __LANEFOLD_FILL(pageableMemoryAccessUsesHostPageTables, PageableMemoryAccessUsesHostPageTables);
    __LANEFOLD_FILL(streamPrioritiesSupported, StreamPrioritiesSupported);
    __LANEFOLD_FILL(tccDriver, TccDriver);
    __LANEFOLD_FILL(unifiedAddressing, UnifiedAddressing);
    __LANEFOLD_FILL(maxTexture1D, MaxTexture1DWidth);
    __LANEFOLD_FILL(maxTexture1DMipmap, MaxTexture1DMipmappedWidth);
    __LANEFOLD_FILL(maxTexture1DLinear, MaxTexture1DLinearWidth);
    __LANEFOLD_FILL(maxTexture1DLayered[0], MaxTexture1DLayeredWidth);
    __LANEFOLD_FILL(maxTexture1DLayered[1], MaxTexture1DLayeredLayers);
    __LANEFOLD_FILL(maxTexture2D[0], MaxTexture2DWidth);
    __LANEFOLD_FILL(maxTexture2D[1], MaxTexture2DHeight);
    __LANEFOLD_FILL(maxTexture2DMipmap[0], MaxTexture2DMipmappedWidth);
    __LANEFOLD_FILL(maxTexture2DMipmap[1], MaxTexture2DMipmappedHeight);
    __LANEFOLD_FILL(maxTexture2DGather[0], MaxTexture2DGatherWidth);
    __LANEFOLD_FILL(maxTexture2DGather[1], MaxTexture2DGatherHeight);
    __LANEFOLD_FILL(maxTexture2DLinear[0], MaxTexture2DLinearWidth);
    __LANEFOLD_FILL(maxTexture2DLinear[1], MaxTexture2DLinearHeight);
    __LANEFOLD_FILL(maxTexture2DLinear[2], MaxTexture2DLinearPitch);
    __LANEFOLD_FILL(maxTexture2DLayered[0], MaxTexture2DLayeredWidth);
    __LANEFOLD_FILL(maxTexture2DLayered[1], MaxTexture2DLayeredHeight);
    __LANEFOLD_FILL(maxTexture2DLayered[2], MaxTexture2DLayeredLayers);
    __LANEFOLD_FILL(maxTexture3D[0], MaxTexture3DWidth);
    __LANEFOLD_FILL(maxTexture3D[1], MaxTexture3DHeight);
    __LANEFOLD_FILL(maxTexture3D[2], MaxTexture3DDepth);
    __LANEFOLD_FILL(maxTexture3DAlt[0], MaxTexture3DWidthAlt);
    __LANEFOLD_FILL(maxTexture3DAlt[1], MaxTexture3DHeightAlt);
    __LANEFOLD_FILL(maxTexture3DAlt[2], MaxTexture3DDepthAlt);
    __LANEFOLD_FILL(maxTextureCubemap, MaxTextureCubemapWidth);
    __LANEFOLD_FILL(maxTextureCubemapLayered[0], MaxTextureCubemapLayeredWidth);
    __LANEFOLD_FILL(maxTextureCubemapLayered[1], MaxTextureCubemapLayeredLayers);
    __LANEFOLD_FILL(maxSurface1D, MaxSurface1DWidth);
    __LANEFOLD_FILL(maxSurface1DLayered[0], MaxSurface1DLayeredWidth);
    __LANEFOLD_FILL(maxSurface1DLayered[1], MaxSurface1DLayeredLayers);
    __LANEFOLD_FILL(maxSurface2D[0], MaxSurface2DWidth);
    __LANEFOLD_FILL(maxSurface2D[1], MaxSurface2DHeight);
    __LANEFOLD_FILL(maxSurface2DLayered[0], MaxSurface2DLayeredWidth);
    __LANEFOLD_FILL(maxSurface2DLayered[1], MaxSurface2DLayeredHeight);
    __LANEFOLD_FILL(maxSurface2DLayered[2], MaxSurface2DLayeredLayers);
    __LANEFOLD_FILL(maxSurface3D[0], MaxSurface3DWidth);
    __LANEFOLD_FILL(maxSurface3D[1], MaxSurface3DHeight);
    __LANEFOLD_FILL(maxSurface3D[2], MaxSurface3DDepth);
    __LANEFOLD_FILL(maxSurfaceCubemap, MaxSurfaceCubemapWidth);
    __LANEFOLD_FILL(maxSurfaceCubemapLayered[0], MaxSurfaceCubemapLayeredWidth);
    __LANEFOLD_FILL(maxSurfaceCubemapLayered[1], MaxSurfaceCubemapLayeredLayers);
#ifdef __LANEFOLD_HIP_API
    __builtin_strcpy(properties->gcnArchName, "cpu");
    __builtin_memset(&properties->arch, 0xff, sizeof properties->arch);
    properties->arch.hasDynamicParallelism = 0;
    properties->isLargeBar = 1;
    properties->asicRevision = 0;
    __LANEFOLD_FILL(maxSharedMemoryPerMultiProcessor, MaxSharedMemoryPerMultiprocessor);
    __LANEFOLD_FILL(clockInstructionRate, ClockRate);
#endif
    return API(Success);
}

#undef __LANEFOLD_FILL

API(Error_t) API(ChooseDevice)(int *device, const __LANEFOLD_PROPERTIES *wishes);
