// Every algorithm that becomes a kernel, at sizes on both sides of each tile, piece and block.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <execution>
#include <numeric>
#include <vector>

using std::execution::par_unseq;
using Numbers = std::vector<int>;

static void show(long long number) { std::printf(" %lld", number); }

static void show(const Numbers &numbers) {
  unsigned hash = 0;
  for (int number : numbers)
    hash = 31 * hash + number;
  show(hash);
}

// Composition is associative, and not commutative.
struct Line {
  unsigned slope, offset;
};
static constexpr auto compose = [](Line a, Line b) { return Line{a.slope * b.slope, a.offset * b.slope + b.offset}; };

static void run(size_t count) {
  Numbers in(count), out(count);
  for (size_t at = 0; at < count; ++at)
    in[at] = int((at + 1) * 2654435761u % 1009) - 500;
  auto first = in.begin(), last = in.end(), to = out.begin();
  auto is_large = [](int x) { return x > 505; };
  auto twice = [](int x) { return 2 * x; };
  auto increment = [](int &x) { ++x; };
  std::printf("\n%zu:", count);

  std::fill(par_unseq, to, out.end(), 7);
  show(std::fill_n(par_unseq, to, count / 2, 3) - to), show(out);
  show(std::copy(par_unseq, first, last, to) - to), show(out);
  std::for_each(par_unseq, to, out.end(), increment);
  show(std::for_each_n(par_unseq, to, count / 3, increment) - to), show(out);
  show(std::copy_n(par_unseq, first, count / 2, to) - to), show(out);
  show(std::transform(par_unseq, first, last, to, to, std::minus<>()) - to), show(out);
  show(std::transform(par_unseq, first, last, out.rbegin(), twice) - out.rbegin()), show(out);

  show(std::reduce(par_unseq, first, last));
  show(std::reduce(par_unseq, first, last, -1000, [](int a, int b) { return std::max(a, b); }));
  show(std::transform_reduce(par_unseq, first, last, in.begin(), 5.0, std::plus<>(), std::multiplies<>()));
  show(std::transform_reduce(par_unseq, first, first + count % 2000, to, 5));
  show(4 * std::transform_reduce(par_unseq, first, last, 0.25, std::plus<>(), [](int x) { return x / 4.0; }));
  // lanefold keeps the order of the operands, which the standard does not promise.
  auto last_large = [](int a, int b) { return b > 500 ? b : a > 500 ? a : 0; };
#ifdef __clang__
  show(std::reduce(par_unseq, first, last, 0, last_large));
#else
  show(std::accumulate(first, last, 0, last_large));
#endif
  show(std::count_if(par_unseq, first, last, is_large)), show(std::count(par_unseq, first, last, 17));

  show(std::any_of(par_unseq, first, last, is_large)), show(std::none_of(par_unseq, first, last, is_large));
  show(std::all_of(par_unseq, first, last, is_large)), show(std::find_if_not(par_unseq, first, last, is_large) - first);
  show(std::find_if(par_unseq, first, last, is_large) - first), show(std::find(par_unseq, first, last, 600) - first);

  // There are many ties, of which the first must win.
  show(std::min_element(par_unseq, first, last) - first), show(std::max_element(par_unseq, first, last) - first);
  auto by_size = [](int a, int b) { return std::abs(a) < std::abs(b); };
  show(std::min_element(par_unseq, first, last, by_size) - first), show(std::max_element(par_unseq, first, last, by_size) - first);

  show(std::inclusive_scan(par_unseq, first, last, to) - to), show(out);
  show(std::exclusive_scan(par_unseq, first, last, to, 9) - to), show(out);
  out = in, std::inclusive_scan(par_unseq, to, out.end(), to, std::plus<>(), 4), show(out);
  std::transform_exclusive_scan(par_unseq, first, last, to, 1, std::plus<>(), twice), show(out);

  std::vector<double> reals(count);
  std::exclusive_scan(par_unseq, first, last, reals.begin(), 0.5);
  std::transform(reals.begin(), reals.end(), to, [](double real) { return int(2 * real); });
  show(out);

  std::vector<Line> lines(count);
  std::transform_inclusive_scan(par_unseq, first, last, lines.begin(), compose, [](int x) { return Line{2u * x + 1, unsigned(x)}; });
  std::transform(lines.begin(), lines.end(), to, [](Line line) { return line.slope ^ line.offset; });
  show(out);
}

int main() {
  for (size_t count : {0, 1, 2, 3, 17, 64, 65, 511, 1000, 33'000, 70'001, 1'200'003})
    run(count);
}
