float combine(float value, bool wants_sum, __local float *scratch)
{
    int lid = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[lid] = value;
    for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < step)
            scratch[lid] = wants_sum ? scratch[lid] + scratch[lid + step] : fmax(scratch[lid], scratch[lid + step]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[0];
}

__kernel void softmax(int columns, __global const float *in, __global float *out, __local float *scratch)
{
    in += get_group_id(0) * columns;
    out += get_group_id(0) * columns;
    float most = -INFINITY, sum = 0.0f;
    for (int i = get_local_id(0); i < columns; i += get_local_size(0))
        most = fmax(most, in[i]);
    most = combine(most, false, scratch);
    for (int i = get_local_id(0); i < columns; i += get_local_size(0))
        sum += out[i] = exp(in[i] - most);
    sum = combine(sum, true, scratch);
    for (int i = get_local_id(0); i < columns; i += get_local_size(0))
        out[i] /= sum;
}
