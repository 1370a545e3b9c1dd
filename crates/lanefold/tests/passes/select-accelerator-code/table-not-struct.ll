; PASS: select-accelerator-code
; EXIT: 1
; STDERR: The Indirection Table must be a struct type; [3 x i64] is incorrect.

@__hipstdpar_symbol_indirection_table = global [3 x i64] zeroinitializer
