; A function of numbers that is not to be inlined is called once for all lanes, with their mask.
;
; CHECK: plan: Vector({{.*}}) []
; CHECK: define internal {{.*}} @churn.[[LANES:[0-9]+]](<[[LANES]] x i1> {{.*}}, <[[LANES]] x i32>
; CHECK: call {{.*}} @churn.[[LANES]](

define internal i32 @churn(i32 %x0) noinline {
  %s0 = lshr i32 %x0, 3
  %m0 = mul i32 %x0, %x0
  %x1 = xor i32 %m0, %s0
  %s1 = lshr i32 %x1, 4
  %m1 = mul i32 %x1, %x1
  %x2 = xor i32 %m1, %s1
  %s2 = lshr i32 %x2, 5
  %m2 = mul i32 %x2, %x2
  %x3 = xor i32 %m2, %s2
  %s3 = lshr i32 %x3, 6
  %m3 = mul i32 %x3, %x3
  %x4 = xor i32 %m3, %s3
  %s4 = lshr i32 %x4, 7
  %m4 = mul i32 %x4, %x4
  %x5 = xor i32 %m4, %s4
  %s5 = lshr i32 %x5, 3
  %m5 = mul i32 %x5, %x5
  %x6 = xor i32 %m5, %s5
  %s6 = lshr i32 %x6, 4
  %m6 = mul i32 %x6, %x6
  %x7 = xor i32 %m6, %s6
  %s7 = lshr i32 %x7, 5
  %m7 = mul i32 %x7, %x7
  %x8 = xor i32 %m7, %s7
  %s8 = lshr i32 %x8, 6
  %m8 = mul i32 %x8, %x8
  %x9 = xor i32 %m8, %s8
  %s9 = lshr i32 %x9, 7
  %m9 = mul i32 %x9, %x9
  %x10 = xor i32 %m9, %s9
  %s10 = lshr i32 %x10, 3
  %m10 = mul i32 %x10, %x10
  %x11 = xor i32 %m10, %s10
  %s11 = lshr i32 %x11, 4
  %m11 = mul i32 %x11, %x11
  %x12 = xor i32 %m11, %s11
  %s12 = lshr i32 %x12, 5
  %m12 = mul i32 %x12, %x12
  %x13 = xor i32 %m12, %s12
  %s13 = lshr i32 %x13, 6
  %m13 = mul i32 %x13, %x13
  %x14 = xor i32 %m13, %s13
  ret i32 %x14
}

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %value = load i32, ptr addrspace(1) %from
  %result = call i32 @churn(i32 %value)
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}
