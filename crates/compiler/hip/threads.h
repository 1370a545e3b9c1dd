// A thread's place in its block and grid, and barriers and fences.

#pragma once

#ifdef __LANEFOLD_WAVE_SIZE

#define __LANEFOLD_THREAD(axis, dimension) __builtin_amdgcn_workitem_id_##axis()
#define __LANEFOLD_BLOCK(axis, dimension) __builtin_amdgcn_workgroup_id_##axis()
#define __LANEFOLD_THREADS(axis, dimension) __builtin_amdgcn_workgroup_size_##axis()
#define __LANEFOLD_BLOCKS(axis, dimension)                                                         \
    __builtin_amdgcn_grid_size_##axis() / __builtin_amdgcn_workgroup_size_##axis()

__LANEFOLD_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__LANEFOLD_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

__LANEFOLD_DEVICE void __lanefold_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#elif defined __LANEFOLD_SM

#define __LANEFOLD_THREAD(axis, dimension) __nvvm_read_ptx_sreg_tid_##axis()
#define __LANEFOLD_BLOCK(axis, dimension) __nvvm_read_ptx_sreg_ctaid_##axis()
#define __LANEFOLD_THREADS(axis, dimension) __nvvm_read_ptx_sreg_ntid_##axis()
#define __LANEFOLD_BLOCKS(axis, dimension) __nvvm_read_ptx_sreg_nctaid_##axis()

__LANEFOLD_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__LANEFOLD_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__LANEFOLD_DEVICE void __lanefold_barrier() { __syncthreads(); }

#else

__device__ __attribute__((const)) size_t __opencl_get_local_id(unsigned), __opencl_get_group_id(unsigned),
    __opencl_get_local_size(unsigned), __opencl_get_num_groups(unsigned);
__device__ void __opencl_barrier(unsigned fences);

#define __LANEFOLD_THREAD(axis, dimension) __opencl_get_local_id(dimension)
#define __LANEFOLD_BLOCK(axis, dimension) __opencl_get_group_id(dimension)
#define __LANEFOLD_THREADS(axis, dimension) __opencl_get_local_size(dimension)
#define __LANEFOLD_BLOCKS(axis, dimension) __opencl_get_num_groups(dimension)

// One thread of the host runs a whole block.
__LANEFOLD_DEVICE void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
__LANEFOLD_DEVICE void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
__LANEFOLD_DEVICE void __lanefold_barrier() { __opencl_barrier(3); }

#endif

// These are variables, not macros, since host code likes to call its own `blockDim` too.
#define __LANEFOLD_TRIPLE(name, query)                                                             \
    struct __lanefold_##name {                                                                     \
        static __LANEFOLD_DEVICE unsigned get_x() { return query(x, 0); }                          \
        static __LANEFOLD_DEVICE unsigned get_y() { return query(y, 1); }                          \
        static __LANEFOLD_DEVICE unsigned get_z() { return query(z, 2); }                          \
        __declspec(property(get = get_x)) unsigned x;                                              \
        __declspec(property(get = get_y)) unsigned y;                                              \
        __declspec(property(get = get_z)) unsigned z;                                              \
        __LANEFOLD_DEVICE operator uint3() const { return {get_x(), get_y(), get_z()}; }           \
        __LANEFOLD_DEVICE operator dim3() const { return {get_x(), get_y(), get_z()}; }            \
    };                                                                                             \
    static constexpr __lanefold_##name name{};

__LANEFOLD_TRIPLE(threadIdx, __LANEFOLD_THREAD)
__LANEFOLD_TRIPLE(blockIdx, __LANEFOLD_BLOCK)
__LANEFOLD_TRIPLE(blockDim, __LANEFOLD_THREADS)
__LANEFOLD_TRIPLE(gridDim, __LANEFOLD_BLOCKS)

__LANEFOLD_DEVICE void __threadfence_system() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

// For NVIDIA's triple, clang keeps this name for a built-in of its own.
#define __syncthreads __lanefold_barrier

#ifdef __LANEFOLD_SM
__LANEFOLD_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
#else
__LANEFOLD_DEVICE int __syncthreads_count(int predicate) {
    __shared__ int count;
    // Others may still be reading the last count.
    __syncthreads();
    count = 0;
    __syncthreads();
    if (predicate) atomicAdd_block(&count, 1);
    __syncthreads();
    return count;
}
#endif

__LANEFOLD_DEVICE int __syncthreads_and(int predicate) { return !__syncthreads_count(!predicate); }
__LANEFOLD_DEVICE int __syncthreads_or(int predicate) { return !!__syncthreads_count(predicate); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE int syncthreads_count(bool predicate) { return __syncthreads_count(predicate); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE bool syncthreads_and(bool predicate) { return __syncthreads_and(predicate); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE bool syncthreads_or(bool predicate) { return __syncthreads_or(predicate); }
