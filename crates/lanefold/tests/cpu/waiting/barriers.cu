// Threads of a block that meet at different barriers. Each kernel counts the threads whose result is wrong.

#define KERNEL(name) __global__ void name(int *wrong, int *zeros)
#define EXPECT(got, wanted) atomicAdd(wrong, (got) != (wanted))

__device__ int rank() { return threadIdx.y * blockDim.x + threadIdx.x; }

KERNEL(a_producer_and_a_consumer) {
    __shared__ int slots[64];
    int t = rank(), rounds = 5 + *zeros, sum = 0;
    if (t < 64) {
        for (int round = 0; round < rounds; round++) {
            slots[t] = t * round;
            __syncthreads();
            __syncthreads();
        }
    } else {
        int seen[8];
        for (int left = rounds; left > 0; left--) {
            __syncthreads();
            seen[left] = slots[t - 64];
            __syncthreads();
        }
        for (int left = rounds; left > 0; left--) sum += seen[left] * left;
        EXPECT(sum, (t - 64) * 20);
    }
}

// The second warp or wave skips one, and stays a step ahead to the end.
KERNEL(out_of_step) {
    __shared__ int cells[4];
    int t = rank();
    if (t < 4) cells[t] = 0;
    __syncthreads();
    if (t < 64) __syncthreads();
    for (int step = 0; step < 3 + *zeros; step++) {
        if (t == 64) cells[step] = 7 + step;
        if (t == 0) EXPECT(cells[step], 7 + step);
        __syncthreads();
    }
}

// Those with one element start their second round while the others are at their second element.
KERNEL(in_different_iterations) {
    int t = rank(), threads = blockDim.x * blockDim.y, count = threads + 64 + *zeros, sum = 0;
    for (int round = 0; round < 3 + zeros[1]; round++) {
        for (int at = t; at < count; at += threads) {
            __syncthreads();
            sum += at * round;
        }
    }
    EXPECT(sum, 3 * (t < 64 ? 2 * t + threads : t));
}
