; PASS: select-accelerator-code
; EXIT: 1
; STDERR: The Indirection Table must have 3 elements; 2 is incorrect.

@__hipstdpar_symbol_indirection_table = global { i64, ptr } zeroinitializer
