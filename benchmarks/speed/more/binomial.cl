__kernel void binomial(int steps, float up, float chance, __global const float2 *options,
                       __global float *prices, __local float *values)
{
    int node = get_local_id(0);
    float2 option = options[get_group_id(0)];
    values[node] = fmax(option.x * exp(up * (2 * node - steps)) - option.y, 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int left = steps; left > 0; left--) {
        float earlier;
        if (node < left)
            earlier = chance * values[node + 1] + (1.0f - chance) * values[node];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (node < left)
            values[node] = earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (node == 0)
        prices[get_group_id(0)] = values[0];
}
