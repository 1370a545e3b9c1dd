// HIP's arithmetic on vectors. These are templates, so a program's own operators take precedence.

#pragma once

namespace __lanefold {
template <class V, class Result = V> using if_vector = typename only_if<length<V>::value != 0, Result>::type;
template <class V> using component = decltype(V::x);

// Calls `f` with each pair of components.
template <class V, class F> __LANEFOLD_BOTH void zip(V &a, const V &b, F f) {
    f(a.x, b.x);
    if constexpr (length<V>::value > 1) f(a.y, b.y);
    if constexpr (length<V>::value > 2) f(a.z, b.z);
    if constexpr (length<V>::value > 3) f(a.w, b.w);
}

template <class V> __LANEFOLD_BOTH V splat(component<V> x) {
    V all{};
    zip(all, all, [x](auto &each, auto) __attribute__((nodebug)) { each = x; });
    return all;
}
}

#define __LANEFOLD_ON_VECTOR(Result)                                                               \
    template <class V> __LANEFOLD_BOTH __lanefold::if_vector<V, Result>

#define __LANEFOLD_OPERATOR(op)                                                                    \
    __LANEFOLD_ON_VECTOR(V &) operator op##=(V &a, const V &b) {                                   \
        __lanefold::zip(a, b, [](auto &x, auto y) __attribute__((nodebug)) { x op## = y; });       \
        return a;                                                                                  \
    }                                                                                              \
    __LANEFOLD_ON_VECTOR(V &) operator op##=(V &a, __lanefold::component<V> b) {                   \
        return operator op##=<V>(a, __lanefold::splat<V>(b));                                      \
    }                                                                                              \
    __LANEFOLD_ON_VECTOR(V) operator op(V a, V b) { return operator op##=<V>(a, b); }              \
    __LANEFOLD_ON_VECTOR(V) operator op(V a, __lanefold::component<V> b) {                         \
        return operator op<V>(a, __lanefold::splat<V>(b));                                         \
    }                                                                                              \
    __LANEFOLD_ON_VECTOR(V) operator op(__lanefold::component<V> a, V b) {                         \
        return operator op<V>(__lanefold::splat<V>(a), b);                                         \
    }

__LANEFOLD_OPERATOR(+)
__LANEFOLD_OPERATOR(-)
__LANEFOLD_OPERATOR(*)
__LANEFOLD_OPERATOR(/)
__LANEFOLD_OPERATOR(%)
__LANEFOLD_OPERATOR(&)
__LANEFOLD_OPERATOR(|)
__LANEFOLD_OPERATOR(^)
__LANEFOLD_OPERATOR(<<)
__LANEFOLD_OPERATOR(>>)

__LANEFOLD_ON_VECTOR(V) operator-(V a) { return operator*<V>(a, -1); }

__LANEFOLD_ON_VECTOR(bool) operator==(V a, V b) {
    bool same = true;
    __lanefold::zip(a, b, [&same](auto x, auto y) __attribute__((nodebug)) { same &= x == y; });
    return same;
}

__LANEFOLD_ON_VECTOR(bool) operator!=(V a, V b) { return !operator==<V>(a, b); }
