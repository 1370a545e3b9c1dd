// Calls through pointers, recursion, and waiting for the grid.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual int shared_area() const { return 0; }
    __device__ virtual ~Shape() {}
};

struct Named {
    __device__ virtual int letter() const { return 'n'; }
};

struct Square : Named, Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }

    // It has the type of `area`, which it calls, and still does not recurse.
    __device__ int shared_area() const override {
        __shared__ const Shape *last;
        if (threadIdx.x == blockDim.x - 1) last = this;
        __syncthreads();
        return last->area();
    }
};

struct Pair : Shape {
    Shape *first, *second;
    __device__ Pair(Shape *first, Shape *second) : first(first), second(second) {}
    __device__ int area() const override { return first->area() + second->area(); }
    __device__ ~Pair() { delete first, delete second; }
};

__device__ int twice(int x) { return 2 * x; }
__device__ int plus_id(int x) { return x + threadIdx.x; }
__device__ int negated(int x) { return -x; }

__device__ Shape *shapes[64], *squares[64];
__device__ int (*chosen[3])(int) = {twice, plus_id, twice};

__global__ void make(int *) {
    int i = threadIdx.x;
    squares[i] = new Square(i);
    shapes[i] = i % 2 ? static_cast<Shape *>(new Square(i)) : new Pair(new Square(i), new Square(1));
    chosen[2] = negated;
}

__global__ void use(int *out) {
    int i = threadIdx.x;
    int (Shape::*member)() const = &Shape::area;
    out[i] = chosen[i % 3]((shapes[i]->*member)()) + squares[i]->shared_area();
    __syncthreads();
    delete shapes[i];
}

__shared__ int visits[64];

__device__ int descend(int depth, int bad) {
    assert(depth != bad);
    visits[threadIdx.x]++;
    if (depth == 0 && threadIdx.x == 5 && visits[5] < 4) printf("block %u\n", blockIdx.x);
    return depth == 0 ? blockDim.x * blockIdx.x : descend(depth - 1, bad) + descend(depth - 1, bad);
}

__global__ void recurse(int *out, int bad) {
    visits[threadIdx.x] = 0;
    int sum = descend(threadIdx.x % 3, bad);
    out[blockIdx.x * 64 + threadIdx.x] = sum + visits[threadIdx.x];
}

// Each round moves every value to the next block. Then all spin until the last block has come.
__global__ void rotate(int *values, int rounds) {
    __shared__ int seen;
    __device__ static volatile int has_come;
    auto grid = cooperative_groups::this_grid();
    if (threadIdx.x == 0) seen = blockIdx.x;
    for (int round = 0; round < rounds; round++) {
        int value = values[grid.thread_rank()];
        grid.sync();
        values[(grid.thread_rank() + blockDim.x) % grid.size()] = value + grid.is_valid();
        grid.sync();
    }
    if (blockIdx.x == gridDim.x - 1) has_come = 1;
    while (!has_come) {}
    values[grid.thread_rank()] += 1000 * seen;
}

// Only the second tile of two warps works, so no barrier of the block could serve it.
__global__ void large_tiles(int *out) {
    namespace cg = cooperative_groups;
    __shared__ int copy[128];
    auto block = cg::this_thread_block();
    auto tile = cg::tiled_partition<64>(block);
    cg::memcpy_async(block, copy, out, sizeof copy);
    cg::wait(block);
    if (tile.meta_group_rank() == 0) return;
    int x = copy[127 - threadIdx.x];
    out[tile.thread_rank()] = cg::reduce(tile, x, cg::plus<int>()) + tile.shfl(x, 40) + tile.any(x == 3) + tile.all(x > 3);
    out[threadIdx.x] = cg::exclusive_scan(tile, x);
}
