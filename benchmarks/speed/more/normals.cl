uint4 scramble(uint4 counter, uint2 key)
{
    for (int round = 0; round < 10; round++) {
        uint2 factors = (uint2)(0xD2511F53u, 0xCD9E8D57u);
        uint2 high = mul_hi(factors, counter.xz), low = factors * counter.xz;
        counter = (uint4)(high.y ^ counter.y ^ key.x, low.y, high.x ^ counter.w ^ key.y, low.x);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter;
}

__kernel void normals(uint seed, __global float4 *out)
{
    uint id = get_global_id(0);
    float4 even = (convert_float4(scramble((uint4)(id, 0, 0, 0), (uint2)(seed, 0)) >> 9) + 0.5f) * 0x1p-23f;
    float2 radius = sqrt(-2.0f * log(even.xy)), angle = 2.0f * M_PI_F * even.zw;
    out[id] = (float4)(radius * cos(angle), radius * sin(angle));
}
