// Which memory a pointer points into.

#pragma once

#ifdef __LANEFOLD_SM
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isShared(const void *p) { return __nvvm_isspacep_shared(p); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isLocal(const void *p) { return __nvvm_isspacep_local(p); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isConstant(const void *p) { return __nvvm_isspacep_const(p); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isGlobal(const void *p) { return __nvvm_isspacep_global(p); }
#elif defined __LANEFOLD_WAVE_SIZE
// Constants are in global memory there, so nothing can tell what `__isConstant` asks.
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isShared(const void *p) { return __builtin_amdgcn_is_shared(p); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isLocal(const void *p) { return __builtin_amdgcn_is_private(p); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isGlobal(const void *p) { return !__isShared(p) && !__isLocal(p); }
#else
extern "C" __device__ void *__to_local(const void *), *__to_private(const void *),
    *__to_constant(const void *), *__to_global(const void *);

__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isShared(const void *p) { return __to_local(p) != nullptr; }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isLocal(const void *p) { return __to_private(p) != nullptr; }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isConstant(const void *p) { return __to_constant(p) != nullptr; }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE unsigned __isGlobal(const void *p) { return __to_global(p) && !__isConstant(p); }
#endif

// Addresses within one space, as inline PTX takes them.
#if !defined __HIP__ && !defined __LANEFOLD_WAVE_SIZE
#define __LANEFOLD_ADDRESSES(name, space, Address)                                                 \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE size_t __cvta_generic_to_##name(const void *pointer) {   \
        size_t address;                                                                            \
        __LANEFOLD_WITHIN(space, Address, address, pointer);                                       \
        return address;                                                                            \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE void *__cvta_##name##_to_generic(size_t address) {       \
        void *pointer;                                                                             \
        __asm__("cvta." #space ".u64 %0, %1;" : "=l"(pointer) : "l"(address));                     \
        return pointer;                                                                            \
    }

#ifdef __LANEFOLD_SM
#define __LANEFOLD_WITHIN(space, Address, address, pointer) __asm__("cvta.to." #space ".u64 %0, %1;" : "=l"(address) : "l"(pointer))
#else
// The same as `cvta.to` does on the CPU, but the optimiser still knows the pointer.
#define __LANEFOLD_WITHIN(space, Address, address, pointer) address = Address(size_t(pointer))
#endif

__LANEFOLD_ADDRESSES(constant, const, size_t)
__LANEFOLD_ADDRESSES(global, global, size_t)
__LANEFOLD_ADDRESSES(local, local, size_t)
__LANEFOLD_ADDRESSES(shared, shared, unsigned)
#endif
