// A private array for each place that one can go to.
float pick(global float *p, int i) {
  float window[6];
  for (int j = 0; j < 6; j++) window[j] = p[j];
  return window[i];
}

__attribute__((noinline)) void fill(int *lent, int n, local int *total) {
  for (int i = 0; i < n; i++) lent[i] = atomic_inc(total);
}

__attribute__((reqd_work_group_size(64, 1, 1), amdgpu_waves_per_eu(1, 1)))
kernel void places(global float *p, global int *at, int n) {
  local int total;
  local float tile[2000];
  int lent[20];
  int seen[100];
  float pair[2] = {p[0], p[1]};
  tile[n] = p[n];
  fill(lent, n, &total);
  for (int i = 0; i < n; i++) seen[at[i]] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  p[0] = pick(p, n) + pick(p + 9, n + 1) + lent[n] + seen[n] + tile[at[1]] + fmax(pair[0], pair[1]);
}

#ifndef ATTRIBUTE
#define ATTRIBUTE
#endif
__attribute__((ATTRIBUTE)) kernel void crowded(global int *p, int n) {
  int history[100];
  int squares[64];
  for (int i = 0; i < 64; i++) squares[i] = i * i;
  int recent[60];
  for (int i = 0; i < n; i++) history[p[i]] = recent[p[i + n]] = i;
  p[get_global_id(0)] = history[n] + recent[n] + squares[n];
}

kernel void borrows(global int *p, local int *shared) { *shared = *p; }
