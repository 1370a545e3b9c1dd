// Atomic functions, for the device, a block or the system. None orders other accesses. They are
// templates, so that they yield to those which programs define for older GPUs.

#pragma once

#define __LANEFOLD_UPDATE(T, name, operation, scope)                                               \
    template <int = 0> __LANEFOLD_DEVICE T name(T *at, T value) {                                  \
        return __scoped_atomic_##operation(at, value, __ATOMIC_RELAXED, scope);                    \
    }

#define __LANEFOLD_SWAP(T, name, scope)                                                            \
    template <int = 0> __LANEFOLD_DEVICE T name(T *at, T old, T value) {                           \
        __scoped_atomic_compare_exchange(at, &old, &value, false, __ATOMIC_RELAXED,                \
                                         __ATOMIC_RELAXED, scope);                                 \
        return old;                                                                                \
    }

#define __LANEFOLD_ON_NUMBER(T, suffix, scope)                                                     \
    __LANEFOLD_UPDATE(T, atomicAdd##suffix, fetch_add, scope)                                      \
    template <int = 0> __LANEFOLD_DEVICE T atomicExch##suffix(T *at, T value) {                    \
        __scoped_atomic_exchange(at, &value, &value, __ATOMIC_RELAXED, scope);                     \
        return value;                                                                              \
    }                                                                                              \
    __LANEFOLD_UPDATE(T, atomicSub##suffix, fetch_sub, scope)                                      \
    __LANEFOLD_UPDATE(T, atomicMin##suffix, fetch_min, scope)                                      \
    __LANEFOLD_UPDATE(T, atomicMax##suffix, fetch_max, scope)                                      \
    __LANEFOLD_SWAP(T, atomicCAS##suffix, scope)

#define __LANEFOLD_ON_INTEGER(T, suffix, scope)                                                    \
    __LANEFOLD_ON_NUMBER(T, suffix, scope)                                                         \
    __LANEFOLD_UPDATE(T, atomicAnd##suffix, fetch_and, scope)                                      \
    __LANEFOLD_UPDATE(T, atomicOr##suffix, fetch_or, scope)                                        \
    __LANEFOLD_UPDATE(T, atomicXor##suffix, fetch_xor, scope)

#define __LANEFOLD_ATOMICS(suffix, scope)                                                          \
    __LANEFOLD_ON_INTEGER(int, suffix, scope)                                                      \
    __LANEFOLD_ON_INTEGER(unsigned, suffix, scope)                                                 \
    __LANEFOLD_ON_INTEGER(unsigned long long, suffix, scope)                                       \
    __LANEFOLD_ON_NUMBER(float, suffix, scope)                                                     \
    __LANEFOLD_ON_NUMBER(double, suffix, scope)                                                    \
    __LANEFOLD_UPDATE(long long, atomicMin##suffix, fetch_min, scope)                              \
    __LANEFOLD_UPDATE(long long, atomicMax##suffix, fetch_max, scope)                              \
    __LANEFOLD_UPDATE(unsigned, atomicInc##suffix, fetch_uinc, scope)                              \
    __LANEFOLD_UPDATE(unsigned, atomicDec##suffix, fetch_udec, scope)                              \
    __LANEFOLD_SWAP(unsigned short, atomicCAS##suffix, scope)

__LANEFOLD_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__LANEFOLD_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
// LLVM would narrow these to the device for NVIDIA.
#ifndef __LANEFOLD_SM
__LANEFOLD_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)
#endif

__LANEFOLD_ON_INTEGER(unsigned long, , __MEMORY_SCOPE_DEVICE)
__LANEFOLD_UPDATE(float, unsafeAtomicAdd, fetch_add, __MEMORY_SCOPE_DEVICE)
__LANEFOLD_UPDATE(double, unsafeAtomicAdd, fetch_add, __MEMORY_SCOPE_DEVICE)
