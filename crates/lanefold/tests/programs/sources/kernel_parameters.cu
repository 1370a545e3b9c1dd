// Parameters of every kind of type, and pointers to functions that pass through the host.

#include "check.h"

#include <functional>

enum class Small : char { one = 1 };
struct Empty {};
struct alignas(64) Table { short numbers[1000]; int *extra; };
struct Point { int x, y; __device__ int sum() const { return x + y; } };

struct Counted {
    int value;
    Counted(int value) : value(value) {}
    __host__ __device__ Counted(const Counted &other) : value(other.value) {}
    __host__ __device__ ~Counted() {}
};

__global__ void take(bool yes, Empty, Small small, const __grid_constant__ Table table, decltype(nullptr) null,
                     __int128 big, int &in, int &&moved, Counted counted, float3 three, int Point::*member, long long &out) {
    Point point = {3, 4};
    out = yes + int(small) + table.numbers[in] + *table.extra + ((void *)null == nullptr) + (big >> 100) + moved + counted.value +
          three.z + point.*member + (size_t(&table) % 64);
}

template <class F> __global__ void each(F function) { function(threadIdx.x); }

// Each thread has a copy of its own.
__global__ void change(Point point, int *out) {
    point.x += threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = point.sum();
}

using Operation = int (*)(int, int);
__device__ int add(int a, int b) { return a + b; }
__device__ int multiply(int a, int b) { return a * b; }
__device__ Operation adding = add, multiplying = multiply;
__constant__ Operation chosen;
__constant__ int factors[2] = {5, 6};
__global__ void apply(Operation passed, int *out) { *out = passed(chosen(factors[0], factors[1]), 100); }

int main() {
    int *x;
    long long *out;
    OK(cudaMallocManaged(&x, 64 * sizeof *x));
    OK(cudaMallocManaged(&out, sizeof *out));
    Table table = {};
    table.numbers[777] = 10, table.extra = x + 1;
    x[0] = 777, x[1] = 200, x[2] = 3000;
    take<<<1, 1>>>(true, {}, Small::one, table, nullptr, __int128(40000) << 100, x[0], std::move(x[2]), 500000,
                   {0, 0, 6000000}, &Point::y, *out);
    OK(cudaDeviceSynchronize());
    SAME(6543217, *out);

    char offset = 7;
    each<<<1, 64>>>([=] __device__(int i) { x[i] = i + offset + table.numbers[777]; });
    OK(cudaDeviceSynchronize());
    SAME(63 + 17, x[63]);
    change<<<1, 64>>>({1, 2}, x);
    OK(cudaDeviceSynchronize());
    SAME(43, x[40]);

    Operation operations[2];
    OK(cudaMemcpyFromSymbol(&operations[0], adding, sizeof(Operation)));
    OK(cudaMemcpyFromSymbol(&operations[1], multiplying, sizeof(Operation)));
    for (int first : {0, 1}) {
        OK(cudaMemcpyToSymbol(chosen, &operations[first], sizeof(Operation)));
        OK(cudaMemcpyToSymbol(factors, &first, sizeof first));
        apply<<<1, 1>>>(operations[1 - first], x);
        OK(cudaDeviceSynchronize());
        SAME(first ? 106 : 600, *x);
    }
}
