// Declares the functions of Intel's sub-group extensions, which clang's table of built-ins lacks. Programs
// that use one are compiled with this header.

#pragma clang system_header

#ifdef cl_intel_subgroups

// Each calls F(suffix, type, elements, vector type) for the functions that move a block.
#define __LANEFOLD_BLOCKS_OF(F, suffix, T)                                                         \
    F(suffix, T, 1, T) F(suffix##2, T, 2, T##2) F(suffix##4, T, 4, T##4) F(suffix##8, T, 8, T##8)
#define __LANEFOLD_BLOCKS(F)                                                                       \
    __LANEFOLD_BLOCKS_OF(F, , uint) __LANEFOLD_BLOCKS_OF(F, _ui, uint)                             \
    __LANEFOLD_BLOCKS_OF(F, _ul, ulong) F(_ul16, ulong, 16, ulong16)                               \
    __LANEFOLD_BLOCKS_OF(F, _us, ushort) F(_us16, ushort, 16, ushort16)                            \
    __LANEFOLD_BLOCKS_OF(F, _uc, uchar) F(_uc16, uchar, 16, uchar16)

#define __LANEFOLD_COLLECTIVE __attribute__((overloadable, convergent))

#define __LANEFOLD_SHUFFLES(T)                                                                     \
    __LANEFOLD_COLLECTIVE T intel_sub_group_shuffle(T, uint);                                      \
    __LANEFOLD_COLLECTIVE T intel_sub_group_shuffle_xor(T, uint);                                  \
    __LANEFOLD_COLLECTIVE T intel_sub_group_shuffle_down(T, T, uint);                              \
    __LANEFOLD_COLLECTIVE T intel_sub_group_shuffle_up(T, T, uint);
#define __LANEFOLD_VECTOR_SHUFFLES(T)                                                              \
    __LANEFOLD_SHUFFLES(T) __LANEFOLD_SHUFFLES(T##2) __LANEFOLD_SHUFFLES(T##3)                     \
    __LANEFOLD_SHUFFLES(T##4) __LANEFOLD_SHUFFLES(T##8) __LANEFOLD_SHUFFLES(T##16)

#define __LANEFOLD_FOLDS(T, op)                                                                    \
    __LANEFOLD_COLLECTIVE T intel_sub_group_reduce##op(T);                                         \
    __LANEFOLD_COLLECTIVE T intel_sub_group_scan_inclusive##op(T);                                 \
    __LANEFOLD_COLLECTIVE T intel_sub_group_scan_exclusive##op(T);
#define __LANEFOLD_NARROW(T)                                                                       \
    __LANEFOLD_VECTOR_SHUFFLES(T)                                                                  \
    __LANEFOLD_COLLECTIVE T intel_sub_group_broadcast(T, uint);                                    \
    __LANEFOLD_FOLDS(T, _add) __LANEFOLD_FOLDS(T, _min) __LANEFOLD_FOLDS(T, _max)

#define __LANEFOLD_BLOCK(suffix, T, count, V)                                                      \
    __LANEFOLD_COLLECTIVE V intel_sub_group_block_read##suffix(const __global T *);                \
    __LANEFOLD_COLLECTIVE V intel_sub_group_block_read##suffix(const __local T *);                 \
    __LANEFOLD_COLLECTIVE V intel_sub_group_block_read##suffix(__read_only image2d_t, int2);       \
    __LANEFOLD_COLLECTIVE void intel_sub_group_block_write##suffix(__global T *, V);               \
    __LANEFOLD_COLLECTIVE void intel_sub_group_block_write##suffix(__local T *, V);                \
    __LANEFOLD_COLLECTIVE void intel_sub_group_block_write##suffix(__write_only image2d_t, int2, V);
#define __LANEFOLD_READ_WRITE_BLOCK(suffix, T, count, V)                                           \
    __LANEFOLD_COLLECTIVE V intel_sub_group_block_read##suffix(__read_write image2d_t, int2);      \
    __LANEFOLD_COLLECTIVE void intel_sub_group_block_write##suffix(__read_write image2d_t, int2, V);

__LANEFOLD_NARROW(char)
__LANEFOLD_NARROW(uchar)
__LANEFOLD_NARROW(short)
__LANEFOLD_NARROW(ushort)
__LANEFOLD_VECTOR_SHUFFLES(int)
__LANEFOLD_VECTOR_SHUFFLES(uint)
__LANEFOLD_VECTOR_SHUFFLES(float)
__LANEFOLD_SHUFFLES(long)
__LANEFOLD_SHUFFLES(ulong)

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__LANEFOLD_SHUFFLES(half)
__LANEFOLD_SHUFFLES(double)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable

__LANEFOLD_BLOCKS(__LANEFOLD_BLOCK)
#ifdef __opencl_c_read_write_images
__LANEFOLD_BLOCKS(__LANEFOLD_READ_WRITE_BLOCK)
#endif

#endif
