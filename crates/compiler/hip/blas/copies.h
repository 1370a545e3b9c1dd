// Copies of matrices and vectors, which the run-time API makes. A vector is a matrix of one row.

static __inline__ BLAS(Status_t) __lanefold_blas_copy(int rows, int columns, int size, const void *from, int from_pitch,
    void *to, int to_pitch, const API(Stream_t) *stream) {
    if (rows < 0 || columns < 0 || size <= 0 || from_pitch <= 0 || to_pitch <= 0) return CONSTANT(STATUS_INVALID_VALUE);
    size_t bytes = size;
    API(Error_t) error = stream
        ? API(Memcpy2DAsync)(to, to_pitch * bytes, from, from_pitch * bytes, rows * bytes, columns, API(MemcpyDefault), *stream)
        : API(Memcpy2D)(to, to_pitch * bytes, from, from_pitch * bytes, rows * bytes, columns, API(MemcpyDefault));
    return error ? CONSTANT(STATUS_MAPPING_ERROR) : CONSTANT(STATUS_SUCCESS);
}

#define __LANEFOLD_COPIES(verb)                                                                                        \
    static __inline__ BLAS(Status_t) BLAS(verb##Matrix)(int rows, int columns, int size, const void *A, int lda,       \
        void *B, int ldb) {                                                                                            \
        return __lanefold_blas_copy(rows, columns, size, A, lda, B, ldb, NULL);                                        \
    }                                                                                                                  \
    static __inline__ BLAS(Status_t) BLAS(verb##MatrixAsync)(int rows, int columns, int size, const void *A, int lda,  \
        void *B, int ldb, API(Stream_t) stream) {                                                                      \
        return __lanefold_blas_copy(rows, columns, size, A, lda, B, ldb, &stream);                                     \
    }                                                                                                                  \
    static __inline__ BLAS(Status_t) BLAS(verb##Vector)(int n, int size, const void *x, int incx, void *y, int incy) { \
        return __lanefold_blas_copy(1, n, size, x, incx, y, incy, NULL);                                               \
    }                                                                                                                  \
    static __inline__ BLAS(Status_t) BLAS(verb##VectorAsync)(int n, int size, const void *x, int incx, void *y,        \
        int incy, API(Stream_t) stream) {                                                                              \
        return __lanefold_blas_copy(1, n, size, x, incx, y, incy, &stream);                                            \
    }

__LANEFOLD_COPIES(Get)
__LANEFOLD_COPIES(Set)

#undef __LANEFOLD_COPIES
