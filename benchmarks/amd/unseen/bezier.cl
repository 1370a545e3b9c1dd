// A point on a curve, by de Casteljau's algorithm.
kernel void bezier(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  float2 p[8]; int m = n % 8;
  for (int i = 0; i <= m; i++) p[i] = (float2)(f[id * 16 + 2 * i], f[id * 16 + 2 * i + 1]);
  for (int r = m; r > 0; r--) for (int i = 0; i < r; i++) p[i] = p[i] * 0.25f + p[i + 1] * 0.75f;
  out[id] = p[0].x + p[0].y;
}
