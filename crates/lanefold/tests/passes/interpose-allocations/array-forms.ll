; PASS: interpose-allocations
; CHECK-LABEL: define {{.*}}@exercise(
; CHECK: call {{.*}}@__hipstdpar_operator_new(i64 1)
; CHECK: call {{.*}}@__hipstdpar_operator_new_array(i64 2)
;
; A run time may have replacements of its own for the array forms.

declare ptr @_Znwm(i64)
declare ptr @_Znam(i64)
declare ptr @__hipstdpar_operator_new(i64)
declare ptr @__hipstdpar_operator_new_array(i64)

define void @exercise() {
  %one = call ptr @_Znwm(i64 1)
  %several = call ptr @_Znam(i64 2)
  ret void
}
