// Prints what the options have made of each side. It also has what nvcc lets pass and clang would not.

#include "check.h"
#include <omp.h>

#define TEXT(...) #__VA_ARGS__
#define VALUE(...) TEXT(__VA_ARGS__)
#define PERCENT "%"

int only_on_host(int n) throw(int) { return n; }
template <class T> __host__ __device__ T for_both(T n) { return only_on_host(n); }
__device__ int never_returns(int *slot) { *slot = 7; }

__global__ void report(int *slot) {
    never_returns(slot);
#ifdef __CUDA_ARCH__
    printf("device: %d %s %ld "PERCENT"d\n", __CUDA_ARCH__, VALUE(LIST), __cplusplus, *slot + FROM_HOST_OPTIONS);
#endif
}

__managed__ int slot;

int main() {
    register int threads = 0;
    float narrowed[] = {for_both(threads)};
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 2) narrowed[0] = omp_get_num_threads();
    report<<<1, 1>>>(&slot);
    OK(cudaDeviceSynchronize());
    printf("host: %s %d %g\n", TITLE, FIRST + SECOND, narrowed[0]);
}
