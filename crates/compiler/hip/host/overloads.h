// What C++ adds to the API: typed pointers, variables and kernels in place of `void *`, and searches for a block size.
//
// They are static, since the null stream may mean something else in another file.

// Some programs include the API within `extern "C"`.
extern "C++" {

#define __LANEFOLD_OVERLOAD template <class T> static inline API(Error_t)

__LANEFOLD_OVERLOAD API(Malloc)(T **pointer, size_t size) { return API(Malloc)((void **)pointer, size); }

__LANEFOLD_OVERLOAD API(MallocPitch)(T **pointer, size_t *pitch, size_t width, size_t height) {
    return API(MallocPitch)((void **)pointer, pitch, width, height);
}

__LANEFOLD_OVERLOAD API(MallocManaged)(T **pointer, size_t size, unsigned flags = API(MemAttachGlobal)) {
    return API(MallocManaged)((void **)pointer, size, flags);
}

__LANEFOLD_OVERLOAD API(MallocHost)(T **pointer, size_t size, unsigned flags = 0) {
    return API(HostAlloc)((void **)pointer, size, flags);
}

__LANEFOLD_OVERLOAD API(HostAlloc)(T **pointer, size_t size, unsigned flags) {
    return API(HostAlloc)((void **)pointer, size, flags);
}

__LANEFOLD_OVERLOAD API(HostGetDevicePointer)(T **pointer, void *host, unsigned flags) {
    return API(HostGetDevicePointer)((void **)pointer, host, flags);
}

__LANEFOLD_OVERLOAD API(MallocAsync)(T **pointer, size_t size, API(Stream_t) stream) {
    return API(MallocAsync)((void **)pointer, size, stream);
}

__LANEFOLD_OVERLOAD API(MallocAsync)(T **pointer, size_t size, API(MemPool_t) pool, API(Stream_t) stream) {
    return API(MallocFromPoolAsync)((void **)pointer, size, pool, stream);
}

__LANEFOLD_OVERLOAD API(MallocFromPoolAsync)(T **pointer, size_t size, API(MemPool_t) pool, API(Stream_t) stream) {
    return API(MallocFromPoolAsync)((void **)pointer, size, pool, stream);
}

__LANEFOLD_OVERLOAD API(StreamAttachMemAsync)(API(Stream_t) stream, T *pointer, size_t size = 0,
    unsigned flags = API(MemAttachSingle)) {
    return API(StreamAttachMemAsync)(stream, (void *)pointer, size, flags);
}

static inline API(Error_t) API(EventCreate)(API(Event_t) *event, unsigned flags) {
    return API(EventCreateWithFlags)(event, flags);
}

// Variables

#define __LANEFOLD_SYMBOL (const void *)__builtin_addressof(symbol)

__LANEFOLD_OVERLOAD API(GetSymbolAddress)(void **pointer, const T &symbol) {
    return API(GetSymbolAddress)(pointer, __LANEFOLD_SYMBOL);
}

__LANEFOLD_OVERLOAD API(GetSymbolSize)(size_t *size, const T &symbol) {
    return API(GetSymbolSize)(size, __LANEFOLD_SYMBOL);
}

__LANEFOLD_OVERLOAD API(MemcpyToSymbol)(const T &symbol, const void *src, size_t size, size_t offset = 0,
    API(MemcpyKind) kind = API(MemcpyHostToDevice)) {
    return API(MemcpyToSymbol)(__LANEFOLD_SYMBOL, src, size, offset, kind);
}

__LANEFOLD_OVERLOAD API(MemcpyFromSymbol)(void *dst, const T &symbol, size_t size, size_t offset = 0,
    API(MemcpyKind) kind = API(MemcpyDeviceToHost)) {
    return API(MemcpyFromSymbol)(dst, __LANEFOLD_SYMBOL, size, offset, kind);
}

__LANEFOLD_OVERLOAD API(MemcpyToSymbolAsync)(const T &symbol, const void *src, size_t size, size_t offset = 0,
    API(MemcpyKind) kind = API(MemcpyHostToDevice), API(Stream_t) stream = 0) {
    return API(MemcpyToSymbolAsync)(__LANEFOLD_SYMBOL, src, size, offset, kind, stream);
}

__LANEFOLD_OVERLOAD API(MemcpyFromSymbolAsync)(void *dst, const T &symbol, size_t size, size_t offset = 0,
    API(MemcpyKind) kind = API(MemcpyDeviceToHost), API(Stream_t) stream = 0) {
    return API(MemcpyFromSymbolAsync)(dst, __LANEFOLD_SYMBOL, size, offset, kind, stream);
}

__LANEFOLD_OVERLOAD API(GraphAddMemcpyNodeToSymbol)(__LANEFOLD_NEW_NODE, const T &symbol, const void *src, size_t size,
    size_t offset, API(MemcpyKind) kind) {
    return API(GraphAddMemcpyNodeToSymbol)(node, graph, dependencies, count, __LANEFOLD_SYMBOL, src, size, offset, kind);
}

__LANEFOLD_OVERLOAD API(GraphAddMemcpyNodeFromSymbol)(__LANEFOLD_NEW_NODE, void *dst, const T &symbol, size_t size,
    size_t offset, API(MemcpyKind) kind) {
    return API(GraphAddMemcpyNodeFromSymbol)(node, graph, dependencies, count, dst, __LANEFOLD_SYMBOL, size, offset, kind);
}

// Kernels

__LANEFOLD_OVERLOAD API(LaunchKernel)(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
    API(Stream_t) stream = 0) {
    return API(LaunchKernel)((const void *)kernel, grid, block, arguments, shared, stream);
}

__LANEFOLD_OVERLOAD API(LaunchCooperativeKernel)(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
    API(Stream_t) stream = 0) {
    return API(LaunchCooperativeKernel)((const void *)kernel, grid, block, arguments, shared, stream);
}

// Its caller names the types, so that the arguments are converted to those of the parameters.
template <class... Parameters>
static inline API(Error_t) __lanefold_launch(const API(LaunchConfig_t) *config, const void *kernel, Parameters... values) {
    void *arguments[] = {(void *)__builtin_addressof(values)..., 0};
    return API(LaunchKernelExC)(config, kernel, arguments);
}

template <class... Parameters, class... Arguments>
static inline API(Error_t) API(LaunchKernelEx)(const API(LaunchConfig_t) *config, void (*kernel)(Parameters...),
    Arguments &&...arguments) {
    return __lanefold_launch<Parameters...>(config, (const void *)kernel, static_cast<Arguments &&>(arguments)...);
}

__LANEFOLD_OVERLOAD API(FuncGetAttributes)(API(FuncAttributes) *attributes, T *kernel) {
    return API(FuncGetAttributes)(attributes, (const void *)kernel);
}

__LANEFOLD_OVERLOAD API(FuncSetAttribute)(T *kernel, API(FuncAttribute) attribute, int value) {
    return API(FuncSetAttribute)((const void *)kernel, attribute, value);
}

__LANEFOLD_OVERLOAD API(FuncSetCacheConfig)(T *kernel, API(FuncCache) config) {
    return API(FuncSetCacheConfig)((const void *)kernel, config);
}

__LANEFOLD_OVERLOAD API(FuncSetSharedMemConfig)(T *kernel, API(SharedMemConfig) config) {
    return API(FuncSetSharedMemConfig)((const void *)kernel, config);
}

// Occupancy

__LANEFOLD_OVERLOAD API(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, T kernel, int threads, size_t shared) {
    return API(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, (const void *)kernel, threads, shared);
}

__LANEFOLD_OVERLOAD API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *blocks, T kernel, int threads,
    size_t shared, unsigned flags) {
    return API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(blocks, (const void *)kernel, threads, shared, flags);
}

__LANEFOLD_OVERLOAD API(OccupancyAvailableDynamicSMemPerBlock)(size_t *shared, T kernel, int blocks, int threads) {
    return API(OccupancyAvailableDynamicSMemPerBlock)(shared, (const void *)kernel, blocks, threads);
}

// Of the block sizes that keep the most threads resident, finds the largest.
template <class SharedOfThreads, class T>
static inline API(Error_t) API(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(int *grid, int *block, T kernel,
    SharedOfThreads shared_of, int limit = 0, unsigned flags = 0) {
    if (!grid || !block) return API(ErrorInvalidValue);
    API(FuncAttributes) attributes;
    if (API(Error_t) error = API(FuncGetAttributes)(&attributes, (const void *)kernel)) return error;
    if (limit <= 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
    int warp = __lanefold_attribute(__LANEFOLD_ATTRIBUTE(WarpSize)), best_blocks = 0, best_threads = 0;
    for (int threads = limit; threads > 0; threads = (threads - 1) / warp * warp) {
        int blocks;
        if (API(Error_t) error = API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(&blocks, kernel, threads,
                shared_of(threads), flags))
            return error;
        if (blocks * threads > best_blocks * best_threads) best_blocks = blocks, best_threads = threads;
    }
    *grid = best_blocks * __lanefold_attribute(__LANEFOLD_ATTRIBUTE(MultiProcessorCount));
    *block = best_threads;
    return API(Success);
}

template <class SharedOfThreads, class T>
static inline API(Error_t) API(OccupancyMaxPotentialBlockSizeVariableSMem)(int *grid, int *block, T kernel,
    SharedOfThreads shared_of, int limit = 0) {
    return API(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(grid, block, kernel, shared_of, limit);
}

__LANEFOLD_OVERLOAD API(OccupancyMaxPotentialBlockSizeWithFlags)(int *grid, int *block, T kernel, size_t shared = 0,
    int limit = 0, unsigned flags = 0) {
    auto shared_of = [shared](int) { return shared; };
    return API(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(grid, block, kernel, shared_of, limit, flags);
}

__LANEFOLD_OVERLOAD API(OccupancyMaxPotentialBlockSize)(int *grid, int *block, T kernel, size_t shared = 0,
    int limit = 0) {
    return API(OccupancyMaxPotentialBlockSizeWithFlags)(grid, block, kernel, shared, limit);
}

#ifdef __LANEFOLD_HIP_API

__LANEFOLD_OVERLOAD hipHostMalloc(T **pointer, size_t size, unsigned flags = hipHostMallocDefault) {
    return hipHostMalloc((void **)pointer, size, flags);
}

#else

// The forms that CUDA 13 keeps, which take a location for a device.

static inline int __lanefold_device_at(cudaMemLocation location) {
    return location.type == cudaMemLocationTypeDevice ? location.id : int(cudaCpuDeviceId);
}

static inline cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
    return cudaMemAdvise(pointer, size, advice, __lanefold_device_at(location));
}

static inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, cudaMemLocation location, unsigned flags,
    cudaStream_t stream = 0) {
    return flags ? cudaErrorInvalidValue : cudaMemPrefetchAsync(pointer, size, __lanefold_device_at(location), stream);
}

// The forms from before CUDA 12.

static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphNode_t *culprit,
    char *log, size_t room) {
    if (culprit) *culprit = 0;
    if (log && room > 0) *log = '\0';
    return cudaGraphInstantiateWithFlags(executable, graph, 0);
}

static inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *culprit,
    cudaGraphExecUpdateResult *result) {
    cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
    cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
    if (culprit) *culprit = info.errorNode;
    if (result) *result = info.result;
    return error;
}

#endif

#undef __LANEFOLD_SYMBOL
}
