// Loads and stores with cache hints.

#pragma once

namespace __lanefold {
template <class T> using same = typename only_if<true, T>::type;
}

#ifdef __LANEFOLD_SM

namespace __lanefold {
template <size_t Bytes> struct word { using type = unsigned __attribute__((ext_vector_type(4))); };
template <> struct word<1> { using type = uint8_t; };
template <> struct word<2> { using type = uint16_t; };
template <> struct word<4> { using type = uint32_t; };
template <> struct word<8> { using type = uint64_t; };

// A T as the widest pieces that its alignment allows.
template <class T> struct words {
    using piece = typename word<alignof(T)>::type;
    static constexpr int count = sizeof(T) / sizeof(piece);
    piece each[count];
};
}

#define __LANEFOLD_LOAD(name, hint)                                                                \
    template <class T> __LANEFOLD_DEVICE T name(const T *at) {                                     \
        if constexpr (__is_trivially_copyable(T)) {                                                \
            __lanefold::words<T> value;                                                            \
            auto *pieces = reinterpret_cast<const volatile typename decltype(value)::piece *>(at); \
            _Pragma("unroll") for (int i = 0; i < value.count; i++)                                \
                value.each[i] = *__LANEFOLD_QUALIFIED(hint, pieces + i);                           \
            return __builtin_bit_cast(T, value);                                                   \
        } else {                                                                                   \
            __nvvm_membar_gl();                                                                    \
            return *at;                                                                            \
        }                                                                                          \
    }

#define __LANEFOLD_STORE(hint)                                                                     \
    template <class T> __LANEFOLD_DEVICE void __st##hint(T *at, __lanefold::same<T> value) {       \
        if constexpr (__is_trivially_copyable(T)) {                                                \
            auto all = __builtin_bit_cast(__lanefold::words<T>, value);                            \
            auto *pieces = reinterpret_cast<volatile typename decltype(all)::piece *>(at);         \
            _Pragma("unroll") for (int i = 0; i < all.count; i++)                                  \
                *__LANEFOLD_QUALIFIED(hint, pieces + i) = all.each[i];                             \
        } else {                                                                                   \
            *at = value;                                                                           \
        }                                                                                          \
    }

__LANEFOLD_LOAD(__ldca, ca)
__LANEFOLD_LOAD(__ldcg, cg)
__LANEFOLD_LOAD(__ldcs, cs)
__LANEFOLD_LOAD(__ldcv, cv)
__LANEFOLD_LOAD(__ldlu, lu)
__LANEFOLD_LOAD(__lanefold_load_read_only, nc)

// The optimiser may merge and move clang's own loads of this kind, but forgets their kind if it splits one.
template <class T> __LANEFOLD_DEVICE T __ldg(const T *at) {
#define __LANEFOLD_LOAD_AS(suffix, Word)                                                           \
    if constexpr (__is_scalar(T) && sizeof(T) == sizeof(Word))                                     \
        return __builtin_bit_cast(T, __nvvm_ldg_##suffix(reinterpret_cast<const Word *>(at)));
    __LANEFOLD_LOAD_AS(uc, unsigned char)
    else __LANEFOLD_LOAD_AS(us, unsigned short)
    else __LANEFOLD_LOAD_AS(ui, unsigned)
    else __LANEFOLD_LOAD_AS(ull, unsigned long long)
    else if constexpr (__is_trivially_copyable(T)) return __lanefold_load_read_only(at);
    else return *at;
}

#else

#define __LANEFOLD_STORE(hint)                                                                     \
    template <class T> __LANEFOLD_DEVICE void __st##hint(T *at, __lanefold::same<T> value) { *at = value; }

template <class T> __LANEFOLD_DEVICE T __ldca(const T *at) { return *at; }
template <class T> __LANEFOLD_DEVICE T __ldcs(const T *at) { return *at; }
template <class T> __LANEFOLD_DEVICE T __ldg(const T *at) { return *at; }
template <class T> __LANEFOLD_DEVICE T __ldlu(const T *at) { return *at; }

// A load that bypasses the cache sees other blocks' stores.
template <class T> __LANEFOLD_DEVICE T __ldcg(const T *at) {
    __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
    return *at;
}

template <class T> __LANEFOLD_DEVICE T __ldcv(const T *at) {
    __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_SYSTEM);
    return *at;
}

#endif

// `cuda::annotated_ptr` tells a GPU's caches how long to keep what is read through a pointer.
__LANEFOLD_DEVICE void *__nv_associate_access_property(const void *pointer, unsigned long long) { return const_cast<void *>(pointer); }

__LANEFOLD_STORE(cg)
__LANEFOLD_STORE(cs)
__LANEFOLD_STORE(wb)
__LANEFOLD_STORE(wt)
