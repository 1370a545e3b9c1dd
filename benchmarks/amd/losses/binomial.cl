// At risk: waves. A vector is copied between each vectorised loop and its remainder.
kernel void binomial(global const float *spot, global float *out, int n) {
  int id = get_global_id(0);
  float value[33];
  for (int i = 0; i <= n; i++) value[i] = fmax(spot[id] + 8.0f * i - 500, 0);
  for (int step = n; step > 0; step--)
    for (int i = 0; i < step; i++) value[i] = 0.49f * value[i] + 0.5f * value[i + 1];
  out[id] = value[0];
}
