; PASS: promote-alloca
; RETURNS: 122
; CHECK-NOT: = alloca
;
; A recursive callee with two exits and two pointers. One field is written on only one path, and
; one argument points into the middle of its array.

; Adds n + (n - step) + ... to *total.
define internal void @sum_down(ptr %total, i32 %n, ptr %step) {
  %rest = alloca i32
  %same_step = alloca i32
  %stop = icmp sle i32 %n, 0
  br i1 %stop, label %done, label %deeper
deeper:
  %by = load i32, ptr %step
  %next = sub i32 %n, %by
  store i32 %n, ptr %rest
  store i32 %by, ptr %same_step
  call void @sum_down(ptr %rest, i32 %next, ptr %same_step)
  %old = load i32, ptr %total
  %more = load i32, ptr %rest
  %new = add i32 %old, %more
  store i32 %new, ptr %total
  ret void
done:
  ret void
}

define i32 @main() {
  %totals = alloca [3 x i32]
  %step = alloca i32
  store [3 x i32] [i32 1, i32 100, i32 2], ptr %totals
  store i32 3, ptr %step
  %middle = getelementptr inbounds i32, ptr %totals, i32 1
  call void @sum_down(ptr %middle, i32 10, ptr %step)
  %result = load i32, ptr %middle
  ret i32 %result
}
