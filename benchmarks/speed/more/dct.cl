__kernel void dct(uint width, __constant float *basis, __global const float *in, __global float *out)
{
    __local float block[8][8], half_done[8][8];
    uint i = get_local_id(0), j = get_local_id(1);
    uint at = get_global_id(1) * width + get_global_id(0);
    block[j][i] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (uint k = 0; k < 8; k++)
        sum += basis[j * 8 + k] * block[k][i];
    half_done[j][i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0.0f;
    for (uint k = 0; k < 8; k++)
        sum += half_done[j][k] * basis[i * 8 + k];
    out[at] = sum;
}
