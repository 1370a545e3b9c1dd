// Memory that is allocated and freed in the order of a stream.

typedef enum API(MemAllocationType) {
    API(MemAllocationTypeInvalid),
    API(MemAllocationTypePinned),
} API(MemAllocationType);

typedef enum API(MemAllocationHandleType) {
    API(MemHandleTypeNone),
    API(MemHandleTypePosixFileDescriptor),
} API(MemAllocationHandleType);

typedef enum API(MemLocationType) {
    API(MemLocationTypeInvalid),
    API(MemLocationTypeDevice),
    API(MemLocationTypeHost),
} API(MemLocationType);

typedef enum API(MemAccessFlags) {
    API(MemAccessFlagsProtNone) = 0,
    API(MemAccessFlagsProtRead) = 1,
    API(MemAccessFlagsProtReadWrite) = 3,
} API(MemAccessFlags);

// The first three take an int, and the others a uint64_t.
typedef enum API(MemPoolAttr) {
    API(MemPoolReuseFollowEventDependencies) = 1,
    API(MemPoolReuseAllowOpportunistic),
    API(MemPoolReuseAllowInternalDependencies),
    API(MemPoolAttrReleaseThreshold),
    API(MemPoolAttrReservedMemCurrent),
    API(MemPoolAttrReservedMemHigh),
    API(MemPoolAttrUsedMemCurrent),
    API(MemPoolAttrUsedMemHigh),
} API(MemPoolAttr);

typedef struct API(MemLocation) { API(MemLocationType) type; int id; } API(MemLocation);
typedef struct API(MemAccessDesc) { API(MemLocation) location; API(MemAccessFlags) flags; } API(MemAccessDesc);

typedef struct API(MemPoolProps) {
    API(MemAllocationType) allocType;
    API(MemAllocationHandleType) handleTypes;
    API(MemLocation) location;
    void *win32SecurityAttributes;
    size_t maxSize;
    unsigned char reserved[56];
} API(MemPoolProps);

API(Error_t) API(MallocAsync)(void **pointer, size_t size, API(Stream_t) stream) PER_THREAD(MallocAsync);
API(Error_t) API(MallocFromPoolAsync)(void **pointer, size_t size, API(MemPool_t) pool, API(Stream_t) stream)
    PER_THREAD(MallocFromPoolAsync);
API(Error_t) API(FreeAsync)(void *pointer, API(Stream_t) stream) PER_THREAD(FreeAsync);

API(Error_t) API(MemPoolCreate)(API(MemPool_t) *pool, const API(MemPoolProps) *properties);
API(Error_t) API(MemPoolDestroy)(API(MemPool_t) pool);
API(Error_t) API(MemPoolGetAttribute)(API(MemPool_t) pool, API(MemPoolAttr) attribute, void *value);
API(Error_t) API(MemPoolSetAttribute)(API(MemPool_t) pool, API(MemPoolAttr) attribute, void *value);
API(Error_t) API(MemPoolSetAccess)(API(MemPool_t) pool, const API(MemAccessDesc) *accesses, size_t count);
API(Error_t) API(MemPoolTrimTo)(API(MemPool_t) pool, size_t size);
API(Error_t) API(DeviceGetDefaultMemPool)(API(MemPool_t) *pool, int device);
API(Error_t) API(DeviceGetMemPool)(API(MemPool_t) *pool, int device);
API(Error_t) API(DeviceSetMemPool)(int device, API(MemPool_t) pool);
