// Runs a parallel algorithm, and names the standard library.

#include <algorithm>
#include <cstdio>
#include <execution>

int main() {
  int numbers[] = {1, 2, 3};
  std::for_each(std::execution::par_unseq, numbers, numbers + 3, [](int &n) { n *= 2; });
#ifdef _GLIBCXX_RELEASE
  std::printf("libstdc++ %d\n", _GLIBCXX_RELEASE);
#else
  std::printf("libc++ %d\n", _LIBCPP_VERSION / 10000);
#endif
  return numbers[2] != 6;
}
