#pragma once

extern __constant__ int margin;
extern __managed__ int calls;
__device__ int padded(int length);
__global__ void pad(int *length);
int tag_of_library();
