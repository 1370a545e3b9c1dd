// Times standard algorithms with par_unseq. For each case it prints its kind, its name, the least
// elapsed and CPU time in milliseconds, and a checksum of its result. The arguments are the number of
// runs, and then the cases to run, if not all.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <execution>
#include <numeric>
#include <random>
#include <string>
#include <vector>

using std::execution::par_unseq;

static int runs;
static std::vector<std::string> chosen;

template <class T> static std::vector<T> uniform(size_t count, double low, double high) {
  static std::mt19937 engine;
  std::vector<T> values(count);
  for (T &value : values)
    value = T(low + (high - low) * (engine() / 4294967296.0));
  return values;
}

static std::vector<int> indices(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class T> static double checksum(const std::vector<T> &values) {
  return std::accumulate(values.begin(), values.end(), 0.0, [](double sum, T value) { return sum + std::fabs(double(value)); });
}

// result() gives the checksum once work() has run.
template <class Work, class Result> static void measure(const char *kind, const char *name, Work work, Result result) {
  if (!chosen.empty() && !std::count(chosen.begin(), chosen.end(), name))
    return;
  double elapsed = INFINITY, spent = INFINITY;
  for (int run = 0; run <= runs; ++run) {
    auto start = std::chrono::steady_clock::now();
    std::clock_t ticks = std::clock();
    work();
    if (run == 0)
      continue;
    elapsed = std::min(elapsed, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    spent = std::min(spent, 1000.0 * double(std::clock() - ticks) / CLOCKS_PER_SEC);
  }
  std::printf("%s %s %.4f %.4f %.9g\n", kind, name, elapsed, spent, double(result()));
}

static void streaming() {
  constexpr size_t count = 1 << 24;
  const auto x = uniform<float>(count, 0, 1), y = uniform<float>(count, 0, 1);
  const auto whole = uniform<int>(count, 0, 100);
  const auto wide = uniform<double>(count, 0, 1);
  std::vector<float> out(count);
  std::vector<int> sums(count);
  double value = 0;
  auto writes = [&](const char *name, auto work) { measure("streaming", name, work, [&] { return checksum(out); }); };
  auto yields = [&](const char *name, auto work) { measure("streaming", name, [&] { value = double(work()); }, [&] { return value; }); };

  writes("fill", [&] { std::fill(par_unseq, out.begin(), out.end(), 1.5f); });
  writes("copy", [&] { std::copy(par_unseq, x.begin(), x.end(), out.begin()); });
  writes("for_each", [&] { std::for_each(par_unseq, out.begin(), out.end(), [](float &a) { a = a * 0.5f + 1; }); });
  writes("triad", [&] { std::transform(par_unseq, x.begin(), x.end(), y.begin(), out.begin(), [](float a, float b) { return a + 3 * b; }); });
  yields("reduce_int", [&] { return std::reduce(par_unseq, whole.begin(), whole.end()); });
  yields("reduce_double", [&] { return std::reduce(par_unseq, wide.begin(), wide.end()); });
  yields("dot", [&] { return std::transform_reduce(par_unseq, x.begin(), x.end(), y.begin(), 0.0); });
  yields("reduce_lambda", [&] { return std::reduce(par_unseq, whole.begin(), whole.end(), 0, [](int a, int b) { return std::max(a, b); }); });
  yields("count_if", [&] { return std::count_if(par_unseq, x.begin(), x.end(), [](float a) { return a < 0.3f; }); });
  yields("all_of", [&] { return std::all_of(par_unseq, x.begin(), x.end(), [](float a) { return a >= 0; }); });
  yields("min_element", [&] { return std::min_element(par_unseq, x.begin(), x.end()) - x.begin(); });
  yields("max_element_by", [&] {
    auto is_nearer = [](float a, float b) { return std::fabs(a - 0.5f) < std::fabs(b - 0.5f); };
    return std::max_element(par_unseq, x.begin(), x.end(), is_nearer) - x.begin();
  });
  measure("streaming", "inclusive_scan", [&] { std::inclusive_scan(par_unseq, whole.begin(), whole.end(), sums.begin()); }, [&] { return checksum(sums); });
  std::vector<double> totals(count);
  measure("streaming", "exclusive_scan", [&] { std::exclusive_scan(par_unseq, wide.begin(), wide.end(), totals.begin(), 0.0); }, [&] { return checksum(totals); });
}

static float normal_cdf(float x) { return 0.5f * std::erfc(-x * 0.70710678f); }

struct Body {
  float x, y, z, mass;
};

static void computing() {
  constexpr size_t count = 1 << 20;
  const auto x = uniform<float>(count, 0.1, 4), y = uniform<float>(count, 0.1, 4);
  const auto wide = uniform<double>(count, 0.1, 4);
  const auto ids = indices(count);
  std::vector<float> out(count);
  double value = 0;
  auto by_index = [&](const char *name, size_t items, auto body) {
    std::fill(out.begin(), out.end(), 0.f);
    measure("computing", name, [&] { std::transform(par_unseq, ids.begin(), ids.begin() + items, out.begin(), body); }, [&] { return checksum(out); });
  };
  auto yields = [&](const char *name, auto work) { measure("computing", name, [&] { value = double(work()); }, [&] { return value; }); };

  by_index("mandelbrot", 512 * 512, [](int id) {
    float real = float(id % 512) / 200 - 2, imaginary = float(id / 512) / 200 - 1.28f, a = 0, b = 0;
    int steps = 0;
    for (; steps < 200 && a * a + b * b < 4; ++steps) {
      float next = a * a - b * b + real;
      b = 2 * a * b + imaginary;
      a = next;
    }
    return float(steps);
  });

  by_index("collatz", 100'000, [](int id) {
    int steps = 0;
    for (uint32_t n = id + 1; n != 1; ++steps)
      n = n % 2 ? 3 * n + 1 : n / 2;
    return float(steps);
  });

  auto writes = [&](const char *name, auto body) {
    measure("computing", name, [&] { std::transform(par_unseq, x.begin(), x.end(), y.begin(), out.begin(), body); }, [&] { return checksum(out); });
  };
  writes("piecewise", [](float a, float b) {
    if (a < 1)
      return a * b + 1;
    if (b < 2)
      return std::sqrt(a) - b;
    return a > b ? a / b : (a - 1) * (b - 2);
  });

  writes("newton", [](float a, float) {
    float root = a;
    while (std::fabs(root * root * root - a) > 1e-4f)
      root -= (root * root * root - a) / (3 * root * root);
    return root;
  });

  writes("black_scholes", [](float price, float strike) {
    float d1 = (std::log(price / strike) + 0.065f) / 0.3f;
    return price * normal_cdf(d1) - strike * std::exp(-0.02f) * normal_cdf(d1 - 0.3f);
  });

  writes("softplus_tanh", [](float a, float b) { return std::log1p(std::exp(a)) * std::tanh(b); });

  yields("integral", [&] {
    auto integrand = [](double t) { return std::exp(-t) * std::sin(3 * t) + std::log(t + 1); };
    return std::transform_reduce(par_unseq, wide.begin(), wide.end(), 0.0, std::plus<>(), integrand);
  });

  yields("haversine", [&] {
    return std::count_if(par_unseq, wide.begin(), wide.end(), [](double angle) {
      double half = std::pow(std::sin(angle / 2), 2) * std::cos(angle / 4);
      return 2 * std::atan2(std::sqrt(half), std::sqrt(1 - half)) < 1;
    });
  });

  yields("monte_carlo", [&] {
    return std::transform_reduce(par_unseq, ids.begin(), ids.begin() + 65536, 0L, std::plus<>(), [](int id) {
      uint32_t state = 2654435761u * (id + 1);
      auto next = [&state] {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        return float(state >> 8) / 16777216;
      };
      int hits = 0;
      for (int dart = 0; dart < 100; ++dart) {
        float a = next(), b = next();
        hits += a * a + b * b < 1;
      }
      return hits;
    });
  });

  std::vector<Body> bodies(2048);
  for (size_t at = 0; at < bodies.size(); ++at)
    bodies[at] = {x[at], y[at], x[at + 4096], y[at + 4096]};
  by_index("nbody", bodies.size(), [&](int id) {
    float pull = 0;
    for (const Body &other : bodies) {
      float dx = other.x - bodies[id].x, dy = other.y - bodies[id].y, dz = other.z - bodies[id].z;
      float square = dx * dx + dy * dy + dz * dz + 0.01f;
      pull += other.mass * dx / (square * std::sqrt(square));
    }
    return pull;
  });

  const auto centres = uniform<float>(2 * 24, 0, 4);
  writes("nearest_centre", [&](float a, float b) {
    float least = INFINITY;
    size_t nearest = 0;
    for (size_t at = 0; at < centres.size() / 2; ++at) {
      float dx = a - centres[2 * at], dy = b - centres[2 * at + 1], distance = dx * dx + dy * dy;
      if (distance < least)
        least = distance, nearest = at;
    }
    return float(nearest);
  });

  constexpr int side = 1024;
  by_index("blur", side * side, [&](int id) {
    int row = id / side, column = id % side;
    float sum = 0;
    for (int down = -2; down <= 2; ++down)
      for (int across = -2; across <= 2; ++across)
        sum += x[std::clamp(row + down, 0, side - 1) * side + std::clamp(column + across, 0, side - 1)];
    return sum / 25;
  });
}

int main(int count, char **arguments) {
  runs = count > 1 ? std::stoi(arguments[1]) : 9;
  chosen.assign(arguments + std::min(count, 2), arguments + count);
  streaming();
  computing();
}
