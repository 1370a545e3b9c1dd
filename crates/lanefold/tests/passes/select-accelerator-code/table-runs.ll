; PASS: select-accelerator-code
; RETURNS: 42
; CHECK-NOT: @number =
;
; `main` acts as the run time: it reads the first entry's name and fills its slot.

%entry = type { ptr, ptr }
%table = type { i32, ptr, %entry }

@__hipstdpar_symbol_indirection_table = external global %table
@number = global [2 x i32] zeroinitializer

define i32 @read() noinline {
  %v = load i32, ptr getelementptr (i32, ptr @number, i64 1)
  ret i32 %v
}

define i32 @main() {
  %hosts = alloca [2 x i32]
  store [2 x i32] [i32 0, i32 41], ptr %hosts
  %table = load %table, ptr @__hipstdpar_symbol_indirection_table
  %count = extractvalue %table %table, 0
  %entries = extractvalue %table %table, 1
  %first = load %entry, ptr %entries
  %name = extractvalue %entry %first, 0
  %slot = extractvalue %entry %first, 1
  store ptr %hosts, ptr %slot
  %letter = load i8, ptr %name
  %is_number = icmp eq i8 %letter, 110
  %v = call i32 @read()
  %sum = add i32 %v, %count
  %r = select i1 %is_number, i32 %sum, i32 0
  ret i32 %r
}

define spir_kernel void @kernel(ptr %out) {
  store ptr @main, ptr %out
  ret void
}
