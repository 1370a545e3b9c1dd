
; Runs a kernel for one group of 2 x 3 x 2 work-items, and prints a hash of what they wrote.

@kernel = global ptr null
@work_item = global i32 0
@state = global i32 0
@outputs = global [12 x [OUTPUT_BYTES x i8]] zeroinitializer
@dispatch = addrspace(4) constant { i32, [3 x i16], [54 x i8] }
  { i32 0, [3 x i16] [i16 2, i16 3, i16 2], [54 x i8] zeroinitializer }
@format = constant [4 x i8] c"%x\0a\00"

declare i32 @printf(ptr, ...)

define void @launch(ptr %kernel) {
start:
  store ptr %kernel, ptr @kernel
  store i32 -1, ptr @work_item
  call void @run_next_work_item()
  br label %hash
hash:
  %at = phi i32 [0, %start], [%next, %hash]
  %sum = phi i32 [0, %start], [%mixed, %hash]
  %address = getelementptr i8, ptr @outputs, i32 %at
  %byte = load i8, ptr %address
  store i8 0, ptr %address
  %word = zext i8 %byte to i32
  %scaled = mul i32 %sum, 16777619
  %mixed = add i32 %scaled, %word
  %next = add i32 %at, 1
  %end = mul i32 12, OUTPUT_BYTES
  %done = icmp eq i32 %next, %end
  br i1 %done, label %print, label %hash
print:
  call i32 (ptr, ...) @printf(ptr @format, i32 %mixed)
  ret void
}

define void @run_next_work_item() {
  %this = load i32, ptr @work_item
  %next = add i32 %this, 1
  %exists = icmp ult i32 %next, 12
  br i1 %exists, label %run, label %done
run:
  store i32 %next, ptr @work_item
  %output = getelementptr [OUTPUT_BYTES x i8], ptr @outputs, i32 %next
  %kernel = load ptr, ptr @kernel
  call void %kernel(ptr %output)
  store i32 %this, ptr @work_item
  br label %done
done:
  ret void
}

; A pseudo-random number below a bound.
define i32 @below(i32 %bound) {
  %old = load i32, ptr @state
  %scaled = mul i32 %old, 1664525
  %new = add i32 %scaled, 1013904223
  store i32 %new, ptr @state
  %high = lshr i32 %new, 16
  %result = urem i32 %high, %bound
  ret i32 %result
}

define i32 @coordinate(i32 %stride, i32 %size) {
  %work_item = load i32, ptr @work_item
  %quotient = udiv i32 %work_item, %stride
  %coordinate = urem i32 %quotient, %size
  ret i32 %coordinate
}

define i32 @id.x() {
  %id = call i32 @coordinate(i32 1, i32 2)
  ret i32 %id
}

define i32 @id.y() {
  %id = call i32 @coordinate(i32 2, i32 3)
  ret i32 %id
}

define i32 @id.z() {
  %id = call i32 @coordinate(i32 6, i32 2)
  ret i32 %id
}

define i32 @size.x() {
  ret i32 2
}

define i32 @size.y() {
  ret i32 3
}

define i32 @size.z() {
  ret i32 2
}

define ptr addrspace(4) @packet() {
  ret ptr addrspace(4) @dispatch
}
