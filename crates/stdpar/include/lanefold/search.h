// Searches: for the first element that passes a test, and for the first that no other beats.

#pragma once

#include <lanefold/fold.h>

namespace __lanefold_v1 {

template <class Test> struct Mark {
  Test test;
  unsigned char *marks;
  size_t first;

  void operator()(size_t index) { marks[index] = test(first + index); }
};

// The lowest index that passes the test, or else the number of elements.
template <class Test> size_t find_first(Label label, Test test) noexcept {
  static constexpr size_t piece = 2048;
  Kernel<Mark<Test>> mark;
  size_t found = label.elements;
  __lf::launch(label, mark.width, label.elements, mark.width, [&](size_t begin, size_t end) {
    alignas(64) unsigned char marks[piece];
    for (size_t at = begin; at < end && at < __atomic_load_n(&found, __ATOMIC_RELAXED); at += piece) {
      size_t count = std::min(piece, end - at);
      mark({test, marks, at}, 0, count);
      if (void *hit = __builtin_memchr(marks, 1, count))
        __atomic_fetch_min(&found, at + (static_cast<unsigned char *>(hit) - marks), __ATOMIC_RELAXED);
    }
  });
  return found;
}

template <class Beats> struct Better {
  Beats beats;

  template <class Value> Value operator()(Value held, Value challenger) { return beats(challenger, held) ? challenger : held; }
};

// Which of two equal numbers wins makes no difference.
template <class Beats> inline constexpr bool is_commutative<Better<Beats>> = true;

// The index of the first number that no other beats. The kernels only find its block, so they need not
// carry indices. As in a plain loop, a NaN is passed over unless it comes first.
template <class Beats, class Element> size_t find_best_number(Label label, Beats beats, Element element) {
  using Value = decltype(element(0));
  Value best = element(0);
  Better<Beats> better = {beats};
  auto contender = [=](size_t index) mutable { return better(best, element(index)); };
  Blocks blocks(label.elements);
  Totals<Value> totals(blocks.count);
  Fold<Value, decltype(contender), Better<Beats>>(contender, better).total_blocks(label, blocks, blocks.count, totals.values);

  size_t block = std::min_element(totals.values, totals.values + blocks.count, beats) - totals.values;
  size_t position = 0;
  for (size_t index = blocks.begin(block); index < blocks.end(block); ++index) {
    if (beats(element(index), best)) {
      best = element(index);
      position = index;
    }
  }
  return position;
}

// The same for any elements, which stay where they are: beats compares those at two indices.
template <class Beats> size_t find_best(Label label, Beats beats) {
  auto better = [=](size_t held, size_t challenger) mutable { return beats(challenger, held) ? challenger : held; };
  return __lf::reduce(label, size_t(0), better, [](size_t index) { return index; });
}

} // namespace __lanefold_v1
