// A private array for each place that one can go to on an NVIDIA GPU.
__device__ __noinline__ void fill(int *lent, int n) {
  for (int i = 0; i < n; i++) lent[i] = i * n;
}

__global__ void __launch_bounds__(64) places(int *p, int n) {
  __shared__ int tile[1000];
  int lent[20], counts[100] = {}, corners[4] = {};
  fill(lent, n);
  for (int i = 0; i < n; i++) {
    int sample = p[i * 64 + threadIdx.x];
    counts[sample % 100]++;
    corners[sample & 3] += tile[sample];
    tile[i] = sample;
  }
  p[threadIdx.x] = lent[n] + counts[n] + corners[n];
}

#ifndef BOUNDS
#define BOUNDS
#endif
template <int size> __global__ void BOUNDS unbounded(int *p, int n) {
  int history[size];
  for (int i = 0; i < n; i++) history[p[i + threadIdx.x]] = i;
  p[threadIdx.x] = history[n];
}
template __global__ void unbounded<40>(int *, int);

__global__ void borrows(int *p) {
  extern __shared__ int rest[];
  rest[threadIdx.x] = *p;
}
