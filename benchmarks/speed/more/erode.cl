#define TILE 16
#define RADIUS 2
#define SPAN (TILE + 2 * RADIUS)

__kernel void erode(int width, int height, __global const uchar *in, __global uchar *out)
{
    __local uchar tile[SPAN][SPAN];
    int lx = get_local_id(0), ly = get_local_id(1);
    int left = get_group_id(0) * TILE - RADIUS, top = get_group_id(1) * TILE - RADIUS;
    for (int y = ly; y < SPAN; y += TILE)
        for (int x = lx; x < SPAN; x += TILE)
            tile[y][x] = in[clamp(top + y, 0, height - 1) * width + clamp(left + x, 0, width - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    uchar least = 255;
    for (int y = 0; y <= 2 * RADIUS; y++)
        for (int x = 0; x <= 2 * RADIUS; x++)
            least = min(least, tile[ly + y][lx + x]);
    out[get_global_id(1) * width + get_global_id(0)] = least;
}
