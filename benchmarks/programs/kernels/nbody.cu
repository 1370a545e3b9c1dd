#include "harness.h"

// A body is its position in xyz and its mass in w.
__global__ void nbody(int n, float softening, const float4 *bodies, float4 *accelerations)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[i];

    float4 total = make_float4(0, 0, 0, 0);
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float3 d = make_float3(other.x - self.x, other.y - self.y, other.z - self.z);
        float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + softening);
        float pull = other.w * inverse * inverse * inverse;
        total.x += d.x * pull;
        total.y += d.y * pull;
        total.z += d.z * pull;
    }
    accelerations[i] = total;
}

int main() { serve({KERNEL(nbody)}); }
