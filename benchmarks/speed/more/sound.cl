#define AT(x, y, z) (((z) * ny + (y)) * nx + (x))

__kernel void sound(int nx, int ny, int nz, __global const float *speed, __global const float *before,
                   __global const float *now, __global float *next)
{
    int x = get_global_id(0), y = get_global_id(1);
    bool is_inside = x > 0 && y > 0 && x < nx - 1 && y < ny - 1;
    float below = 0.0f, here = now[AT(x, y, 0)];
    for (int z = 0; z < nz; z++) {
        float above = z + 1 < nz ? now[AT(x, y, z + 1)] : 0.0f, result = 0.0f;
        if (is_inside) {
            float around = now[AT(x - 1, y, z)] + now[AT(x + 1, y, z)] + now[AT(x, y - 1, z)] + now[AT(x, y + 1, z)];
            result = 2.0f * here - before[AT(x, y, z)] + speed[AT(x, y, z)] * (around + above + below - 6.0f * here);
        }
        next[AT(x, y, z)] = result;
        below = here;
        here = above;
    }
}
