// The order of work within and across streams. It is built with each kind of default stream.

#include <atomic>
#include <thread>

#include "check.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
constexpr bool IS_PER_THREAD = true;
#else
constexpr bool IS_PER_THREAD = false;
#endif

__global__ void append(int *digits, int digit, bool speaks = false) {
    *digits = *digits * 10 + digit;
    if (speaks) printf("kernel %d\n", digit);
}

// Holds a stream up until it is opened.
struct Gate {
    std::atomic<bool> is_open{false};

    explicit Gate(cudaStream_t stream) {
        auto wait = [](void *gate) {
            while (!static_cast<Gate *>(gate)->is_open) std::this_thread::yield();
        };
        OK(cudaLaunchHostFunc(stream, wait, this));
    }

    ~Gate() {
        is_open = true;
        OK(cudaDeviceSynchronize());
    }
};

static cudaStream_t blocking, other, apart;
static int *digits;

static int take_digits() {
    int value = *digits;
    *digits = 0;
    return value;
}

static void default_streams() {
    {
        Gate gate(blocking);
        append<<<1, 1, 0, blocking>>>(digits, 3);
        append<<<1, 1, 0, other>>>(digits, 1);
        OK(cudaStreamSynchronize(other));
        SAME(cudaErrorNotReady, cudaStreamQuery(cudaStreamLegacy));
        SAME(IS_PER_THREAD ? cudaSuccess : cudaErrorNotReady, cudaStreamQuery(0));
        OK(cudaGetLastError());
        append<<<1, 1, 0, cudaStreamLegacy>>>(digits, 4);
        append<<<1, 1, 0, other>>>(digits, 5);
        append<<<1, 1, 0, apart>>>(digits, 2);
        OK(cudaStreamSynchronize(apart));
    }
    SAME(12345, take_digits());
    {
        Gate gate(blocking);
        append<<<1, 1, 0, blocking>>>(digits, 2);
        append<<<1, 1>>>(digits, 1);
        std::thread([] { SAME(IS_PER_THREAD ? cudaSuccess : cudaErrorNotReady, cudaStreamQuery(0)); }).join();
        if (IS_PER_THREAD) OK(cudaStreamSynchronize(0));
    }
    SAME(IS_PER_THREAD ? 12 : 21, take_digits());
}

static void events() {
    cudaEvent_t start, end, untimed;
    float milliseconds;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventCreate(&untimed, cudaEventDisableTiming));
    OK(cudaEventSynchronize(start));
    SAME(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, end));
    OK(cudaEventRecord(start, blocking));
    {
        Gate gate(blocking);
        append<<<1, 1, 0, blocking>>>(digits, 1);
        OK(cudaEventRecord(end, blocking));
        OK(cudaEventRecord(untimed, blocking));
        SAME(cudaErrorNotReady, cudaEventQuery(end));
        SAME(cudaErrorNotReady, cudaEventElapsedTime(&milliseconds, start, end));
        OK(cudaStreamWaitEvent(apart, untimed));
        // The wait is for the place that the event had then.
        OK(cudaEventRecord(untimed, other));
        append<<<1, 1, 0, apart>>>(digits, 2);
        SAME(cudaErrorNotReady, cudaStreamQuery(apart));
    }
    SAME(12, take_digits());
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    CHECK(milliseconds > 0);
    SAME(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, untimed));
    OK(cudaEventDestroy(end));
    SAME(cudaErrorInvalidResourceHandle, cudaEventRecord(end));
    SAME(cudaErrorInvalidResourceHandle, cudaStreamQuery((cudaStream_t)start));
}

static void pageable_memory() {
    int *device, value = 5;
    OK(cudaMalloc(&device, sizeof value));
    {
        Gate gate(blocking);
        OK(cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice, blocking));
        value = -1;
        append<<<1, 1, 0, blocking>>>(device, 6);
        gate.is_open = true;
        OK(cudaMemcpyAsync(&value, device, sizeof value, cudaMemcpyDeviceToHost, blocking));
        SAME(56, value);
    }
    OK(cudaFree(device));
}

static void callbacks_and_lifetimes() {
    cudaStream_t brief;
    int priority, least, greatest;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreateWithPriority(&brief, cudaStreamNonBlocking, -100));
    OK(cudaStreamGetPriority(brief, &priority));
    SAME(greatest, priority);
    {
        Gate gate(brief);
        auto callback = [](cudaStream_t stream, cudaError_t status, void *expected) {
            CHECK(stream == expected && status == cudaSuccess);
            SAME(cudaErrorNotPermitted, cudaDeviceSynchronize());
            *digits = 8;
        };
        OK(cudaStreamAddCallback(brief, callback, brief, 0));
        append<<<1, 1, 0, brief>>>(digits, 9);
        OK(cudaStreamDestroy(brief));
        SAME(cudaErrorInvalidResourceHandle, cudaStreamSynchronize(brief));
    }
    SAME(89, take_digits());
}

static void many_threads() {
    std::thread threads[4];
    for (auto &thread : threads)
        thread = std::thread([] {
            int *own, got;
            OK(cudaMalloc(&own, sizeof *own));
            for (int i = 0; i < 100; i++) {
                OK(cudaMemsetAsync(own, 0, sizeof *own, cudaStreamPerThread));
                append<<<1, 1>>>(own, i);
                append<<<1, 1, 0, blocking>>>(digits, 0);
                append<<<1, 1, 0, cudaStreamPerThread>>>(own, 7);
                OK(cudaMemcpy(&got, own, sizeof got, cudaMemcpyDeviceToHost));
                SAME(i * 10 + 7, got);
            }
            OK(cudaFree(own));
        });
    for (auto &thread : threads) thread.join();
}

static int launch_and_give(int digit) {
    append<<<1, 1, 0, cudaStreamLegacy>>>(digits, digit);
    return digit + 1;
}

static struct Farewell {
    ~Farewell() { append<<<1, 1>>>(digits, 3, true); }
} farewell;

int main() {
    OK(cudaStreamCreate(&blocking));
    OK(cudaStreamCreate(&other));
    OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    OK(cudaMallocManaged(&digits, sizeof *digits));
    *digits = 0;
    default_streams();
    events();
    pageable_memory();
    callbacks_and_lifetimes();
    many_threads();

    append<<<1, 1, 0, other>>>(digits, launch_and_give(1), true);
    puts("before the wait");
    OK(cudaDeviceSynchronize());
    puts("after the wait");
    SAME(12, take_digits());
}
