// Blocks that capture scalars, structs and pointers, call each other, and stand at program scope.

typedef struct {
    int scale;
    short offsets[3];
} Line;

int (^const twice)(int) = ^(int x) { return 2 * x; };

kernel void captures(int bias, global const int *in, global int *out)
{
    size_t i = get_global_id(0);
    Line line = {in[i], {1, 2, 3}};
    int (^on_line)(int) = ^(int x) { return line.scale * x + line.offsets[x % 3] + bias; };
    void (^store)(int) = ^(int value) { out[i] = value; };
    int sum = 0;
    for (int x = 0; x < 5; x++)
        sum += on_line(x);
    store(twice(sum));
}

kernel void nested(global const int *in, global int *out)
{
    local int tile[64];
    size_t i = get_local_id(0);
    tile[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *row = tile;
    int (^around)(int) = ^(int distance) {
        int (^at)(int) = ^(int offset) { return row[(i + offset) % 64]; };
        return at(distance) - at(64 - distance);
    };
    out[get_global_id(0)] = around(1) + ^{ return row[0]; }();
}
