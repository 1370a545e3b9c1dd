// PASS: lower-blocks
// CLANG: -cl-std=CL2.0 --target=x86_64-linux-gnu -O0
// CLANG: -cl-std=CL2.0 --target=spir -O0
// CLANG: -cl-std=CL2.0 --target=spir64 -O2 -Xclang -disable-llvm-passes
// CLANG: -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -nogpulib -O0
// CHECK: @__block_literal_global = {{.*}}null }
// CHECK-NOT: {{store .*_invoke}}
// CHECK: call {{.*}}@__k_block_invoke(
// CHECK-NOT: {{store .*_invoke}}
// CHECK: call {{.*}}@increment_block_invoke(
// CHECK-NOT: {{store .*_invoke}}
//
// Clang calls blocks directly, so none of the addresses that it stores is read: not when a captured
// struct is indexed, copied or passed on, nor when blocks nest.

typedef struct {
  int values[4];
} Row;

int sum(Row row);

int (^const increment)(int) = ^(int x) { return x + 1; };

kernel void k(global int *out, Row row, int n) {
  int (^pick)(int) = ^(int i) {
    Row copy = row;
    int (^inner)(void) = ^{ return n; };
    return increment(row.values[i]) + sum(row) + copy.values[n] + inner();
  };
  out[0] = pick(n);
}
