// Each helper serves two of three kernels, so one of them must look its variable up in a table.
#define __device__ __attribute__((device))
#define __global__ extern "C" __attribute__((global))
#define __shared__ __attribute__((shared))

extern "C" int hipLaunchKernel(const void *, struct dim3, struct dim3, void **, unsigned long, void *);
struct dim3 { unsigned x, y, z; };

template <int N> __device__ __attribute__((noinline)) int swap(int at, int value) {
  __shared__ int cells[N];
  int old = cells[at];
  cells[value] = at;
  return old;
}

__global__ void first(int *data) { data[0] = swap<100>(data[0], data[1]); }
__global__ void second(int *data) { data[0] = swap<10>(data[0], data[1]); }
__global__ void both(int *data) {
  int many[25];
  for (int i = 0; i < data[2]; i++) many[data[i]] = i;
  data[0] = swap<100>(data[0], many[data[1]]) + swap<10>(data[0], data[1]);
}
