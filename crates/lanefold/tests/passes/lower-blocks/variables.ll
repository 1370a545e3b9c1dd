; PASS: lower-blocks
; RETURNS: 61
; CHECK-LABEL: define i32 @main(
; CHECK-NOT: {{%variable|%function|call i32 %}}
; CHECK: %bystander = alloca ptr
; CHECK-NOT: {{%variable|%function|call i32 %|switch}}
; CHECK: call i32 @add(ptr %five, i32 1)
; CHECK: switch i32
; CHECK-NOT: {{%variable|%function|call i32 %|@spir_}}
;
; Blocks and their functions pass through variables and fields, and round a loop:
; ((1 + 5) + 5) * 5 + 5 + 1 = 61. Other variables and fields stay.

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)

define internal i32 @add(ptr %context, i32 %x) {
  %c = load i32, ptr %context
  %r = add i32 %x, %c
  ret i32 %r
}

define internal i32 @multiply(ptr %context, i32 %x) {
  %c = load i32, ptr %context
  %r = mul i32 %x, %c
  ret i32 %r
}

define i32 @main() {
entry:
  %five = alloca i32
  %variable = alloca ptr
  %function = alloca ptr
  %pair = alloca { i32, ptr }
  %bystander = alloca ptr
  call void @llvm.lifetime.start.p0(ptr %variable)
  store i32 5, ptr %five
  store i32 1, ptr %pair
  store ptr %five, ptr %bystander
  %adds = call ptr @spir_block_bind(ptr @add, i32 4, i32 4, ptr %five)
  %multiplies = call ptr @spir_block_bind(ptr @multiply, i32 4, i32 4, ptr %five)
  store ptr %multiplies, ptr %variable
  store ptr %adds, ptr %variable
  %first = load ptr, ptr %variable
  %f = call ptr @spir_get_block_invoke(ptr %first)
  store ptr %f, ptr %function
  %f.again = load ptr, ptr %function
  %f.context = call ptr @spir_get_block_context(ptr %first)
  %start = call i32 %f.again(ptr %f.context, i32 1)
  %field = getelementptr { i32, ptr }, ptr %pair, i32 0, i32 1
  store ptr %multiplies, ptr %field
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %y, %loop ]
  %block = load ptr, ptr %variable
  %g = call ptr @spir_get_block_invoke(ptr %block)
  %g.context = call ptr @spir_get_block_context(ptr %block)
  %y = call i32 %g(ptr %g.context, i32 %x)
  %other = load ptr, ptr %field
  store ptr %other, ptr %variable
  store ptr %block, ptr %field
  %more = icmp ult i32 %y, 60
  br i1 %more, label %loop, label %done
done:
  %one = load i32, ptr %pair
  %r = add i32 %y, %one
  ret i32 %r
}
