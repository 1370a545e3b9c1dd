__kernel void bilateral(int width, int height, int radius, float space, float range,
                        __global const float *in, __global float *out)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float centre = in[y * width + x], sum = 0.0f, total = 0.0f;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int nx = x + dx, ny = y + dy;
            if (nx < 0 || ny < 0 || nx >= width || ny >= height)
                continue;
            float value = in[ny * width + nx], change = value - centre;
            float weight = exp(-(dx * dx + dy * dy) * space - change * change * range);
            sum += weight * value;
            total += weight;
        }
    }
    out[y * width + x] = sum / total;
}
