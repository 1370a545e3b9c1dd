#define BLOCK 8
#define REACH 4

__kernel void motion(int width, __global const uchar *current, __global const uchar *previous, __global int *vectors)
{
    int x = (get_global_id(0) + 1) * BLOCK, y = (get_global_id(1) + 1) * BLOCK;
    int best = 0;
    uint least = UINT_MAX;
    for (int dy = -REACH; dy <= REACH; dy++) {
        for (int dx = -REACH; dx <= REACH; dx++) {
            uint cost = 0;
            for (int j = 0; j < BLOCK; j++)
                for (int i = 0; i < BLOCK; i++)
                    cost += abs_diff(current[(y + j) * width + x + i], previous[(y + dy + j) * width + x + dx + i]);
            if (cost < least) {
                least = cost;
                best = (dy + REACH) * (2 * REACH + 1) + dx + REACH;
            }
        }
    }
    vectors[get_global_id(1) * get_global_size(0) + get_global_id(0)] = best;
}
