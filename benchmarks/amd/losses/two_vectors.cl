// At risk: waves. Each array is widened to 32 registers, and padding that is spelled out takes more still.
kernel void exchange(global int *out, global const int *in, int n) {
  uint t = get_global_id(0);
  int a[17], b[17];
  for (int i = 0; i < 17; i++) { a[i] = in[t + i]; b[i] = in[t + i + 99]; }
  for (int i = 0; i < n; i++) {
    int j = i % 17, x = a[j];
    if (x > b[16 - j]) { a[j] = b[16 - j]; b[16 - j] = x; }
  }
  out[t] = a[n % 17] + b[n % 17];
}
