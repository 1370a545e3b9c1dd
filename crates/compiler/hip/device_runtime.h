// The part of CUDA's run-time API that kernels can call. As with NVIDIA's compiler, it needs relocatable device code.

#pragma once

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

#if defined __CUDACC_RDC__ && defined __LANEFOLD_PROGRAM

namespace __lanefold {

struct launch_request {
    void *kernel, *arguments;
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
};

__device__ void *argument_buffer(size_t bytes) __asm__("lanefold.argument_buffer");
__device__ int launch(const launch_request *) __asm__("lanefold.launch");
// An event is a stream that gets no launches.
__device__ void *create_stream() __asm__("lanefold.create_stream");
__device__ void order_streams(void *later, void *earlier) __asm__("lanefold.order_streams");
__device__ int wait_for_children() __asm__("lanefold.wait_for_children");
__device__ cudaError_t *last_error(unsigned thread) __asm__("lanefold.last_error");

__LANEFOLD_DEVICE cudaError_t &own_last_error() {
    return *last_error((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

__LANEFOLD_DEVICE cudaError_t noted(int error) { return error ? own_last_error() = cudaError_t(error) : cudaSuccess; }

template <class Handle> __LANEFOLD_DEVICE cudaError_t create(Handle *result, bool is_valid) {
    if (is_valid) *result = static_cast<Handle>(create_stream());
    return noted(is_valid ? cudaSuccess : cudaErrorInvalidValue);
}

// These streams are ordered by their own rules alone.
__LANEFOLD_DEVICE cudaError_t order(void *later, void *earlier, cudaStream_t stream) {
    if (stream == cudaStreamTailLaunch || stream == cudaStreamFireAndForget) return noted(cudaErrorInvalidValue);
    order_streams(later, earlier);
    return cudaSuccess;
}
}

extern "C" {
// Clang turns `<<<...>>>` in a kernel into calls of these two.
__LANEFOLD_CALLED void *cudaGetParameterBuffer(size_t, size_t bytes) { return __lanefold::argument_buffer(bytes); }

__LANEFOLD_CALLED cudaError_t cudaLaunchDevice(void *kernel, void *arguments, dim3 grid, dim3 block,
                                               unsigned shared_bytes, cudaStream_t stream) {
    __lanefold::launch_request request = {kernel, arguments, grid, block, shared_bytes, stream};
    return __lanefold::noted(__lanefold::launch(&request));
}

__LANEFOLD_DEVICE cudaError_t cudaDeviceSynchronize() { return __lanefold::noted(__lanefold::wait_for_children()); }
__LANEFOLD_DEVICE cudaError_t cudaPeekAtLastError() { return __lanefold::own_last_error(); }

__LANEFOLD_DEVICE cudaError_t cudaGetLastError() {
    cudaError_t &last = __lanefold::own_last_error(), error = last;
    last = cudaSuccess;
    return error;
}

// The errors that these functions can give.
#define __LANEFOLD_DEVICE_ERRORS(X)                                                                \
    X(cudaSuccess, "no error")                                                                     \
    X(cudaErrorInvalidValue, "invalid argument")                                                   \
    X(cudaErrorMemoryAllocation, "out of memory")                                                  \
    X(cudaErrorInvalidConfiguration, "invalid configuration argument")                             \
    X(cudaErrorLaunchPendingCountExceeded, "too many launches are pending")                        \
    X(cudaErrorInvalidDeviceFunction, "invalid device function")                                   \
    X(cudaErrorLaunchFailure, "unspecified launch failure")
#define __LANEFOLD_ERROR_NAME(code, text) error == code ? #code:
#define __LANEFOLD_ERROR_TEXT(code, text) error == code ? text:

__LANEFOLD_DEVICE const char *cudaGetErrorName(cudaError_t error) {
    return __LANEFOLD_DEVICE_ERRORS(__LANEFOLD_ERROR_NAME) "unrecognized error code";
}

__LANEFOLD_DEVICE const char *cudaGetErrorString(cudaError_t error) {
    return __LANEFOLD_DEVICE_ERRORS(__LANEFOLD_ERROR_TEXT) "unrecognized error code";
}

__LANEFOLD_DEVICE cudaError_t cudaGetDevice(int *device) { return *device = 0, cudaSuccess; }
__LANEFOLD_DEVICE cudaError_t cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
__LANEFOLD_DEVICE cudaError_t cudaRuntimeGetVersion(int *version) { return *version = CUDART_VERSION, cudaSuccess; }

__LANEFOLD_DEVICE cudaError_t cudaMalloc(void **result, size_t bytes) {
    return __lanefold::noted((*result = malloc(bytes)) ? cudaSuccess : cudaErrorMemoryAllocation);
}

__LANEFOLD_DEVICE cudaError_t cudaFree(void *memory) { return free(memory), cudaSuccess; }

__LANEFOLD_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return __lanefold::create(stream, flags == cudaStreamNonBlocking);
}

__LANEFOLD_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return __lanefold::create(event, flags == cudaEventDisableTiming);
}

// A handle holds nothing once its grid has ended.
__LANEFOLD_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
__LANEFOLD_DEVICE cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }

__LANEFOLD_DEVICE cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0) {
    return __lanefold::order(event, stream, stream);
}

__LANEFOLD_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned = 0) {
    return __lanefold::order(stream, event, stream);
}
}

template <class T> __LANEFOLD_DEVICE cudaError_t cudaMalloc(T **result, size_t bytes) {
    return cudaMalloc((void **)result, bytes);
}

// Copies and fills are kernels, which as templates only a program that needs them has.
namespace __lanefold {
template <int> __global__ void copy_bytes(void *to, const void *from, size_t bytes) { __builtin_memmove(to, from, bytes); }
template <int> __global__ void fill_bytes(void *to, int byte, size_t bytes) { __builtin_memset(to, byte, bytes); }
}

template <int Unused = 0>
__LANEFOLD_DEVICE cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind, cudaStream_t stream = 0) {
    struct { void *to; const void *from; size_t bytes; } arguments = {to, from, bytes};
    return cudaLaunchDevice((void *)__lanefold::copy_bytes<Unused>, &arguments, 1, 1, 0, stream);
}

template <int Unused = 0>
__LANEFOLD_DEVICE cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream = 0) {
    struct { void *to; int byte; size_t bytes; } arguments = {to, byte, bytes};
    return cudaLaunchDevice((void *)__lanefold::fill_bytes<Unused>, &arguments, 1, 1, 0, stream);
}

#endif
