// Stages of butterflies on 16 complex numbers.
kernel void butterfly(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  float2 x[16];
  for (int i = 0; i < 16; i++) x[i] = (float2)(f[id + 512 * i], f[id + 512 * i + 256]);
  for (int s = 1; s < (n & 15); s *= 2) for (int i = 0; i < 16; i++) if (!(i & s)) { float2 a = x[i], b = x[i | s]; x[i] = a + b; x[i | s] = a * 2 + b; }
  for (int i = 0; i < 16; i++) out[id + 256 * i] = x[i].x + x[i].y;
}
