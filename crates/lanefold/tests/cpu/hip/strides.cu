// Loops in which the threads of a grid or a block take turns. Each adds 1 to every element that it visits.

#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)

__global__ void grid(int *out, int n) {
    for (int i = ID; i < n; i += THREADS) out[i]++;
}

__global__ void after_a_return(int *out, int n) {
    if (threadIdx.x % 3 == 0) return;
    for (size_t i = ID; n - 1 >= long(i); i += THREADS) out[i]++;
}

__global__ void downwards(int *out, int n) {
    for (unsigned i = ID + 4 * THREADS; i < unsigned(n); i -= THREADS) out[i]++;
}

__global__ void wide_step(int *out, int n) {
    for (int i = ID; i < n; i += size_t(gridDim.x) * blockDim.x) out[i]++;
}

// The first threads start below 0.
__global__ void shifted(int *out, int n) {
    for (unsigned i = ID - 5; i < unsigned(n); i += THREADS) out[i]++;
}

// Each thread carries a count through the loop, and another thread reads it.
__global__ void block(int *out, int n) {
    __shared__ int counts[1024];
    int rank = threadIdx.y * blockDim.x + threadIdx.x, size = blockDim.x * blockDim.y, count = 0;
    for (int i = rank; i < n; i += size) count += out[i] + 1;
    counts[rank] = count;
    __syncthreads();
    out[rank] = counts[size - 1 - rank];
}
