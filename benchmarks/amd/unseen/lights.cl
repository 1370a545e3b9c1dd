// Samples of a few lights, each picked at random.
kernel void lights(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  struct { float x, y, z, power; } l[5]; float sum = 0;
  for (int i = 0; i < 5; i++) { l[i].x = f[id + i]; l[i].y = f[id + 9 + i]; l[i].z = f[id + 20 + i]; l[i].power = f[i]; }
  for (int s = 0; s < n; s++) { int k = u[s * 64 + id] % 5; sum += (l[k].x + l[k].y * s + l[k].z) * l[k].power; }
  out[id] = sum;
}
