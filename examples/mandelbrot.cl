// Draws the Mandelbrot set, with one work-item for each character and one group for each line.
//     lanefold run examples/mandelbrot.cl --global 72,22 --local 72,1
#define LIMIT 200

kernel void mandelbrot(void)
{
    local char line[256];
    int column = get_local_id(0), columns = get_local_size(0);
    float2 c = (float2)(-2.2f + 3.0f * column / columns,
                        -1.15f + 2.3f * (get_global_id(1) + 0.5f) / get_global_size(1));

    float2 z = 0.0f;
    int count = 0;
    for (; count < LIMIT && dot(z, z) <= 4.0f; count++)
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    line[column] = count == LIMIT ? '@' : "   ..::--==++**#"[min(count, 15)];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (column == 0) {
        for (int i = 0; i < columns; i++)
            printf("%c", line[i]);
        printf("\n");
    }
}
