// The stages of a Runge-Kutta step.
kernel void stages(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  float4 k[4], y = f[id];
  for (int t = 0; t < 5; t++) for (int s = 0; s < n % 5; s++) { float4 a = y; for (int j = 0; j < s; j++) a += f[s * 4 + j] * 0.0001f * k[j]; k[s] = a.yzwx * (float4)(0.1f, 0.2f, 0.3f, 0.4f); y += k[s]; }
  out[id] = y.x + y.y + y.z + y.w;
}
