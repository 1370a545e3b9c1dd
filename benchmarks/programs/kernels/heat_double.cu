#include "harness.h"

// One explicit time step of the heat equation on a 3-D grid whose faces are held fixed.
__global__ void heat(int nx, int ny, int nz, double rate, const double *in, double *out)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    int plane = nx * ny;
    int i = z * plane + y * nx + x;

    double centre = in[i];
    if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
        out[i] = centre;
        return;
    }

    double around = in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane];
    out[i] = centre + rate * (around - 6.0 * centre);
}

int main() { serve({KERNEL(heat)}); }
