__kernel void rotate_image(int width, int height, float cosine, float sine,
                           __global const uchar4 *in, __global uchar4 *out)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 from_centre = (float2)(x - width / 2, y - height / 2);
    float u = dot(from_centre, (float2)(cosine, -sine)) + width / 2;
    float v = dot(from_centre, (float2)(sine, cosine)) + height / 2;
    u = clamp(u, 0.0f, width - 2.0f);
    v = clamp(v, 0.0f, height - 2.0f);
    int left = (int)floor(u), top = (int)floor(v), at = top * width + left;
    float4 upper = mix(convert_float4(in[at]), convert_float4(in[at + 1]), u - left);
    float4 lower = mix(convert_float4(in[at + width]), convert_float4(in[at + width + 1]), u - left);
    out[y * width + x] = convert_uchar4_sat_rte(mix(upper, lower, v - top));
}
