// A three-term recurrence, summed backwards.
kernel void legendre(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  float p[26], x = f[id] * 0.0005f + 1, sum = 0; int m = n % 26 + 15;
  p[0] = 1; p[1] = x;
  for (int l = 2; l <= m; l++) p[l] = 1.5f * x * p[l - 1] - 0.5f * p[l - 2];
  for (int l = m; l >= 0; l--) sum += p[l] * f[l];
  out[id] = sum;
}
