// Kernels, and how they reach threads. The compiler and the run-time library share these layouts.

#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

// Objects made by different releases may be linked together, so a change to any of these templates
// or layouts needs a new version here.
namespace __lanefold_v1 {}
// Calls are qualified, or argument-dependent lookup could find the program's functions.
namespace __lf = __lanefold_v1;

namespace __lanefold_v1 {

using std::size_t;

using Range = void(const void *context, size_t begin, size_t end);

struct Compiled {
  // Null if the kernel does something that lanes cannot do in lockstep.
  Range *range;
  unsigned width;
  unsigned needs_x86_64_v3;
};

struct Launch {
  // For the log.
  const char *algorithm;
  size_t elements;
  size_t width;
  // The task gets ranges that cover 0 to count, which start at multiples of granule if that leaves
  // work for every thread.
  Range *task;
  const void *context;
  size_t count;
  size_t granule;
  // Starts as 0, and is where the library notes what the task costs.
  size_t *history;
};

extern "C" {
// Marks a function as a kernel's work-item. The compiler replaces the call with its result.
const Compiled *__lanefold_compiled(const void *item) noexcept;
bool __lanefold_has_x86_64_v3() noexcept;
void __lanefold_launch_v1(const Launch *launch) noexcept;
}

#ifdef __HIP_DEVICE_COMPILE__
template <class Body> __attribute__((global)) void kernel(Body body, size_t begin, size_t end) {
  size_t group = __builtin_amdgcn_workgroup_id_x();
  size_t index = begin + group * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
  if (index < end)
    body(index);
}
#endif

// Calls a copy of a body for each index of a range, in SIMD lanes.
template <class Body> class Kernel {
public:
  Kernel() noexcept {
#ifdef __HIP_DEVICE_COMPILE__
    (void)&kernel<Body>;
#endif
    const Compiled *compiled = __lanefold_compiled(reinterpret_cast<const void *>(&item));
    if (compiled->range && (!compiled->needs_x86_64_v3 || __lanefold_has_x86_64_v3())) {
      range = compiled->range;
      width = compiled->width;
    }
  }

  void operator()(const Body &body, size_t begin, size_t end) const noexcept { range(&body, begin, end); }

  size_t width = 1;

private:
  static void item(const Body &shared, size_t index) {
    Body body = shared;
    body(index);
  }

  static void one_by_one(const void *body, size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index)
      item(*static_cast<const Body *>(body), index);
  }

  Range *range = one_by_one;
};

// What the log says of a launch.
struct Label {
  const char *algorithm;
  size_t elements;
};

// Calls task(begin, end) on all cores, for ranges that cover 0 to count.
template <class Task> void launch(Label label, size_t width, size_t count, size_t granule, const Task &task) noexcept {
  static size_t history;
  Range *call = [](const void *context, size_t begin, size_t end) noexcept {
    (*static_cast<const Task *>(context))(begin, end);
  };
  Launch request = {label.algorithm, label.elements, width, call, &task, count, granule, &history};
  __lanefold_launch_v1(&request);
}

// Calls body(index) for each of the label's elements.
template <class Body> void map(Label label, const Body &body) noexcept {
  Kernel<Body> kernel;
  __lf::launch(label, kernel.width, label.elements, kernel.width, [&](size_t begin, size_t end) { kernel(body, begin, end); });
}

// Whether a copy costs a few moves and can be abandoned.
template <class Value>
inline constexpr bool is_plain = std::is_trivially_copy_constructible_v<Value> &&
                                 std::is_trivially_destructible_v<Value> && sizeof(Value) <= 256;

// Stands for a function object that costs too much to copy for each element.
template <class Function> struct Borrowed {
  Function *function;

  template <class... Arguments> decltype(auto) operator()(Arguments &&...arguments) const {
    if constexpr (std::is_invocable_v<const Function &, Arguments...>) {
      return std::as_const(*function)(std::forward<Arguments>(arguments)...);
    } else if constexpr (std::is_copy_constructible_v<Function>) {
      // It may use its members as scratch, so threads cannot share it after all.
      using Result = std::decay_t<std::invoke_result_t<Function &, Arguments...>>;
      return static_cast<Result>(Function(*function)(std::forward<Arguments>(arguments)...));
    } else {
      return (*function)(std::forward<Arguments>(arguments)...);
    }
  }
};

// The form in which a body holds a function object.
template <class Function> auto hold(Function &function) {
  if constexpr (is_plain<Function>)
    return function;
  else
    return Borrowed<Function>{__builtin_addressof(function)};
}

} // namespace __lanefold_v1
