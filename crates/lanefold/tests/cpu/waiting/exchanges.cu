// Values that pass between the threads of a warp through plain shared memory, with no barrier. Each kernel counts the
// threads whose result is wrong.

#define KERNEL(name) __global__ void name(int *wrong, int *zeros)
#define EXPECT(got, wanted) atomicAdd(wrong, (got) != (wanted))

__device__ int rank() { return threadIdx.y * blockDim.x + threadIdx.x; }
__device__ int first_warp() { return min(32, int(blockDim.x * blockDim.y)); }

KERNEL(the_tail_of_a_sum) {
    __shared__ double part[128];
    int t = rank(), count = first_warp();
    part[t] = t;
    __syncthreads();
    for (int by = 16; by > 0; by /= 2)
        if (t < by && t + by < count) part[t] += part[t + by];
    if (t == 0) EXPECT(part[0], count * (count - 1) / 2);
}

KERNEL(a_transposition) {
    extern __shared__ double cells[];
    int t = rank(), count = first_warp();
    if (t >= count) return;
    for (int k = 0; k < 5; k++) cells[5 * t + k] = t + zeros[k];
    for (int k = 0; k < 5; k++) EXPECT(cells[t + k * count], (t + k * count) / 5);
}

KERNEL(a_chain_that_suits_scalar_code) {
    __shared__ long long slots[128];
    int t = rank(), count = first_warp(), other = count - 1 - t;
    if (t >= count) return;
    slots[t] = 1000000007ll * t / (t + 3 + zeros[t * 7]);
    if (slots[other] != 1000000007ll * other / (other + 3)) *wrong = 1;
}

KERNEL(a_rotation_in_place) {
    __shared__ int ring[128];
    int t = rank(), count = first_warp();
    ring[t] = t;
    __syncthreads();
    if (t < count) ring[t] = ring[(t + count - 1) % count];
    __syncthreads();
    if (t < count) EXPECT(ring[t], (t + count - 1) % count);
}
