// The built-ins of clang for AMD's GPUs that HIP programs call, for the other targets.

#pragma once

#ifndef __HIP_MEMORY_SCOPE_SYSTEM
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#endif

// The widest scope serves for all.
#define __hip_atomic_load(at, order, scope) __LANEFOLD_IN_system(load_n, at, order)
#define __hip_atomic_store(at, value, order, scope) __LANEFOLD_IN_system(store_n, at, value, order)
#define __hip_atomic_exchange(at, value, order, scope) __LANEFOLD_IN_system(exchange_n, at, value, order)
#define __hip_atomic_fetch_add(at, value, order, scope) __LANEFOLD_IN_system(fetch_add, at, value, order)
#define __hip_atomic_fetch_sub(at, value, order, scope) __LANEFOLD_IN_system(fetch_sub, at, value, order)
#define __hip_atomic_fetch_and(at, value, order, scope) __LANEFOLD_IN_system(fetch_and, at, value, order)
#define __hip_atomic_fetch_or(at, value, order, scope) __LANEFOLD_IN_system(fetch_or, at, value, order)
#define __hip_atomic_fetch_xor(at, value, order, scope) __LANEFOLD_IN_system(fetch_xor, at, value, order)
#define __hip_atomic_fetch_min(at, value, order, scope) __LANEFOLD_IN_system(fetch_min, at, value, order)
#define __hip_atomic_fetch_max(at, value, order, scope) __LANEFOLD_IN_system(fetch_max, at, value, order)
#define __hip_atomic_compare_exchange_strong(at, expected, value, success, failure, scope) \
    __LANEFOLD_IN_system(compare_exchange_n, at, expected, value, false, success, failure)
#define __hip_atomic_compare_exchange_weak __hip_atomic_compare_exchange_strong

__LANEFOLD_DEVICE void __builtin_amdgcn_s_barrier() { __syncthreads(); }
__LANEFOLD_DEVICE void __builtin_amdgcn_wave_barrier() { __lanefold::wait(__lanefold::converged()); }
__LANEFOLD_DEVICE uint64_t __builtin_amdgcn_ballot_w64(bool condition) { return __ballot(condition); }
__LANEFOLD_DEVICE int __builtin_amdgcn_ds_bpermute(int byte, int value) { return __shfl(value, byte >> 2); }
__LANEFOLD_DEVICE int __builtin_amdgcn_readlane(int value, int lane) { return __shfl(value, lane); }
__LANEFOLD_DEVICE int __builtin_amdgcn_readfirstlane(int value) { return __shfl(value, __builtin_ctzll(__ballot(1))); }

// The sum, and the bits of a half of a mask that lie below the caller's lane.
__LANEFOLD_DEVICE unsigned __builtin_amdgcn_mbcnt_lo(unsigned half, unsigned sum) {
    return sum + __builtin_popcount(half & ((1ull << __lanefold::lane()) - 1));
}

__LANEFOLD_DEVICE unsigned __builtin_amdgcn_mbcnt_hi(unsigned half, unsigned sum) {
    return sum + __builtin_popcount(half & ((1ull << __lanefold::lane()) - 1) >> 32);
}
