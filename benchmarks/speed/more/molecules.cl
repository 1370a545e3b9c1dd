__kernel void molecules(int count, int neighbours, float cutoff, __global const float4 *position,
                        __global const int *lists, __global float4 *force)
{
    int i = get_global_id(0);
    if (i >= count)
        return;
    float3 own = position[i].xyz, total = 0.0f;
    for (int n = 0; n < neighbours; n++) {
        float3 gap = own - position[lists[n * count + i]].xyz;
        float square = dot(gap, gap);
        if (square < cutoff) {
            float inverse = 1.0f / (square + 0.5f), sixth = inverse * inverse * inverse;
            total += gap * (inverse * sixth * (sixth - 0.5f) * (cutoff - square));
        }
    }
    force[i] = (float4)(total, 0.0f);
}
