// What cuBLAS and hipBLAS share. Both call the symbols of cuBLAS, and have its values for their constants.
//
//   BLAS(Sgemm)     cublasSgemm or hipblasSgemm
//   CONSTANT(OP_N)  CUBLAS_OP_N or HIPBLAS_OP_N
//   ROUTINE(Sgemm, "_v2", ...)  declares one that takes a handle and these parameters, and whose symbol ends so

#pragma once

#pragma push_macro("API")
#pragma push_macro("BLAS")
#pragma push_macro("CONSTANT")
#pragma push_macro("ROUTINE")
#undef API
#undef BLAS
#undef CONSTANT
#undef ROUTINE

#define API __LANEFOLD_API
#define BLAS __LANEFOLD_BLAS
#define CONSTANT __LANEFOLD_BLAS_CONSTANT
#define ROUTINE(name, suffix, ...) BLAS(Status_t) BLAS(name)(BLAS(Handle_t) handle, __VA_ARGS__) __asm__("cublas" #name suffix);

#ifdef __cplusplus
extern "C" {
#endif

#include "constants.h"

BLAS(Status_t) BLAS(Create)(BLAS(Handle_t) *handle) __asm__("cublasCreate_v2");
BLAS(Status_t) BLAS(Destroy)(BLAS(Handle_t) handle) __asm__("cublasDestroy_v2");
ROUTINE(GetVersion, "_v2", int *version)
ROUTINE(GetStream, "_v2", API(Stream_t) *stream)
ROUTINE(SetStream, "_v2", API(Stream_t) stream)
ROUTINE(GetPointerMode, "_v2", BLAS(PointerMode_t) *mode)
ROUTINE(SetPointerMode, "_v2", BLAS(PointerMode_t) mode)
ROUTINE(GetMathMode, "", BLAS(Math_t) *mode)
ROUTINE(SetMathMode, "", BLAS(Math_t) mode)
ROUTINE(GetAtomicsMode, "", BLAS(AtomicsMode_t) *mode)
ROUTINE(SetAtomicsMode, "", BLAS(AtomicsMode_t) mode)
ROUTINE(SetWorkspace, "_v2", void *workspace, size_t size)

#include "copies.h"
#include "routines.h"

#ifdef __cplusplus
}
#endif

#pragma pop_macro("API")
#pragma pop_macro("BLAS")
#pragma pop_macro("CONSTANT")
#pragma pop_macro("ROUTINE")
