; PASS: lower-blocks
; RETURNS: 9
; CHECK-LABEL: define i32 @main(
; CHECK: store ptr null, ptr %unread.invoke
; CHECK: store ptr @get, ptr %read.invoke
; CHECK: store ptr @get, ptr %copied.invoke
;
; A stored address stays if anything may read it: here a callee, by way of a variable, and a copy.

%literal = type <{ i32, i32, ptr, i32 }>

define internal i32 @get(ptr %literal) {
  %capture = getelementptr %literal, ptr %literal, i32 0, i32 3
  %r = load i32, ptr %capture
  ret i32 %r
}

define internal i32 @call_indirectly(ptr %variable) {
  %literal = load ptr, ptr %variable
  %field = getelementptr i8, ptr %literal, i64 8
  %f = load ptr, ptr %field
  %r = call i32 %f(ptr %literal)
  ret i32 %r
}

define i32 @main() {
  %variable = alloca ptr
  %unread = alloca %literal
  %read = alloca %literal
  %copied = alloca %literal
  %copy = alloca %literal

  store i32 20, ptr %unread
  %unread.align = getelementptr i8, ptr %unread, i64 4
  store i32 8, ptr %unread.align
  %unread.invoke = getelementptr i8, ptr %unread, i64 8
  store ptr @get, ptr %unread.invoke
  %unread.capture = getelementptr i8, ptr %unread, i64 16
  store i32 2, ptr %unread.capture
  %a = call i32 @get(ptr %unread)

  store i32 20, ptr %read
  %read.align = getelementptr i8, ptr %read, i64 4
  store i32 8, ptr %read.align
  %read.invoke = getelementptr i8, ptr %read, i64 8
  store ptr @get, ptr %read.invoke
  %read.capture = getelementptr i8, ptr %read, i64 16
  store i32 3, ptr %read.capture
  store ptr %read, ptr %variable
  %b = call i32 @call_indirectly(ptr %variable)

  store i32 20, ptr %copied
  %copied.align = getelementptr i8, ptr %copied, i64 4
  store i32 8, ptr %copied.align
  %copied.invoke = getelementptr i8, ptr %copied, i64 8
  store ptr @get, ptr %copied.invoke
  %copied.capture = getelementptr i8, ptr %copied, i64 16
  store i32 4, ptr %copied.capture
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %copied, i64 20, i1 false)
  %other = alloca ptr
  store ptr %copy, ptr %other
  %c = call i32 @call_indirectly(ptr %other)

  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}
