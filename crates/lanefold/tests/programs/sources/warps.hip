#include "check.h"
#include <hip/hip_runtime.h>

__managed__ int lanes;

__global__ void count_lanes() { lanes = __popcll(__ballot(1)); }

extern "C" int lanes_of_warp() {
    count_lanes<<<1, 128>>>();
    OK(hipDeviceSynchronize());
    return lanes;
}
