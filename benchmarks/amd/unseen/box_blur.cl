// A running sum over a ring of samples.
kernel void box_blur(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  float w[15], sum = 0; int width = n % 15, at = 0;
  for (int i = 0; i < width; i++) sum += w[i] = f[i * 256 + id];
  for (int s = 0; s < n; s++) { float x = f[(s + 20) * 256 + id]; sum += x - w[at]; w[at] = x; if (++at == width) at = 0; out[s * 256 + id] = sum; }
}
