// Sums whose last bits depend on the order of the additions, and a kernel that depends on the rounding mode.

#include <algorithm>
#include <cfenv>
#include <cstdio>
#include <execution>
#include <numeric>
#include <vector>

int main() {
  using std::execution::par_unseq;
  std::vector<float> in(3'000'001), out(in.size());
  for (size_t at = 0; at < in.size(); ++at)
    in[at] = 1 / float(at % 977 + 1);
  std::inclusive_scan(par_unseq, in.begin(), in.end(), out.begin());
  std::printf("%a %a ", std::reduce(par_unseq, in.begin(), in.end()), std::accumulate(out.begin(), out.end(), 0.0));
  std::printf("%a ", std::reduce(par_unseq, in.begin(), in.end(), 0.f, [](float a, float b) { return a + b; }));
  std::inclusive_scan(par_unseq, in.begin(), in.end(), out.begin(), [](float a, float b) { return a + b; });
  std::printf("%a ", std::accumulate(out.begin(), out.end(), 0.0));
  std::fesetround(FE_UPWARD);
  std::transform(par_unseq, in.begin(), in.end(), out.begin(), [](float x) { return x / 7; });
  std::printf("%a\n", std::accumulate(out.begin(), out.end(), 0.0));
}
