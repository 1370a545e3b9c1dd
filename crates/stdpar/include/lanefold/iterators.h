// Which iterators kernels can use, and how they reach an element.

#pragma once

#include <iterator>
#include <lanefold/kernel.h>

namespace __lanefold_v1 {

template <class Iterator> using Traits = std::iterator_traits<Iterator>;
template <class Iterator> using ValueOf = typename Traits<Iterator>::value_type;
template <class Iterator> using Reference = decltype(*std::declval<Iterator &>());

template <class Iterator> constexpr bool has_random_access() {
#ifdef __cpp_lib_ranges
  // Views such as iota claim a lesser category, because they return values.
  if (std::random_access_iterator<Iterator>)
    return true;
#endif
  return std::is_base_of_v<std::random_access_iterator_tag, typename Traits<Iterator>::iterator_category>;
}

// The elements of a vector<bool> share words, so threads cannot write them.
template <class Iterator>
inline constexpr bool packs_bits = std::is_same_v<ValueOf<Iterator>, bool> && std::is_class_v<Reference<Iterator>>;

template <class Iterator, class = void> inline constexpr bool suits_kernels = false;
template <class Iterator>
inline constexpr bool suits_kernels<Iterator, std::void_t<typename Traits<Iterator>::iterator_category>> =
    has_random_access<Iterator>() && std::is_trivially_destructible_v<Iterator> && !packs_bits<Iterator>;

// The element is only valid while the result lives, since a counting iterator may hold it.
template <class Iterator> Iterator advanced(Iterator first, size_t count) {
  return first + static_cast<typename Traits<Iterator>::difference_type>(count);
}

template <class Iterator> size_t length(Iterator first, Iterator last) { return static_cast<size_t>(last - first); }

template <class Size> size_t length(Size count) { return count > 0 ? static_cast<size_t>(count) : 0; }

} // namespace __lanefold_v1
