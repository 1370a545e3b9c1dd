; PASS: promote-alloca
; RETURNS: 3
; CHECK-NOT: = alloca
;
; Follows a chain of indices through the array that holds them, and compares one of the pointers.

define i32 @main() {
  %a = alloca [4 x i32]
  store <4 x i32> <i32 2, i32 3, i32 1, i32 0>, ptr %a, align 4
  %first = load i32, ptr %a
  %p = getelementptr inbounds i32, ptr %a, i32 %first
  %second = load i32, ptr %p
  %q = getelementptr inbounds i32, ptr %a, i32 %second
  %third = load i32, ptr %q
  %is_lower = icmp ult ptr %q, %p
  %result = select i1 %is_lower, i32 %third, i32 100
  ret i32 %result
}
