; PASS: promote-alloca
; TARGET: sm_90
; EXIT: 1
; STDERR: 'sm_90' is an NVIDIA processor, and the module is for 'amdgcn-amd-amdhsa'

target triple = "amdgcn-amd-amdhsa"
