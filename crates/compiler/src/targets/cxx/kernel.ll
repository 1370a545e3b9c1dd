; The kernel for a work-item function: each work-item takes one of count indices.

declare void @lanefold.item(ptr, i64)
declare i64 @_Z12get_local_idj(i32)

define spir_kernel void @"$NAME"(ptr noalias readonly align $BODY_ALIGNMENT dereferenceable($BODY_BYTES) %body, i64 %first, i32 %count) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %lane = trunc i64 %id to i32
  %is_wanted = icmp ult i32 %lane, %count
  br i1 %is_wanted, label %work, label %done

work:
  %index = add nuw nsw i64 %first, %id
  call void @lanefold.item(ptr %body, i64 %index)
  br label %done

done:
  ret void
}
