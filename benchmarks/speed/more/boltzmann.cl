__constant int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float WEIGHT[9] = {4 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 36.f, 1 / 36.f, 1 / 36.f, 1 / 36.f};

__kernel void boltzmann(int nx, int ny, float omega, __global const int *solid,
                        __global const float *in, __global float *out)
{
    int x = get_global_id(0), y = get_global_id(1), cell = y * nx + x, cells = nx * ny;
    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int k = 0; k < 9; k++) {
        f[k] = in[k * cells + (y - CY[k] + ny) % ny * nx + (x - CX[k] + nx) % nx];
        density += f[k];
        ux += CX[k] * f[k];
        uy += CY[k] * f[k];
    }
    if (solid[cell]) {
        for (int k = 0; k < 9; k++)
            out[k * cells + cell] = f[OPPOSITE[k]];
        return;
    }
    ux /= density;
    uy /= density;
    for (int k = 0; k < 9; k++) {
        float along = 3.0f * (CX[k] * ux + CY[k] * uy);
        float settled = WEIGHT[k] * density * (1.0f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        out[k * cells + cell] = f[k] + omega * (settled - f[k]);
    }
}
