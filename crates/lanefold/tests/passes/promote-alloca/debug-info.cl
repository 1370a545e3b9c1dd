// PASS: promote-alloca
// TARGET: gfx90a
// CLANG: --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -g -O1 -Xclang -disable-llvm-passes -fno-discard-value-names
// REMARKS
// LLC
// CHECK-NOT: = alloca
//
// Unoptimised code with debug records. Each remark names the array at its declaration.

typedef struct { float scale; int steps; } Params;

static void advance(Params *params) { params->scale *= params->steps; }

kernel void run(global float *out, int i, int j) {
  // DIAG-DAG: :[[@LINE+1]]:3: remark: 'window' (20 bytes) moved to 5 registers
  float window[5];
  // DIAG-DAG: :[[@LINE+1]]:3: remark: 'params' (8 bytes) moved to 2 registers
  Params params = {out[0], i};
  advance(&params);
  window[i] = params.scale;
  *out = window[j];
}
