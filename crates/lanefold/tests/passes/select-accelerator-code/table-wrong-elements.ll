; PASS: select-accelerator-code
; EXIT: 1
; STDERR: The first element in the Indirection Table must be an integer; float is incorrect.
; STDERR: The second element in the Indirection Table must be a pointer; i64 is incorrect.
; STDERR: The third element in the Indirection Table must be a struct type; ptr is incorrect.

@__hipstdpar_symbol_indirection_table = global { float, i64, ptr } zeroinitializer
