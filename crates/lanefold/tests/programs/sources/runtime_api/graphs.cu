// Graphs that are built node by node, and captured ones.

#include "check.h"

__global__ void append(int *digits, int digit) { *digits = *digits * 10 + digit; }

static cudaStream_t stream, branch;
static int *digits;

static int run(cudaGraphExec_t executable) {
    *digits = 0;
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    return *digits;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
    cudaGraphExec_t executable;
    OK(cudaGraphInstantiate(&executable, graph, flags));
    return executable;
}

template <class Work> static cudaGraph_t capture(Work work, cudaError_t expected = cudaSuccess) {
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    SAME(expected, cudaStreamEndCapture(stream, &graph));
    SAME(expected == cudaSuccess, graph != nullptr);
    return graph;
}

static void built() {
    cudaGraph_t graph, clone, parent;
    cudaGraphNode_t last, first, host, fill, copy, found;
    int digit = 2, seen = -1;
    void *arguments[] = {&digits, &digit};
    cudaKernelNodeParams kernel = {(void *)append, 1, 1, 0, arguments};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&last, graph, nullptr, 0, &kernel));
    digit = 1;
    OK(cudaGraphAddKernelNode(&first, graph, nullptr, 0, &kernel));
    OK(cudaGraphAddDependencies(graph, &first, &last, 1));
    SAME(cudaErrorInvalidValue, cudaGraphAddDependencies(graph, &first, &last, 1));
    cudaMemsetParams nine = {digits, 0, 9, 4, 1, 1};
    OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &nine));
    OK(cudaGraphAddDependencies(graph, &fill, &first, 1));
    OK(cudaGraphAddMemcpyNode1D(&copy, graph, &last, 1, &seen, digits, 4, cudaMemcpyDeviceToHost));
    cudaHostNodeParams negate = {[](void *value) { *(int *)value *= -1; }, &seen};
    OK(cudaGraphAddHostNode(&host, graph, &copy, 1, &negate));
    cudaGraphExec_t executable = instantiate(graph);
    SAME(912, run(executable));
    SAME(-912, seen);

    size_t count = 2;
    cudaGraphNode_t roots[2];
    OK(cudaGraphGetRootNodes(graph, roots, &count));
    CHECK(count == 1 && roots[0] == fill && !roots[1]);
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, &count));
    SAME(4, count);

    // The executable has copies of the parameters.
    OK(cudaGraphKernelNodeGetParams(last, &kernel));
    SAME(2, *(int *)kernel.kernelParams[1]);
    digit = 5, kernel.kernelParams[1] = &digit;
    OK(cudaGraphKernelNodeSetParams(last, &kernel));
    SAME(912, run(executable));
    digit = 6, kernel.kernelParams = arguments;
    OK(cudaGraphExecKernelNodeSetParams(executable, first, &kernel));
    SAME(cudaErrorInvalidValue, cudaGraphExecKernelNodeSetParams(executable, fill, &kernel));
    OK(cudaGraphNodeSetEnabled(executable, fill, 0));
    SAME(62, run(executable));

    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&found, fill, clone));
    OK(cudaGraphDestroyNode(found));
    OK(cudaGraphCreate(&parent, 0));
    OK(cudaGraphAddChildGraphNode(&found, parent, nullptr, 0, graph));
    OK(cudaGraphAddChildGraphNode(&found, parent, &found, 1, clone));
    OK(cudaStreamBeginCaptureToGraph(stream, parent, &found, nullptr, 1, cudaStreamCaptureModeRelaxed));
    append<<<1, 1, 0, stream>>>(digits, 7);
    OK(cudaStreamEndCapture(stream, &parent));
    executable = instantiate(parent);
    SAME(915157, run(executable));
    OK(cudaGraphExecChildGraphNodeSetParams(executable, found, graph));
    SAME(9157, run(executable));

    OK(cudaGraphAddDependencies(graph, &host, &fill, 1));
    SAME(cudaErrorInvalidValue, cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(cudaGraphDestroy(graph));
    SAME(cudaErrorInvalidValue, cudaGraphDestroyNode(fill));
}

static void captured() {
    cudaEvent_t fork, join;
    OK(cudaEventCreate(&fork));
    OK(cudaEventCreate(&join));
    auto diamond = [&](int digit, bool joins) {
        append<<<1, 1, 0, stream>>>(digits, digit);
        OK(cudaEventRecord(fork, stream));
        OK(cudaStreamWaitEvent(branch, fork));
        append<<<1, 1, 0, branch>>>(digits, 2);
        OK(cudaEventRecord(join, branch));
        if (joins) OK(cudaStreamWaitEvent(stream, join));
        append<<<1, 1, 0, stream>>>(digits, 3);
    };
    *digits = 0;
    cudaGraph_t graph = capture([&] { diamond(1, true); });
    OK(cudaDeviceSynchronize());
    SAME(0, *digits);
    SAME(cudaErrorCapturedEvent, cudaEventSynchronize(join));
    cudaGraphExec_t executable = instantiate(graph);
    OK(cudaGraphDebugDotPrint(graph, "graph.dot", 0));
    OK(cudaGraphDestroy(graph));
    SAME(123, run(executable));

    cudaGraphExecUpdateResultInfo info;
    OK(cudaGraphExecUpdate(executable, capture([&] { diamond(7, true); }), &info));
    SAME(723, run(executable));
    graph = capture([&] { OK(cudaGraphLaunch(executable, stream)); });
    SAME(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(executable, graph, &info));
    SAME(cudaGraphExecUpdateErrorTopologyChanged, info.result);
    SAME(723, run(instantiate(graph)));

    cudaStreamCaptureStatus status;
    void *pointer;
    capture([&] { diamond(1, false); }, cudaErrorStreamCaptureUnjoined);
    capture([&] {
        OK(cudaStreamIsCapturing(stream, &status));
        SAME(cudaStreamCaptureStatusActive, status);
        SAME(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(stream));
        OK(cudaStreamIsCapturing(stream, &status));
        SAME(cudaStreamCaptureStatusInvalidated, status);
    }, cudaErrorStreamCaptureInvalidated);
    capture([&] { SAME(cudaErrorStreamCaptureImplicit, cudaMemset(digits, 0, 4)); }, cudaErrorStreamCaptureInvalidated);
    capture([&] { SAME(cudaErrorStreamCaptureUnsupported, cudaMalloc(&pointer, 4)); }, cudaErrorStreamCaptureInvalidated);
    SAME(cudaErrorStreamCaptureUnsupported, cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SAME(cudaErrorIllegalState, cudaStreamEndCapture(stream, &graph));
}

static uint64_t graph_bytes() {
    uint64_t bytes;
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &bytes));
    return bytes;
}

static void memory_nodes() {
    int *own;
    auto compute = [&] {
        OK(cudaMallocAsync(&own, 4, stream));
        OK(cudaMemsetAsync(own, 0, 4, stream));
        append<<<1, 1, 0, stream>>>(own, 4);
        OK(cudaMemcpyAsync(digits, own, 4, cudaMemcpyDefault, stream));
    };
    cudaGraphExec_t tidy = instantiate(capture([&] { compute(), OK(cudaFreeAsync(own, stream)); }));
    SAME(4, run(tidy));
    SAME(4, run(tidy));
    SAME(0, graph_bytes());

    cudaGraph_t graph = capture(compute);
    cudaGraphExec_t leaky = instantiate(graph);
    SAME(4, run(leaky));
    SAME(cudaErrorInvalidValue, cudaGraphLaunch(leaky, stream));
    OK(cudaFree(own));
    SAME(4, run(leaky));
    OK(cudaGraphExecDestroy(leaky));
    leaky = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    SAME(4, run(leaky));

    // The memory outlives the graph that allocated it.
    OK(cudaGraphExecDestroy(leaky));
    OK(cudaGraphDestroy(graph));
    SAME(4, graph_bytes());
    OK(cudaMemset(own, 0, 4));
    OK(cudaFree(own));
    SAME(0, graph_bytes());
}

int main() {
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamCreate(&branch));
    OK(cudaMallocManaged(&digits, sizeof *digits));
    built();
    captured();
    memory_nodes();
}
