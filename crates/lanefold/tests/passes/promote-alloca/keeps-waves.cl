// PASS: promote-alloca
// TARGET: gfx90a
// CLANG: -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O3 -Xclang -target-feature -Xclang -promote-alloca -mllvm -disable-promote-alloca-to-vector -fno-discard-value-names
// REMARKS
// LLC
//
// The back end takes more registers for these arrays than their bytes fill. The estimate must foresee
// that, so each kernel is held to the occupancy that the back end reports.

#define ID __builtin_amdgcn_workitem_id_x()

// Uniform words are copied from scalar registers for each indexed read.
// DIAG: 'row'{{.*}} stays in scratch
// ASM-LABEL: uniform_table:
// ASM: Occupancy: 8
typedef struct { int v[40]; } Row;
kernel void uniform_table(global int *p, int n, local int *tile) {
  Row row = *(global Row *)p;
  for (int i = 0; i < (n & 31) + 3; i++) p[(i + 1) % 40] = row.v[i % 40] + 1;
}

// Rows are loaded whole, and live beside the columns that are made of them.
// ASM-LABEL: loaded_rows:
// ASM: Occupancy: 8
kernel void loaded_rows(global float4 *out, global const float4 *in, int n, local int *tile) {
  float4 a[10];
  for (int i = 0; i < 10; i++) a[i] = in[ID + i];
  for (int i = 0; i < n; i++) a[i % 10] = a[(i + 3) % 10] * 0.5f + a[i % 10] * 0.25f;
  out[ID] = a[n % 10];
}

// A vector is copied between a vectorised loop and its remainder.
// ASM-LABEL: remainder_loop:
// ASM: Occupancy: 8
kernel void remainder_loop(global float *p, int n, local int *tile) {
  float value[33];
  for (int i = 0; i <= n; i++) value[i] = p[ID] + 8.0f * i;
  for (int step = n; step > 0; step--)
    for (int i = 0; i < step; i++) value[i] = 0.49f * value[i] + 0.5f * value[i + 1];
  p[ID] = value[0];
}

// Each is widened to 32 registers in any case, so neither has room for padding of its own.
// CHECK-LABEL: define {{.*}}@two_vectors(
// CHECK-NOT: <32 x i32>
// CHECK: ret void
kernel void two_vectors(global int *p, int n, local int *tile) {
  int a[17], b[17];
  for (int i = 0; i < 17; i++) a[i] = p[ID + i], b[i] = p[ID + i + 99];
  for (int i = 0; i < n; i++) a[i % 17] += b[16 - i % 17]++;
  p[ID] = a[n % 17] + b[n % 17];
}
