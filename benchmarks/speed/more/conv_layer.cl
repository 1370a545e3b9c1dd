__kernel void conv_layer(int channels, int side, int window, __global const float *in,
                         __global const float *weights, __global const float *bias, __global float *out)
{
    int index = get_global_id(0), out_side = side - window + 1;
    int x = index % out_side, y = index / out_side % out_side, filter = index / (out_side * out_side);
    float sum = bias[filter];
    for (int c = 0; c < channels; c++)
        for (int j = 0; j < window; j++)
            for (int i = 0; i < window; i++)
                sum += in[(c * side + y + j) * side + x + i] * weights[((filter * channels + c) * window + j) * window + i];
    out[index] = max(sum, 0.0f);
}
