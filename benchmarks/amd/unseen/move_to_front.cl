// Decoding of move-to-front codes.
kernel void move_to_front(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  uchar t[20]; int sum = 0;
  for (int i = 0; i < 20; i++) t[i] = i;
  for (int s = 0; s < n; s++) { int k = u[s * 64 + id] % 20; uchar c = t[k]; for (; k; k--) t[k] = t[k - 1]; t[0] = c; sum += c * s; }
  out[id] = sum;
}
