// Kernels that use the host's variables and functions, beside code that only the host can run.

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cerrno>
#include <cmath>
#include <complex>
#include <execution>
#include <functional>
#include <iostream>
#include <list>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

using std::execution::par_unseq;

// Each is passed in another way: in vector registers, in both kinds, and in memory.
struct Point { float x, y; };
struct Sample { double weight; int count; };
struct Box { double low[2], high[2]; };

struct Shape {
  virtual ~Shape() = default;
  virtual Point move(Point point, Sample sample) const = 0;
  virtual Box grow(Box box) const = 0;
  virtual std::string describe() const { throw std::logic_error("only the host asks"); }
};

struct Shift : Shape {
  float by;
  explicit Shift(float by) : by(by) {}
  Point move(Point point, Sample sample) const override { return {point.x + by, point.y + float(sample.count)}; }
  Box grow(Box box) const override { return box.high[0] += by, box; }
};

struct Swap : Shape {
  Point move(Point point, Sample sample) const override { return {point.y, float(point.x * sample.weight)}; }
  Box grow(Box box) const override { return {{box.high[0], box.high[1]}, {box.low[1], box.low[0]}}; }
};

// A kernel cannot take these in, and calls the host's code.
struct Spelled : Shape {
  Point move(Point point, Sample sample) const override { return {float(std::to_string(sample.count).size()), point.x}; }
  Box grow(Box box) const override { return box.high[0] = double(std::to_string(box.low[0]).size()), box; }
};

static int file_static = 1;
static int results[1000];
static const int squares[] = {0, 1, 4, 9, 16};
namespace { std::vector<int> constructed(1000, 2); }
int global = 5;
static thread_local int only_the_hosts = 3;

static int cube(int x) { return x * x * x % 1000; }
static int negate(int x) { return -x; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
// OpenCL has a built-in of this name, which means something else.
int clamp(int x, int, int) { return x + 1; }

static int lazy(int x) {
  static const std::vector<int> table = {global, 2 * global};
  return table[x % 2];
}

static const std::vector<int> ids = [] {
  std::vector<int> all(1000);
  std::iota(all.begin(), all.end(), 0);
  return all;
}();

template <class Function> static void show(const char *name, Function function) {
  std::transform(par_unseq, ids.begin(), ids.end(), results, function);
  std::cout << name << ' ' << std::inner_product(ids.begin(), ids.end(), results, 0u, std::plus<>(), std::multiplies<unsigned>()) << '\n';
}

int main(int count, char **) {
  asm volatile("" ::: "memory");
  try {
    Swap().describe();
  } catch (const std::exception &error) {
    std::cout << error.what() << ' ' << only_the_hosts << '\n';
  }

  file_static += count, global += count, constructed[7] = 100;
  int on_stack[] = {3, 1, 4, count};
  show("variables", [&](int id) { return file_static * constructed.at(id) + global + squares[id % 5] + on_stack[id % 4]; });
  std::for_each(par_unseq, ids.begin(), ids.end(), [](int id) { assert(id >= 0); if (id == 777) file_static = -1; });
  std::cout << "written " << file_static << '\n';
  show("addresses", [constant = &squares[2], function = &cube](int id) { return (constant == &squares[id % 5]) + 2 * (function == &cube); });

  std::unique_ptr<Shape> shapes[] = {std::make_unique<Shift>(2.f), std::make_unique<Swap>(), std::make_unique<Spelled>()};
  show("virtual", [&](int id) {
    Point point = shapes[id % 3]->move({float(id), 1}, {0.5, id});
    Box box = shapes[id / 7 % 3]->grow({{point.x, point.y}, {3, double(id)}});
    return int(point.x + 3 * point.y + box.low[1] + 5 * box.high[0]);
  });
  show("local object", [](int id) { return int(static_cast<const Shape &>(Shift(float(id))).move({1, 2}, {1, 3}).x); });
  show("function", cube);
  int (*const table[])(int) = {cube, negate, abs};
  show("pointers", [&](int id) { return table[id % 3](id - 500); });
  show("std::function", std::function<int(int)>([count](int id) { return id + count; }));

  show("recursion", [](int id) { return fibonacci(id % 12) + clamp(id, 0, 1); });
  show("static local", [](int id) { return lazy(id); });
  show("scratch", [scratch = std::vector<int>(2)](int id) mutable { return scratch = {id, 2}, scratch[0] * scratch[1]; });
  show("array", [weights = std::array{1, 2, 3, 5, 8}](int id) {
    std::array<int, 10> digits{};
    for (int rest = id; rest; rest /= 10)
      digits[rest % 10] += weights[rest % 5];
    return *std::max_element(digits.begin(), digits.end());
  });
  show("complex", [](int id) { return int((std::complex<double>(id, 2) * std::complex<double>(3, id)).imag()); });
  show("long double", [](int id) { return int(id * 1.5L / (id % 3 + 1)); });
  show("stored long double", [factors = std::array{1.5L, 2.25L}](int id) { return int(id * factors[id % 2]); });
  show("random", [](int id) {
    std::minstd_rand engine(id + 1);
    return int(std::uniform_real_distribution<double>(0, 1024)(engine));
  });
  show("errno", [](int id) { return errno = 0, int(std::log(id - 1.5) > 0) + 2 * (errno == EDOM); });
  show("catch", [](int id) {
    try {
      return ids.at(2 * id);
    } catch (const std::out_of_range &) {
      return -1;
    }
  });
  std::atomic<int> total = 0;
  show("atomic", [&](int id) { return total.fetch_add(id, std::memory_order_relaxed), 1; });
  show("nested", [&](int id) { return id % 250 ? 0 : total + std::reduce(par_unseq, ids.begin(), ids.begin() + id); });

  // These are the standard library's.
  std::list<int> list(ids.begin(), ids.end());
  std::vector<bool> bits(1000);
  std::vector<std::string> words(5, "ab");
  std::transform(par_unseq, list.begin(), list.end(), bits.begin(), [](int id) { return id % 3 == 0; });
  std::sort(par_unseq, results, results + 1000, std::greater<>());
  std::cout << std::count(bits.begin(), bits.end(), true) << ' ' << results[0] << ' ' << std::reduce(par_unseq, words.begin(), words.end()) << '\n';
}
