; PASS: select-accelerator-code
; TARGET: gfx90a
; LLC
; CHECK-NOT: {{^@(count|limit|own|other_name) }}
; CHECK: @__hipstdpar_symbol_indirection_table = {{.*}} { i64 3, ptr addrspace(1) @indirection.entries,
; CHECK: @text = private unnamed_addr addrspace(1) constant
; CHECK: @idle = addrspace(1) global i32 9
; CHECK: @shared = addrspace(3) global
; CHECK: @slot.count = private addrspace(1) externally_initialized global ptr addrspace(1) null
; CHECK: @name.count = private {{.*}} c"count\00"
; CHECK: @indirection.entries = private {{.*}} [3 x %entry] [%entry { ptr {{.*}}@name.count to ptr), ptr {{.*}}@slot.count to ptr) }
; CHECK-LABEL: @kernel(
; CHECK: [[COUNT:%.*]] = load ptr addrspace(1), ptr addrspace(1) @slot.count
; CHECK: [[FIELD:%.*]] = getelementptr i8, ptr addrspace(1) [[COUNT]], i64 4
; CHECK: [[OWN:%.*]] = load ptr addrspace(1), ptr addrspace(1) @slot.own
; CHECK: [[LIMIT:%.*]] = load ptr addrspace(1), ptr addrspace(1) @slot.limit
; CHECK-NEXT: switch
; CHECK: phi ptr addrspace(1) [ [[FIELD]], %entry ], [ [[FIELD]], %entry ], [ [[OWN]], %other ]
; CHECK: [[PAIR:%.*]] = insertvalue { ptr addrspace(1), ptr addrspace(1) } { ptr addrspace(1) null, ptr addrspace(1) @text }, ptr addrspace(1) [[LIMIT]], 0
; CHECK: store { ptr addrspace(1), ptr addrspace(1) } [[PAIR]]
; CHECK: insertelement <2 x ptr addrspace(1)> {{.*}} [[COUNT]], i32 1
;
; With a table, code finds variables through slots: within expressions, aggregates and vectors,
; through aliases, and once for a predecessor that a phi lists twice.

target triple = "amdgcn-amd-amdhsa"

%entry = type { ptr, ptr }

@__hipstdpar_symbol_indirection_table = weak_odr protected addrspace(4) externally_initialized constant { i64, ptr addrspace(1), %entry } zeroinitializer
@count = addrspace(1) global [2 x i32] zeroinitializer
@limit = external unnamed_addr addrspace(1) constant i32
@own = internal addrspace(1) constant i32 1
@text = private unnamed_addr addrspace(1) constant [2 x i8] c"a\00"
@idle = addrspace(1) global i32 9
@shared = addrspace(3) global i32 poison
@other_name = alias i32, ptr addrspace(1) @count

define amdgpu_kernel void @kernel(i32 %n) {
entry:
  switch i32 %n, label %other [ i32 0, label %join
                                i32 1, label %join ]
other:
  br label %join
join:
  %p = phi ptr addrspace(1) [ getelementptr (i8, ptr addrspace(1) @count, i64 4), %entry ],
               [ getelementptr (i8, ptr addrspace(1) @count, i64 4), %entry ], [ @own, %other ]
  store { ptr addrspace(1), ptr addrspace(1) } { ptr addrspace(1) @limit, ptr addrspace(1) @text }, ptr addrspace(1) %p
  store <2 x ptr addrspace(1)> <ptr addrspace(1) null, ptr addrspace(1) @other_name>, ptr addrspace(3) @shared
  ret void
}
