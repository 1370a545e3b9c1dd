// Images, samplers, pipes, sub-groups and printf. These are only validated.

typedef struct { float weights[4]; int count; } Filter;
typedef struct { int count, items[0]; } List;

__attribute__((used)) kernel void listed(global List *lists) { lists[1].items[lists->count] = 1; }

constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

__attribute__((noinline)) float4 pixel(read_only image2d_t image, sampler_t sampler, int2 at)
{
    return read_imagef(image, sampler, at);
}

kernel void filtered(read_only image2d_t from, write_only image3d_t to, read_write image1d_t line,
                     sampler_t given, Filter filter)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = pixel(from, nearest, at) + read_imagef(line, at.x);
    for (int i = 0; i < filter.count; i++)
        sum += filter.weights[i] * pixel(from, given, at + i);
    if (get_image_channel_data_type(from) == CLK_FLOAT )
        write_imagef(to, (int4)(at, get_image_dim(from)), sum);
}

kernel void piped(read_only pipe int from, write_only pipe int to)
{
    int packet;
    if (read_pipe(from, &packet) == 0)
        write_pipe(to, &packet);
}

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void printed(global float4 *data, int n)
{
    float sum = sub_group_reduce_add(data[get_sub_group_local_id()].x);
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    printf("%d %f %v4hlf %s %c\n", n, sum, *data, n ? "some" : "none", (char)n);
    printf(n ? "done\n" : "none\n\n");
}
