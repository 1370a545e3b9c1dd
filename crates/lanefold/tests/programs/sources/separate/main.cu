#include "check.h"
#include "shapes.cuh"

int launch_pad(int *length);
static __device__ int tag = 300;
static __managed__ struct { char letter; double weight; int length; } box = {'b', 2.5, 40};
static __global__ void change_tag() { tag = padded(tag); }

// This launches a kernel of another source before that source's own constructors have run.
const int early_tag = tag_of_library();

int main() {
    SAME(12, early_tag);
    SAME(100, calls);
    CHECK(box.letter == 'b' && box.weight == 2.5);
    int got = 3;
    OK(cudaMemcpyToSymbol(margin, &got, sizeof got));
    change_tag<<<1, 1>>>();
    OK(launch_pad(&box.length));
    OK(cudaMemcpyFromSymbol(&got, tag, sizeof got));
    SAME(306, got);
    SAME(46, box.length);
    SAME(102, calls);
    puts("linked");
}
