// Runs the algorithm of Boost.Compute that is named, and prints its elements per second,
// or "wrong" if its result is not the standard library's.
#define CL_TARGET_OPENCL_VERSION 120
#include <algorithm>
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace compute = boost::compute;
using compute::lambda::_1;
using Values = std::vector<int>;

constexpr size_t COUNT = 1 << 21;
constexpr double MIN_SECONDS = 0.5;
constexpr size_t MIN_CALLS = 3;

// By the median call, after a first one that compiles.
double calls_per_second(const std::function<void()> &work) {
  std::vector<double> times;
  for (double total = 0; times.size() <= MIN_CALLS || total < MIN_SECONDS;) {
    auto start = std::chrono::steady_clock::now();
    work();
    compute::system::finish();
    std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    total += times.empty() ? 0 : time.count();
    times.push_back(time.count());
  }
  std::sort(times.begin() + 1, times.end());
  return 1 / times[(times.size() + 1) / 2];
}

int main(int count, char **arguments) {
  std::string name = count == 2 ? arguments[1] : "";
  Values values(COUNT), expected(COUNT);
  std::minstd_rand random;
  // Around zero, so that no sum overflows.
  std::generate(values.begin(), values.end(), [&] { return int(random() % 200001) - 100000; });
  auto first = values.begin(), middle = first + COUNT / 2, last = values.end();
  if (name == "merge") {
    std::sort(first, middle);
    std::sort(middle, last);
  }
  compute::vector<int> input(first, last), output(expected.begin(), expected.end());
  auto begin = input.begin(), half = begin + COUNT / 2, end = input.end(), out = output.begin();
  auto is_positive = [](int x) { return x > 0; };

  // Each on the device and on the host.
  std::map<std::string, std::pair<std::function<void()>, std::function<void()>>> algorithms = {
      {"transform",
       {[&] { compute::transform(begin, end, out, _1 * 3 + 1); },
        [&] { std::transform(first, last, expected.begin(), [](int x) { return x * 3 + 1; }); }}},
      {"reduce",
       {[&] { compute::reduce(begin, end, out); },
        [&] { expected[0] = std::accumulate(first, last, 0); }}},
      {"scan",
       {[&] { compute::inclusive_scan(begin, end, out); },
        [&] { std::partial_sum(first, last, expected.begin()); }}},
      {"count_if",
       {[&] { output[0] = compute::count_if(begin, end, _1 > 0); },
        [&] { expected[0] = std::count_if(first, last, is_positive); }}},
      {"min_element",
       {[&] { output[0] = int(*compute::min_element(begin, end)); },
        [&] { expected[0] = *std::min_element(first, last); }}},
      {"copy_if",
       {[&] { compute::copy_if(begin, end, out, _1 > 0); },
        [&] { std::copy_if(first, last, expected.begin(), is_positive); }}},
      {"merge",
       {[&] { compute::merge(begin, half, half, end, out); },
        [&] { std::merge(first, middle, middle, last, expected.begin()); }}},
      {"sort",
       {[&] { compute::sort(out, compute::copy(begin, end, out)); },
        [&] { std::sort(expected.begin(), std::copy(first, last, expected.begin())); }}},
  };
  if (!algorithms.count(name)) {
    std::cerr << "usage: boost_compute ALGORITHM\n";
    return 2;
  }
  auto &[on_device, on_host] = algorithms[name];
  double calls = calls_per_second(on_device);
  on_host();
  compute::copy(output.begin(), output.end(), values.begin());
  std::cout << (values == expected ? std::to_string(COUNT * calls) : "wrong") << '\n';
}
