#include "harness.h"

#define ROUNDS 20
#define MULTIPLIER 0xB7E15163u
#define KEY_STEP 0x9E3779B9u

// A counter-based random number generator: two words from the thread's index and a key.
__global__ void hash(unsigned key, uint2 *out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned a = i;
    unsigned b = ~i;
    for (int r = 0; r < ROUNDS; r++) {
        unsigned high = __umulhi(a, MULTIPLIER);
        unsigned low = a * MULTIPLIER;
        a = high ^ b ^ key;
        b = (low << 13 | low >> 19) + high;
        key += KEY_STEP;
    }
    out[i] = make_uint2(a, b);
}

int main() { serve({KERNEL(hash)}); }
