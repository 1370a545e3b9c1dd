// Compares <cmath> in kernels with the host's, and prints what differs by more than it may.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <execution>
#include <limits>
#include <vector>

template <class Real, class Function> static void compare(const char *name, Real ulps, Function function) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> in = {0, -Real(0), Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::denorm_min(), Real(1e22)};
  for (int step = -2000; step < 2000; ++step)
    in.push_back(Real(step) / 1999), in.push_back(Real(step) / 16), in.push_back(std::pow(Real(1.02), Real(step)));
  std::vector<Real> out(in.size());
  std::transform(std::execution::par_unseq, in.begin(), in.end(), out.begin(), function);
  for (size_t at = 0; at < in.size(); ++at) {
    Real wanted = function(in[at]), ulp = std::nextafter(std::fabs(wanted), Limits::infinity()) - std::fabs(wanted);
    // Programs convert such results as pow(10, 3) and log2(8) to integers.
    bool is_whole = wanted == std::trunc(wanted) && std::fabs(wanted) < 1e6 && in[at] == std::trunc(in[at]) && std::fabs(in[at]) <= 1e6 && Real(function((long double)in[at])) == function((long double)in[at]);
    if (!(out[at] == wanted || (std::isnan(wanted) && std::isnan(out[at])) || (!is_whole && std::fabs(out[at] - wanted) <= ulps * ulp))) {
      std::printf("%s at %.17g is %.17g, not %.17g\n", name, double(in[at]), double(out[at]), double(wanted));
      break;
    }
  }
}

#define COMPARE(ulps, expression)                                                    \
  compare<float>("float " #expression, ulps, [](auto x) { using Real [[maybe_unused]] = decltype(x); return expression; }); \
  compare<double>("double " #expression, ulps, [](auto x) { using Real [[maybe_unused]] = decltype(x); return expression; })

int main() {
  // A host that cannot fuse these rounds twice.
  COMPARE(0, x * x - x / 3 + std::sqrt(std::fabs(x)) + std::floor(x) + std::round(x));
  COMPARE(0, std::pow(x, Real(2)) + std::fmod(x, Real(3)) + std::ldexp(x, 3));
  COMPARE(4, std::sin(x)); COMPARE(4, std::cos(x)); COMPARE(4, std::tan(x));
  COMPARE(4, std::asin(x)); COMPARE(4, std::acos(x)); COMPARE(4, std::atan(x)); COMPARE(4, std::atan2(x, Real(-3)));
  COMPARE(4, std::sinh(x)); COMPARE(4, std::cosh(x)); COMPARE(4, std::tanh(x));
  COMPARE(4, std::asinh(x)); COMPARE(4, std::acosh(x)); COMPARE(4, std::atanh(x));
  COMPARE(4, std::exp(x)); COMPARE(4, std::exp2(x)); COMPARE(4, std::expm1(x));
  COMPARE(4, std::log(x)); COMPARE(4, std::log2(x)); COMPARE(4, std::log10(x)); COMPARE(4, std::log1p(x));
  COMPARE(4, std::pow(x, Real(3))); COMPARE(4, std::pow(Real(10), x)); COMPARE(4, std::pow(Real(3), x));
  COMPARE(4, std::cbrt(x)); COMPARE(4, std::hypot(x, Real(12))); COMPARE(4, std::erf(x)); COMPARE(8, std::erfc(x));
  std::puts("compared");
}
