// Graphs of work, built node by node or captured from streams.

typedef enum API(GraphNodeType) {
    API(GraphNodeTypeKernel) = 0,
    API(GraphNodeTypeMemcpy) = 1,
    API(GraphNodeTypeMemset) = 2,
    API(GraphNodeTypeHost) = 3,
    API(GraphNodeTypeGraph) = 4,
    API(GraphNodeTypeEmpty) = 5,
    API(GraphNodeTypeWaitEvent) = 6,
    API(GraphNodeTypeEventRecord) = 7,
    API(GraphNodeTypeMemAlloc) = 10,
    API(GraphNodeTypeMemFree) = 11,
} API(GraphNodeType);

typedef enum API(GraphInstantiateFlags) {
    API(GraphInstantiateFlagAutoFreeOnLaunch) = 1,
    API(GraphInstantiateFlagUseNodePriority) = 8,
} API(GraphInstantiateFlags);

typedef enum API(GraphExecUpdateResult) {
    API(GraphExecUpdateSuccess),
    API(GraphExecUpdateError),
    API(GraphExecUpdateErrorTopologyChanged),
    API(GraphExecUpdateErrorNodeTypeChanged),
    API(GraphExecUpdateErrorFunctionChanged),
    API(GraphExecUpdateErrorParametersChanged),
    API(GraphExecUpdateErrorNotSupported),
    API(GraphExecUpdateErrorUnsupportedFunctionChange),
    API(GraphExecUpdateErrorAttributesChanged),
} API(GraphExecUpdateResult);

typedef enum API(GraphMemAttributeType) {
    API(GraphMemAttrUsedMemCurrent),
    API(GraphMemAttrUsedMemHigh),
    API(GraphMemAttrReservedMemCurrent),
    API(GraphMemAttrReservedMemHigh),
} API(GraphMemAttributeType);

typedef enum API(StreamCaptureMode) {
    API(StreamCaptureModeGlobal),
    API(StreamCaptureModeThreadLocal),
    API(StreamCaptureModeRelaxed),
} API(StreamCaptureMode);

typedef enum API(StreamCaptureStatus) {
    API(StreamCaptureStatusNone),
    API(StreamCaptureStatusActive),
    API(StreamCaptureStatusInvalidated),
} API(StreamCaptureStatus);

enum { API(StreamAddCaptureDependencies), API(StreamSetCaptureDependencies) };
enum { API(GraphDebugDotFlagsVerbose) = 1 };

typedef struct API(KernelNodeParams) {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
} API(KernelNodeParams);

typedef struct API(MemsetParams) {
    void *dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
} API(MemsetParams);

typedef struct API(HostNodeParams) { API(HostFn_t) fn; void *userData; } API(HostNodeParams);

typedef struct API(MemAllocNodeParams) {
    API(MemPoolProps) poolProps;
    const API(MemAccessDesc) *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
} API(MemAllocNodeParams);

API(Error_t) API(StreamBeginCapture)(API(Stream_t) stream, API(StreamCaptureMode) mode) PER_THREAD(StreamBeginCapture);
// No edge has data.
API(Error_t) API(StreamBeginCaptureToGraph)(API(Stream_t) stream, API(Graph_t) graph, const API(GraphNode_t) *dependencies,
    const void *edge_data, size_t count, API(StreamCaptureMode) mode) PER_THREAD(StreamBeginCaptureToGraph);
API(Error_t) API(StreamEndCapture)(API(Stream_t) stream, API(Graph_t) *graph) PER_THREAD(StreamEndCapture);
API(Error_t) API(StreamIsCapturing)(API(Stream_t) stream, API(StreamCaptureStatus) *status)
    PER_THREAD(StreamIsCapturing);
API(Error_t) API(StreamGetCaptureInfo_v2)(API(Stream_t) stream, API(StreamCaptureStatus) *status,
    unsigned long long *id DEFAULT(0), API(Graph_t) *graph DEFAULT(0), const API(GraphNode_t) **dependencies DEFAULT(0),
    size_t *count DEFAULT(0)) PER_THREAD(StreamGetCaptureInfo_v2);
API(Error_t) API(StreamUpdateCaptureDependencies)(API(Stream_t) stream, API(GraphNode_t) *dependencies, size_t count,
    unsigned flags DEFAULT(0)) PER_THREAD(StreamUpdateCaptureDependencies);
API(Error_t) API(ThreadExchangeStreamCaptureMode)(API(StreamCaptureMode) *mode);

API(Error_t) API(GraphCreate)(API(Graph_t) *graph, unsigned flags);
API(Error_t) API(GraphClone)(API(Graph_t) *clone, API(Graph_t) original);
API(Error_t) API(GraphDestroy)(API(Graph_t) graph);
API(Error_t) API(GraphDebugDotPrint)(API(Graph_t) graph, const char *path, unsigned flags);
API(Error_t) API(GraphGetNodes)(API(Graph_t) graph, API(GraphNode_t) *nodes, size_t *count);
API(Error_t) API(GraphGetRootNodes)(API(Graph_t) graph, API(GraphNode_t) *nodes, size_t *count);
API(Error_t) API(GraphGetEdges)(API(Graph_t) graph, API(GraphNode_t) *from, API(GraphNode_t) *to, size_t *count);
API(Error_t) API(GraphAddDependencies)(API(Graph_t) graph, const API(GraphNode_t) *from, const API(GraphNode_t) *to,
    size_t count);
API(Error_t) API(GraphRemoveDependencies)(API(Graph_t) graph, const API(GraphNode_t) *from, const API(GraphNode_t) *to,
    size_t count);
API(Error_t) API(GraphDestroyNode)(API(GraphNode_t) node);
API(Error_t) API(GraphNodeGetType)(API(GraphNode_t) node, API(GraphNodeType) *type);
API(Error_t) API(GraphNodeGetDependencies)(API(GraphNode_t) node, API(GraphNode_t) *nodes, size_t *count);
API(Error_t) API(GraphNodeGetDependentNodes)(API(GraphNode_t) node, API(GraphNode_t) *nodes, size_t *count);
API(Error_t) API(GraphNodeFindInClone)(API(GraphNode_t) *node, API(GraphNode_t) original, API(Graph_t) clone);

// How the parameters of each function that adds a node begin.
#define __LANEFOLD_NEW_NODE API(GraphNode_t) *node, API(Graph_t) graph, const API(GraphNode_t) *dependencies, size_t count

API(Error_t) API(GraphAddEmptyNode)(__LANEFOLD_NEW_NODE);
API(Error_t) API(GraphAddKernelNode)(__LANEFOLD_NEW_NODE, const API(KernelNodeParams) *parameters);
API(Error_t) API(GraphAddMemcpyNode)(__LANEFOLD_NEW_NODE, const API(Memcpy3DParms) *parameters);
API(Error_t) API(GraphAddMemcpyNode1D)(__LANEFOLD_NEW_NODE, void *dst, const void *src, size_t size,
    API(MemcpyKind) kind);
API(Error_t) API(GraphAddMemcpyNodeToSymbol)(__LANEFOLD_NEW_NODE, const void *symbol, const void *src, size_t size,
    size_t offset, API(MemcpyKind) kind);
API(Error_t) API(GraphAddMemcpyNodeFromSymbol)(__LANEFOLD_NEW_NODE, void *dst, const void *symbol, size_t size,
    size_t offset, API(MemcpyKind) kind);
API(Error_t) API(GraphAddMemsetNode)(__LANEFOLD_NEW_NODE, const API(MemsetParams) *parameters);
API(Error_t) API(GraphAddHostNode)(__LANEFOLD_NEW_NODE, const API(HostNodeParams) *parameters);
API(Error_t) API(GraphAddChildGraphNode)(__LANEFOLD_NEW_NODE, API(Graph_t) child);
API(Error_t) API(GraphAddEventRecordNode)(__LANEFOLD_NEW_NODE, API(Event_t) event);
API(Error_t) API(GraphAddEventWaitNode)(__LANEFOLD_NEW_NODE, API(Event_t) event);
API(Error_t) API(GraphAddMemAllocNode)(__LANEFOLD_NEW_NODE, API(MemAllocNodeParams) *parameters);
API(Error_t) API(GraphAddMemFreeNode)(__LANEFOLD_NEW_NODE, void *pointer);

API(Error_t) API(GraphKernelNodeGetParams)(API(GraphNode_t) node, API(KernelNodeParams) *parameters);
API(Error_t) API(GraphKernelNodeSetParams)(API(GraphNode_t) node, const API(KernelNodeParams) *parameters);
API(Error_t) API(GraphMemcpyNodeSetParams)(API(GraphNode_t) node, const API(Memcpy3DParms) *parameters);
API(Error_t) API(GraphMemcpyNodeSetParams1D)(API(GraphNode_t) node, void *dst, const void *src, size_t size,
    API(MemcpyKind) kind);
API(Error_t) API(GraphMemsetNodeGetParams)(API(GraphNode_t) node, API(MemsetParams) *parameters);
API(Error_t) API(GraphMemsetNodeSetParams)(API(GraphNode_t) node, const API(MemsetParams) *parameters);
API(Error_t) API(GraphHostNodeGetParams)(API(GraphNode_t) node, API(HostNodeParams) *parameters);
API(Error_t) API(GraphHostNodeSetParams)(API(GraphNode_t) node, const API(HostNodeParams) *parameters);

API(Error_t) API(GraphInstantiateWithFlags)(API(GraphExec_t) *executable, API(Graph_t) graph,
    unsigned long long flags DEFAULT(0));
API(Error_t) API(GraphExecDestroy)(API(GraphExec_t) executable);
API(Error_t) API(GraphUpload)(API(GraphExec_t) executable, API(Stream_t) stream) PER_THREAD(GraphUpload);
API(Error_t) API(GraphLaunch)(API(GraphExec_t) executable, API(Stream_t) stream) PER_THREAD(GraphLaunch);
API(Error_t) API(GraphExecKernelNodeSetParams)(API(GraphExec_t) executable, API(GraphNode_t) node,
    const API(KernelNodeParams) *parameters);
API(Error_t) API(GraphExecMemcpyNodeSetParams)(API(GraphExec_t) executable, API(GraphNode_t) node,
    const API(Memcpy3DParms) *parameters);
API(Error_t) API(GraphExecMemcpyNodeSetParams1D)(API(GraphExec_t) executable, API(GraphNode_t) node, void *dst,
    const void *src, size_t size, API(MemcpyKind) kind);
API(Error_t) API(GraphExecMemsetNodeSetParams)(API(GraphExec_t) executable, API(GraphNode_t) node,
    const API(MemsetParams) *parameters);
API(Error_t) API(GraphExecHostNodeSetParams)(API(GraphExec_t) executable, API(GraphNode_t) node,
    const API(HostNodeParams) *parameters);
API(Error_t) API(GraphExecChildGraphNodeSetParams)(API(GraphExec_t) executable, API(GraphNode_t) node, API(Graph_t) child);
API(Error_t) API(GraphNodeGetEnabled)(API(GraphExec_t) executable, API(GraphNode_t) node, unsigned *is_enabled);
API(Error_t) API(GraphNodeSetEnabled)(API(GraphExec_t) executable, API(GraphNode_t) node, unsigned is_enabled);

API(Error_t) API(DeviceGetGraphMemAttribute)(int device, API(GraphMemAttributeType) attribute, void *value);
API(Error_t) API(DeviceSetGraphMemAttribute)(int device, API(GraphMemAttributeType) attribute, void *value);
API(Error_t) API(DeviceGraphMemTrim)(int device);

// CUDA 12 has changed these three, and HIP has not. In C++, CUDA has the older forms too.
#ifdef __LANEFOLD_HIP_API
hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *culprit, char *log,
    size_t room);
hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *culprit,
    hipGraphExecUpdateResult *result);
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id)
    PER_THREAD(StreamGetCaptureInfo);
#else
typedef struct cudaGraphExecUpdateResultInfo_st {
    cudaGraphExecUpdateResult result;
    cudaGraphNode_t errorNode, errorFromNode;
} cudaGraphExecUpdateResultInfo;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags DEFAULT(0));
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *info);
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v2
#endif
