// PASS: promote-alloca
// TARGET: gfx90a
// CLANG: -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O3 -Xclang -target-feature -Xclang -promote-alloca -mllvm -disable-promote-alloca-to-vector
// LLC
//
// The back end reads a vector of up to 8 by selects, even at a uniform index.

#define ID __builtin_amdgcn_workitem_id_x()

// A tree needs fewer tests than a vector does.
// CHECK-LABEL: define {{.*}}@tree(
// CHECK-NOT: {{alloca|<6 x float>}}
// CHECK: ret void
kernel void tree(global float4 *p, global const uint *picks, int n, local int *tile) {
  float4 rows[6];
  for (int i = 0; i < 6; i++) rows[i] = p[ID * 6 + i];
  for (int i = 0; i < n; i++) p[i * 64 + ID] = rows[picks[i] % 6];
}

// Where columns have no room for padding, one long vector still has indexed moves.
// CHECK-LABEL: define {{.*}}@one_vector(
// CHECK: extractelement <32 x float>
kernel void one_vector(global float4 *p, int n, local int *tile) {
  float4 rows[8], sum = 0, product = 1;
  for (int i = 0; i < 8; i++) rows[i] = p[ID * 8 + i];
  for (int i = 0; i < n; i++) sum += rows[i % 7] * product, product *= p[i * 64 + ID];
  p[ID] = sum + rows[n];
}

// Elements that nothing writes are arbitrary, not undefined, which can crash the back end.
// CHECK-LABEL: define {{.*}}@partly_filled(
// CHECK: freeze <6 x float> undef
kernel void partly_filled(global float4 *p, global const uint *picks, int n, local int *tile) {
  float4 rows[6];
  for (int i = 0; i < 4; i++) rows[i] = p[ID * 4 + i];
  for (int i = 0; i < n; i++) p[i * 64 + ID] = rows[(picks[i] + ID) & 3] += 1;
}
