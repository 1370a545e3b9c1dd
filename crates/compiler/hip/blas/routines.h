// The routines of cuBLAS and hipBLAS. `P` is the letter of a precision, and `T` its type.

// How the parameters of a product begin, and those of a triangular system.
#define __LANEFOLD_PRODUCT BLAS(Operation_t) transa, BLAS(Operation_t) transb, int m, int n, int k
#define __LANEFOLD_TRIANGLE BLAS(FillMode_t) uplo, BLAS(Operation_t) trans, BLAS(DiagType_t) diag

#define __LANEFOLD_PRODUCTS(P, T, suffix)                                                                               \
    ROUTINE(P##gemm, suffix, __LANEFOLD_PRODUCT, const T *alpha, const T *A, int lda, const T *B, int ldb,              \
        const T *beta, T *C, int ldc)                                                                                   \
    ROUTINE(P##gemmBatched, "", __LANEFOLD_PRODUCT, const T *alpha, const T *const *A, int lda, const T *const *B,      \
        int ldb, const T *beta, T *const *C, int ldc, int count)                                                        \
    ROUTINE(P##gemmStridedBatched, "", __LANEFOLD_PRODUCT, const T *alpha, const T *A, int lda, long long strideA,      \
        const T *B, int ldb, long long strideB, const T *beta, T *C, int ldc, long long strideC, int count)

#define __LANEFOLD_ROUTINES(P, T)                                                                                       \
    ROUTINE(P##axpy, "_v2", int n, const T *alpha, const T *x, int incx, T *y, int incy)                                \
    ROUTINE(P##copy, "_v2", int n, const T *x, int incx, T *y, int incy)                                                \
    ROUTINE(P##swap, "_v2", int n, T *x, int incx, T *y, int incy)                                                      \
    ROUTINE(P##scal, "_v2", int n, const T *alpha, T *x, int incx)                                                      \
    ROUTINE(P##gemv, "_v2", BLAS(Operation_t) trans, int m, int n, const T *alpha, const T *A, int lda, const T *x,     \
        int incx, const T *beta, T *y, int incy)                                                                        \
    ROUTINE(P##symm, "_v2", BLAS(SideMode_t) side, BLAS(FillMode_t) uplo, int m, int n, const T *alpha, const T *A,     \
        int lda, const T *B, int ldb, const T *beta, T *C, int ldc)                                                     \
    ROUTINE(P##syrk, "_v2", BLAS(FillMode_t) uplo, BLAS(Operation_t) trans, int n, int k, const T *alpha, const T *A,   \
        int lda, const T *beta, T *C, int ldc)                                                                          \
    ROUTINE(P##geam, "", BLAS(Operation_t) transa, BLAS(Operation_t) transb, int m, int n, const T *alpha, const T *A,  \
        int lda, const T *beta, const T *B, int ldb, T *C, int ldc)                                                     \
    ROUTINE(P##dgmm, "", BLAS(SideMode_t) side, int m, int n, const T *A, int lda, const T *x, int incx, T *C, int ldc) \
    ROUTINE(P##trsv, "_v2", __LANEFOLD_TRIANGLE, int n, const T *A, int lda, T *x, int incx)                            \
    ROUTINE(P##trsm, "_v2", BLAS(SideMode_t) side, __LANEFOLD_TRIANGLE, int m, int n, const T *alpha, const T *A,       \
        int lda, T *B, int ldb)                                                                                         \
    ROUTINE(P##trsmBatched, "", BLAS(SideMode_t) side, __LANEFOLD_TRIANGLE, int m, int n, const T *alpha,               \
        const T *const *A, int lda, T *const *B, int ldb, int count)                                                    \
    ROUTINE(P##getrfBatched, "", int n, T *const *A, int lda, int *pivots, int *info, int count)                        \
    ROUTINE(P##getrsBatched, "", BLAS(Operation_t) trans, int n, int nrhs, const T *const *A, int lda,                  \
        const int *pivots, T *const *B, int ldb, int *info, int count)                                                  \
    ROUTINE(P##getriBatched, "", int n, const T *const *A, int lda, const int *pivots, T *const *C, int ldc, int *info, \
        int count)

// Their names begin with other letters, which also tell the type of the result.
#define __LANEFOLD_REDUCTIONS(OfReal, OfIndex, T, Real)                                                                 \
    ROUTINE(OfReal##nrm2, "_v2", int n, const T *x, int incx, Real *result)                                             \
    ROUTINE(OfReal##asum, "_v2", int n, const T *x, int incx, Real *result)                                             \
    ROUTINE(OfIndex##amax, "_v2", int n, const T *x, int incx, int *result)                                             \
    ROUTINE(OfIndex##amin, "_v2", int n, const T *x, int incx, int *result)

#define __LANEFOLD_REAL_ROUTINES(P, T)                                                                                  \
    ROUTINE(P##dot, "_v2", int n, const T *x, int incx, const T *y, int incy, T *result)                                \
    ROUTINE(P##rot, "_v2", int n, T *x, int incx, T *y, int incy, const T *c, const T *s)                               \
    ROUTINE(P##ger, "_v2", int m, int n, const T *alpha, const T *x, int incx, const T *y, int incy, T *A, int lda)     \
    ROUTINE(P##symv, "_v2", BLAS(FillMode_t) uplo, int n, const T *alpha, const T *A, int lda, const T *x, int incx,    \
        const T *beta, T *y, int incy)

#define __LANEFOLD_COMPLEX_ROUTINES(P, T)                                                                               \
    ROUTINE(P##dotu, "_v2", int n, const T *x, int incx, const T *y, int incy, T *result)                               \
    ROUTINE(P##dotc, "_v2", int n, const T *x, int incx, const T *y, int incy, T *result)

__LANEFOLD_PRODUCTS(H, __LANEFOLD_BLAS_HALF, "")
__LANEFOLD_PRODUCTS(S, float, "_v2")
__LANEFOLD_PRODUCTS(D, double, "_v2")
__LANEFOLD_PRODUCTS(C, float2, "_v2")
__LANEFOLD_PRODUCTS(Z, double2, "_v2")

__LANEFOLD_ROUTINES(S, float)
__LANEFOLD_ROUTINES(D, double)
__LANEFOLD_ROUTINES(C, float2)
__LANEFOLD_ROUTINES(Z, double2)

__LANEFOLD_REDUCTIONS(S, Is, float, float)
__LANEFOLD_REDUCTIONS(D, Id, double, double)
__LANEFOLD_REDUCTIONS(Sc, Ic, float2, float)
__LANEFOLD_REDUCTIONS(Dz, Iz, double2, double)

__LANEFOLD_REAL_ROUTINES(S, float)
__LANEFOLD_REAL_ROUTINES(D, double)
__LANEFOLD_COMPLEX_ROUTINES(C, float2)
__LANEFOLD_COMPLEX_ROUTINES(Z, double2)

ROUTINE(DotEx, "", int n, const void *x, API(DataType) xType, int incx, const void *y, API(DataType) yType, int incy,
    void *result, API(DataType) resultType, API(DataType) executionType)
ROUTINE(SgemmEx, "", __LANEFOLD_PRODUCT, const float *alpha, const void *A, API(DataType) Atype, int lda, const void *B,
    API(DataType) Btype, int ldb, const float *beta, void *C, API(DataType) Ctype, int ldc)

// Before CUDA 11, these took a data type for the type of the computation. The library takes either.
#define __LANEFOLD_MIXED_PRODUCTS(Compute)                                                                              \
    ROUTINE(GemmEx, "", __LANEFOLD_PRODUCT, const void *alpha, const void *A, API(DataType) Atype, int lda,             \
        const void *B, API(DataType) Btype, int ldb, const void *beta, void *C, API(DataType) Ctype, int ldc,           \
        Compute computeType, BLAS(GemmAlgo_t) algo)                                                                     \
    ROUTINE(GemmBatchedEx, "", __LANEFOLD_PRODUCT, const void *alpha, const void *const *A, API(DataType) Atype,        \
        int lda, const void *const *B, API(DataType) Btype, int ldb, const void *beta, void *const *C,                  \
        API(DataType) Ctype, int ldc, int count, Compute computeType, BLAS(GemmAlgo_t) algo)                            \
    ROUTINE(GemmStridedBatchedEx, "", __LANEFOLD_PRODUCT, const void *alpha, const void *A, API(DataType) Atype,        \
        int lda, long long strideA, const void *B, API(DataType) Btype, int ldb, long long strideB, const void *beta,   \
        void *C, API(DataType) Ctype, int ldc, long long strideC, int count, Compute computeType, BLAS(GemmAlgo_t) algo)

__LANEFOLD_MIXED_PRODUCTS(BLAS(ComputeType_t))

#ifdef __cplusplus
extern "C++" {
__LANEFOLD_MIXED_PRODUCTS(API(DataType))
}
#endif
