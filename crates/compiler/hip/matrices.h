// CUDA's matrix products by a warp, `nvcuda::wmma`, with ordinary arithmetic on every target.
//
// The layout of a fragment is left open. Here a lane has a row of A, a column of B, and part of that column of the result.

#pragma once

#include "half.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

// It keeps ten bits of the mantissa, and rounds a tie away from zero.
__LANEFOLD_DEVICE float __float_to_tf32(float x) { return isfinite(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fff) : x; }

template <class T> struct __stored { using type = T; };
template <> struct __stored<precision::tf32> { using type = float; };

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
    static_assert(warpSize % M == 0 && warpSize % N == 0 && M * N % warpSize == 0, "no fragment has this shape");
    using element_type = T;
    using storage_element_type = typename __stored<T>::type;
    enum { num_elements = __is_same(Use, accumulator) ? M * N / warpSize : K, num_storage_elements = num_elements };

    storage_element_type x[num_elements];

    // Where an element lies in memory, whose rows or columns start `stride` apart.
    static __LANEFOLD_DEVICE size_t __place(int at, size_t stride, bool is_by_rows) {
        unsigned lane = __lanefold::lane(), row = at, column = lane % N;
        if (__is_same(Use, matrix_a)) row = lane % M, column = at;
        if (__is_same(Use, accumulator)) row += lane / N * num_elements;
        return is_by_rows ? row * stride + column : column * stride + row;
    }
};

#define __LANEFOLD_ON_FRAGMENT template <class Use, int M, int N, int K, class T, class Layout>
#define __LANEFOLD_FRAGMENT fragment<Use, M, N, K, T, Layout>
#define __LANEFOLD_EACH(at, count) _Pragma("unroll") for (int at = 0; at < count; at++)

__LANEFOLD_ON_FRAGMENT __LANEFOLD_DEVICE void fill_fragment(__LANEFOLD_FRAGMENT &part, const typename __stored<T>::type &value) {
    __LANEFOLD_EACH(at, part.num_elements) part.x[at] = value;
}

// A lane may read what another has just written, and the reverse.
__LANEFOLD_ON_FRAGMENT __LANEFOLD_DEVICE void load_matrix_sync(__LANEFOLD_FRAGMENT &part, const typename __stored<T>::type *memory,
                                                               unsigned stride, layout_t layout = __is_same(Layout, col_major) ? mem_col_major : mem_row_major) {
    __syncwarp();
    __LANEFOLD_EACH(at, part.num_elements) part.x[at] = memory[part.__place(at, stride, layout == mem_row_major)];
    __syncwarp();
}

template <int M, int N, int K, class T>
__LANEFOLD_DEVICE void store_matrix_sync(T *memory, const fragment<accumulator, M, N, K, T> &part, unsigned stride, layout_t layout) {
    __syncwarp();
    __LANEFOLD_EACH(at, part.num_elements) memory[part.__place(at, stride, layout == mem_row_major)] = part.x[at];
    __syncwarp();
}

template <class Sum, class T> __LANEFOLD_DEVICE Sum __factor(typename __stored<T>::type x) {
    if constexpr (__is_same(T, precision::tf32)) return __uint_as_float(__float_as_uint(x) & ~0x1fff);
    else return Sum(x);
}

// Sums of halves are made in floats.
template <int M, int N, int K, class D, class T, class LayoutA, class LayoutB, class C>
__LANEFOLD_DEVICE void mma_sync(fragment<accumulator, M, N, K, D> &d, const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                                const fragment<matrix_b, M, N, K, T, LayoutB> &b, const fragment<accumulator, M, N, K, C> &c) {
    using Sum = typename std::conditional<__is_same(D, __half), float, D>::type;
    unsigned first_row = __lanefold::lane() / N * d.num_elements;
    __syncwarp();
    __LANEFOLD_EACH(at, d.num_elements) {
        Sum sum = c.x[at];
        __LANEFOLD_EACH(k, K) sum += __shfl(__factor<Sum, T>(a.x[k]), first_row + at) * __factor<Sum, T>(b.x[k]);
        d.x[at] = sum;
    }
}
}
}
