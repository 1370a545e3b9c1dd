// The failure function of Knuth, Morris and Pratt.
kernel void kmp(global const float *f, global const uint *u, global float *out, int n) {
  int id = get_global_id(0);
  int fail[24], pat[24], m = n % 24 + 10, k = 0, hits = 0;
  for (int i = 0; i < m; i++) pat[i] = u[id * 24 + i] & 1;
  fail[0] = 0;
  for (int i = 1; i < m; i++) { while (k && pat[i] != pat[k]) k = fail[k - 1]; k += pat[i] == pat[k]; fail[i] = k; hits += k; }
  out[id] = hits;
}
