int depth(int n) { return n < 2 ? n : depth(n - 1) * depth(n - 2) + 1; }

kernel void shuffles(global int *out, global const int *in, global const int *at) {
  local int tile[65];
  int i = get_global_id(0);
  tile[get_local_id(0)] = in[at[i]];
  barrier(CLK_LOCAL_MEM_FENCE);
  int x = tile[get_local_id(0) + 1];
  out[x] = 1;
  atomic_inc(out + x + 1);
  out[get_global_id(0)] = depth(x);
}

kernel void assembles(void) {
  __asm__ volatile("nop");
}

kernel void prints(global int *p) {
  printf("%d\n", p[get_global_id(0)]);
}

kernel void locks(global int *lock) {
  while (atomic_xchg(lock, 1)) {}
}

kernel void doubles(global float *p) {
  p[get_global_id(1) * 64 + get_global_id(0)] *= 2;
}
