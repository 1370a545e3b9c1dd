// Three passes over a row that is kept between them.
kernel void softmax(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  float v[48], top = 0, sum = 0;
  for (int i = 0; i < n; i++) top = fmax(top, v[i] = f[i * 256 + id]);
  for (int i = 0; i < n; i++) sum += v[i] = (top - v[i]) * (top - v[i]);
  for (int i = 0; i < n; i++) out[i * 256 + id] = v[i] * sum;
}
