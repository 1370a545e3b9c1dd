// Allocating, copying and filling memory, and the variables of the device.

enum {
    API(HostAllocDefault) = 0,
    API(HostAllocPortable) = 1,
    API(HostAllocMapped) = 2,
    API(HostAllocWriteCombined) = 4,
};

enum {
    API(HostRegisterDefault) = 0,
    API(HostRegisterPortable) = 1,
    API(HostRegisterMapped) = 2,
    API(HostRegisterIoMemory) = 4,
    API(HostRegisterReadOnly) = 8,
};

enum { API(MemAttachGlobal) = 1, API(MemAttachHost) = 2, API(MemAttachSingle) = 4 };

typedef enum API(MemcpyKind) {
    API(MemcpyHostToHost),
    API(MemcpyHostToDevice),
    API(MemcpyDeviceToHost),
    API(MemcpyDeviceToDevice),
    API(MemcpyDefault),
} API(MemcpyKind);

typedef enum API(MemoryType) {
    API(MemoryTypeUnregistered),
    API(MemoryTypeHost),
    API(MemoryTypeDevice),
    API(MemoryTypeManaged),
} API(MemoryType);

typedef enum API(MemoryAdvise) {
    API(MemAdviseSetReadMostly) = 1,
    API(MemAdviseUnsetReadMostly),
    API(MemAdviseSetPreferredLocation),
    API(MemAdviseUnsetPreferredLocation),
    API(MemAdviseSetAccessedBy),
    API(MemAdviseUnsetAccessedBy),
#ifdef __LANEFOLD_HIP_API
    hipMemAdviseSetCoarseGrain = 100,
    hipMemAdviseUnsetCoarseGrain,
#endif
} API(MemoryAdvise);

#ifdef __LANEFOLD_HIP_API
typedef struct hipPointerAttribute_t {
    hipMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} hipPointerAttribute_t;

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer);
#else
typedef struct cudaPointerAttributes {
    cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
} cudaPointerAttributes;

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer);
#endif

typedef struct API(Array) *API(Array_t);
typedef const struct API(Array) *API(Array_const_t);

typedef struct API(Extent) { size_t width, height, depth; } API(Extent);
typedef struct API(Pos) { size_t x, y, z; } API(Pos);
typedef struct API(PitchedPtr) { void *ptr; size_t pitch, xsize, ysize; } API(PitchedPtr);

// Each side is an array or a pointer. Widths and positions along x count an array's elements, or else bytes.
typedef struct API(Memcpy3DParms) {
    API(Array_t) srcArray;
    API(Pos) srcPos;
    API(PitchedPtr) srcPtr;
    API(Array_t) dstArray;
    API(Pos) dstPos;
    API(PitchedPtr) dstPtr;
    API(Extent) extent;
    API(MemcpyKind) kind;
} API(Memcpy3DParms);

typedef struct API(Memcpy3DPeerParms) {
    API(Array_t) srcArray;
    API(Pos) srcPos;
    API(PitchedPtr) srcPtr;
    int srcDevice;
    API(Array_t) dstArray;
    API(Pos) dstPos;
    API(PitchedPtr) dstPtr;
    int dstDevice;
    API(Extent) extent;
} API(Memcpy3DPeerParms);

#ifdef __LANEFOLD_HIP_API
#define __LANEFOLD_MAKE(name) make_hip##name
#else
#define __LANEFOLD_MAKE(name) make_cuda##name
#endif

__LANEFOLD_BOTH API(Extent) __LANEFOLD_MAKE(Extent)(size_t width, size_t height, size_t depth) {
    API(Extent) extent = {width, height, depth};
    return extent;
}

__LANEFOLD_BOTH API(Pos) __LANEFOLD_MAKE(Pos)(size_t x, size_t y, size_t z) {
    API(Pos) position = {x, y, z};
    return position;
}

__LANEFOLD_BOTH API(PitchedPtr) __LANEFOLD_MAKE(PitchedPtr)(void *start, size_t pitch, size_t width, size_t height) {
    API(PitchedPtr) pitched = {start, pitch, width, height};
    return pitched;
}

API(Error_t) API(Malloc)(void **pointer, size_t size);
API(Error_t) API(MallocPitch)(void **pointer, size_t *pitch, size_t width, size_t height);
API(Error_t) API(Malloc3D)(API(PitchedPtr) *pitched, API(Extent) extent);
API(Error_t) API(MallocManaged)(void **pointer, size_t size, unsigned flags DEFAULT(API(MemAttachGlobal)));
API(Error_t) API(Free)(void *pointer);
API(Error_t) API(MemGetInfo)(size_t *available, size_t *total);

API(Error_t) API(MallocHost)(void **pointer, size_t size);
API(Error_t) API(HostAlloc)(void **pointer, size_t size, unsigned flags);
API(Error_t) API(FreeHost)(void *pointer);
API(Error_t) API(HostRegister)(void *pointer, size_t size, unsigned flags);
API(Error_t) API(HostUnregister)(void *pointer);
API(Error_t) API(HostGetDevicePointer)(void **pointer, void *host, unsigned flags);
API(Error_t) API(HostGetFlags)(unsigned *flags, void *host);

API(Error_t) API(MemAdvise)(const void *pointer, size_t size, API(MemoryAdvise) advice, int device);
API(Error_t) API(MemPrefetchAsync)(const void *pointer, size_t size, int device, API(Stream_t) stream DEFAULT(0))
    PER_THREAD(MemPrefetchAsync);
API(Error_t) API(StreamAttachMemAsync)(API(Stream_t) stream, void *pointer, size_t size DEFAULT(0),
    unsigned flags DEFAULT(API(MemAttachSingle))) PER_THREAD(StreamAttachMemAsync);

API(Error_t) API(Memcpy)(void *dst, const void *src, size_t size, API(MemcpyKind) kind) PER_THREAD(Memcpy);
API(Error_t) API(MemcpyAsync)(void *dst, const void *src, size_t size, API(MemcpyKind) kind,
    API(Stream_t) stream DEFAULT(0)) PER_THREAD(MemcpyAsync);
API(Error_t) API(Memcpy2D)(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t height,
    API(MemcpyKind) kind) PER_THREAD(Memcpy2D);
API(Error_t) API(Memcpy2DAsync)(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
    size_t height, API(MemcpyKind) kind, API(Stream_t) stream DEFAULT(0)) PER_THREAD(Memcpy2DAsync);
API(Error_t) API(Memcpy3D)(const API(Memcpy3DParms) *parameters) PER_THREAD(Memcpy3D);
API(Error_t) API(Memcpy3DAsync)(const API(Memcpy3DParms) *parameters, API(Stream_t) stream DEFAULT(0))
    PER_THREAD(Memcpy3DAsync);
API(Error_t) API(Memcpy3DPeer)(const API(Memcpy3DPeerParms) *parameters) PER_THREAD(Memcpy3DPeer);
API(Error_t) API(Memcpy3DPeerAsync)(const API(Memcpy3DPeerParms) *parameters, API(Stream_t) stream DEFAULT(0))
    PER_THREAD(Memcpy3DPeerAsync);
API(Error_t) API(MemcpyPeer)(void *dst, int dst_device, const void *src, int src_device, size_t size)
    PER_THREAD(MemcpyPeer);
API(Error_t) API(MemcpyPeerAsync)(void *dst, int dst_device, const void *src, int src_device, size_t size,
    API(Stream_t) stream DEFAULT(0)) PER_THREAD(MemcpyPeerAsync);

API(Error_t) API(Memset)(void *dst, int value, size_t size) PER_THREAD(Memset);
API(Error_t) API(MemsetAsync)(void *dst, int value, size_t size, API(Stream_t) stream DEFAULT(0))
    PER_THREAD(MemsetAsync);
API(Error_t) API(Memset2D)(void *dst, size_t pitch, int value, size_t width, size_t height) PER_THREAD(Memset2D);
API(Error_t) API(Memset2DAsync)(void *dst, size_t pitch, int value, size_t width, size_t height,
    API(Stream_t) stream DEFAULT(0)) PER_THREAD(Memset2DAsync);
API(Error_t) API(Memset3D)(API(PitchedPtr) dst, int value, API(Extent) extent) PER_THREAD(Memset3D);
API(Error_t) API(Memset3DAsync)(API(PitchedPtr) dst, int value, API(Extent) extent, API(Stream_t) stream DEFAULT(0))
    PER_THREAD(Memset3DAsync);

// A symbol is the address that a variable of the device has in host code.
API(Error_t) API(GetSymbolAddress)(void **pointer, const void *symbol);
API(Error_t) API(GetSymbolSize)(size_t *size, const void *symbol);
API(Error_t) API(MemcpyToSymbol)(const void *symbol, const void *src, size_t size, size_t offset DEFAULT(0),
    API(MemcpyKind) kind DEFAULT(API(MemcpyHostToDevice))) PER_THREAD(MemcpyToSymbol);
API(Error_t) API(MemcpyFromSymbol)(void *dst, const void *symbol, size_t size, size_t offset DEFAULT(0),
    API(MemcpyKind) kind DEFAULT(API(MemcpyDeviceToHost))) PER_THREAD(MemcpyFromSymbol);
API(Error_t) API(MemcpyToSymbolAsync)(const void *symbol, const void *src, size_t size, size_t offset,
    API(MemcpyKind) kind, API(Stream_t) stream DEFAULT(0)) PER_THREAD(MemcpyToSymbolAsync);
API(Error_t) API(MemcpyFromSymbolAsync)(void *dst, const void *symbol, size_t size, size_t offset,
    API(MemcpyKind) kind, API(Stream_t) stream DEFAULT(0)) PER_THREAD(MemcpyFromSymbolAsync);
