// The standard algorithms that run as kernels.
//
// Each overload names the policy that the standard library's leaves open, so it is preferred. It
// drops out for iterators and values that do not suit kernels, which leaves the call to the library.

#pragma once

#include <algorithm>
#include <lanefold/iterators.h>
#include <lanefold/search.h>
#include <numeric>

namespace __lanefold_v1 {

using Policy = std::execution::parallel_unsequenced_policy;

template <class Result, class... Iterators> using IfKernel = std::enable_if_t<(suits_kernels<Iterators> && ...), Result>;

// For the algorithms that combine elements as values of some type.
template <class Result, class Value, class Element, class... Iterators>
using IfFold = std::enable_if_t<is_plain<Value> && std::is_convertible_v<Element, Value> && (suits_kernels<Iterators> && ...), Result>;

template <class Function, class... Iterators> using Applied = std::invoke_result_t<Function &, Reference<Iterators>...>;

struct Identity {
  template <class Value> Value &&operator()(Value &&value) const { return std::forward<Value>(value); }
};

// A function of an index: the result of a function of the elements there.
template <class Result, class Function, class... Iterators> auto indexed(Function &function, Iterators... firsts) {
  return [held = __lf::hold(function), firsts...](size_t index) mutable -> Result {
    return static_cast<Result>(held(*__lf::advanced(firsts, index)...));
  };
}

template <class Iterator, class Function> Iterator visit(Label label, Iterator first, Function &function) {
  __lf::map(label, __lf::indexed<void>(function, first));
  return __lf::advanced(first, label.elements);
}

template <class Output, class Function, class... Inputs> Output assign(Label label, Output output, Function function, Inputs... inputs) {
  __lf::map(label, [held = __lf::hold(function), output, inputs...](size_t index) mutable {
    *__lf::advanced(output, index) = held(*__lf::advanced(inputs, index)...);
  });
  return __lf::advanced(output, label.elements);
}

// A function that returns a value. The kernel has its own copy of a scalar, which no store can change.
template <class Value> auto constant(const Value &value) {
  if constexpr (std::is_scalar_v<Value>)
    return [value] { return value; };
  else
    return [&value]() -> const Value & { return value; };
}

template <class Value> auto equals(const Value &value) {
  return [wanted = __lf::constant(value)](auto &&element) -> bool { return element == wanted(); };
}

template <class Value, class Operation, class Function, class... Inputs>
Value sum(Label label, Value initial, Operation operation, Function function, Inputs... inputs) {
  return __lf::reduce(label, initial, __lf::hold(operation), __lf::indexed<Value>(function, inputs...));
}

template <class Iterator, class Predicate> auto tally(const char *name, Iterator first, Iterator last, Predicate predicate) {
  using Count = typename Traits<Iterator>::difference_type;
  Label label = {name, __lf::length(first, last)};
  return static_cast<Count>(__lf::reduce(label, size_t(0), std::plus<>(), __lf::indexed<bool>(predicate, first)));
}

template <bool wanted, class Iterator, class Predicate> Iterator seek(const char *name, Iterator first, Iterator last, Predicate predicate) {
  auto test = [passes = __lf::indexed<bool>(predicate, first)](size_t index) mutable { return passes(index) == wanted; };
  return __lf::advanced(first, __lf::find_first({name, __lf::length(first, last)}, test));
}

template <bool largest, class Iterator, class Compare> Iterator extreme(Iterator first, Iterator last, Compare compare) {
  using Value = ValueOf<Iterator>;
  Label label = {largest ? "max_element" : "min_element", __lf::length(first, last)};
  if (label.elements == 0)
    return last;
  auto beats = [less = __lf::hold(compare)](auto &&challenger, auto &&held) mutable {
    return static_cast<bool>(largest ? less(held, challenger) : less(challenger, held));
  };
  if constexpr (std::is_arithmetic_v<Value> && std::is_same_v<Compare, std::less<>>) {
    Identity identity;
    return __lf::advanced(first, __lf::find_best_number(label, beats, __lf::indexed<Value>(identity, first)));
  } else {
    return __lf::advanced(first, __lf::find_best(label, [=](size_t challenger, size_t held) mutable {
      return beats(*__lf::advanced(first, challenger), *__lf::advanced(first, held));
    }));
  }
}

template <class Value, class Input, class Output, class Operation, class Function>
Output prefixes(const char *name, bool inclusive, Input first, Input last, Output output, Value initial, Operation operation, Function function) {
  Label label = {name, __lf::length(first, last)};
  auto store = [output](size_t index, const Value &value) { *__lf::advanced(output, index) = value; };
  __lf::scan<std::is_same_v<Function, Identity>>(label, inclusive, initial, __lf::hold(operation), __lf::indexed<Value>(function, first), store);
  return __lf::advanced(output, label.elements);
}

// An inclusive scan whose first element serves as the initial value.
template <class Value, class Input, class Output, class Operation, class Function>
Output prefixes(const char *name, Input first, Input last, Output output, Operation operation, Function function) {
  if (first == last)
    return output;
  Value initial = [&]() noexcept -> Value { return function(*first); }();
  *output = initial;
  return __lf::prefixes(name, true, ++first, last, ++output, initial, std::move(operation), std::move(function));
}

} // namespace __lanefold_v1

namespace std {
// By this name the compiler finds the program's calls.
inline namespace __lanefold_v1 {

template <class Iterator, class Function>
__lf::IfKernel<void, Iterator> for_each(__lf::Policy, Iterator first, Iterator last, Function function) {
  __lf::visit({"for_each", __lf::length(first, last)}, first, function);
}

template <class Iterator, class Size, class Function>
__lf::IfKernel<Iterator, Iterator> for_each_n(__lf::Policy, Iterator first, Size count, Function function) {
  return __lf::visit({"for_each_n", __lf::length(count)}, first, function);
}

template <class Input, class Output, class Function>
__lf::IfKernel<Output, Input, Output> transform(__lf::Policy, Input first, Input last, Output output, Function function) {
  return __lf::assign({"transform", __lf::length(first, last)}, output, std::move(function), first);
}

template <class Input, class Other, class Output, class Function>
__lf::IfKernel<Output, Input, Other, Output> transform(__lf::Policy, Input first, Input last, Other other, Output output, Function function) {
  return __lf::assign({"transform", __lf::length(first, last)}, output, std::move(function), first, other);
}

template <class Output, class Value>
__lf::IfKernel<void, Output> fill(__lf::Policy, Output first, Output last, const Value &value) {
  __lf::assign({"fill", __lf::length(first, last)}, first, __lf::constant(value));
}

template <class Output, class Size, class Value>
__lf::IfKernel<Output, Output> fill_n(__lf::Policy, Output first, Size count, const Value &value) {
  return __lf::assign({"fill_n", __lf::length(count)}, first, __lf::constant(value));
}

template <class Input, class Output>
__lf::IfKernel<Output, Input, Output> copy(__lf::Policy, Input first, Input last, Output output) {
  return __lf::assign({"copy", __lf::length(first, last)}, output, __lf::Identity(), first);
}

template <class Input, class Size, class Output>
__lf::IfKernel<Output, Input, Output> copy_n(__lf::Policy, Input first, Size count, Output output) {
  return __lf::assign({"copy_n", __lf::length(count)}, output, __lf::Identity(), first);
}

template <class Input, class Value, class Operation>
__lf::IfFold<Value, Value, __lf::Reference<Input>, Input>
reduce(__lf::Policy, Input first, Input last, Value initial, Operation operation) {
  return __lf::sum({"reduce", __lf::length(first, last)}, initial, std::move(operation), __lf::Identity(), first);
}

template <class Input, class Value>
__lf::IfFold<Value, Value, __lf::Reference<Input>, Input> reduce(__lf::Policy policy, Input first, Input last, Value initial) {
  return std::reduce(policy, first, last, initial, plus<>());
}

template <class Input>
__lf::IfFold<__lf::ValueOf<Input>, __lf::ValueOf<Input>, __lf::Reference<Input>, Input>
reduce(__lf::Policy policy, Input first, Input last) {
  return std::reduce(policy, first, last, __lf::ValueOf<Input>{}, plus<>());
}

template <class Input, class Value, class Operation, class Function>
__lf::IfFold<Value, Value, __lf::Applied<Function, Input>, Input>
transform_reduce(__lf::Policy, Input first, Input last, Value initial, Operation operation, Function function) {
  return __lf::sum({"transform_reduce", __lf::length(first, last)}, initial, std::move(operation), std::move(function), first);
}

template <class Input, class Other, class Value, class Operation, class Function>
__lf::IfFold<Value, Value, __lf::Applied<Function, Input, Other>, Input, Other>
transform_reduce(__lf::Policy, Input first, Input last, Other other, Value initial, Operation operation, Function function) {
  return __lf::sum({"transform_reduce", __lf::length(first, last)}, initial, std::move(operation), std::move(function), first, other);
}

template <class Input, class Other, class Value>
__lf::IfFold<Value, Value, __lf::Applied<multiplies<>, Input, Other>, Input, Other>
transform_reduce(__lf::Policy policy, Input first, Input last, Other other, Value initial) {
  return std::transform_reduce(policy, first, last, other, initial, plus<>(), multiplies<>());
}

template <class Input, class Predicate>
__lf::IfKernel<typename iterator_traits<Input>::difference_type, Input> count_if(__lf::Policy, Input first, Input last, Predicate predicate) {
  return __lf::tally("count_if", first, last, std::move(predicate));
}

template <class Input, class Value>
__lf::IfKernel<typename iterator_traits<Input>::difference_type, Input> count(__lf::Policy, Input first, Input last, const Value &value) {
  return __lf::tally("count", first, last, __lf::equals(value));
}

template <class Input, class Predicate>
__lf::IfKernel<bool, Input> any_of(__lf::Policy, Input first, Input last, Predicate predicate) {
  return __lf::seek<true>("any_of", first, last, std::move(predicate)) != last;
}

template <class Input, class Predicate>
__lf::IfKernel<bool, Input> all_of(__lf::Policy, Input first, Input last, Predicate predicate) {
  return __lf::seek<false>("all_of", first, last, std::move(predicate)) == last;
}

template <class Input, class Predicate>
__lf::IfKernel<bool, Input> none_of(__lf::Policy, Input first, Input last, Predicate predicate) {
  return __lf::seek<true>("none_of", first, last, std::move(predicate)) == last;
}

template <class Input, class Value>
__lf::IfKernel<Input, Input> find(__lf::Policy, Input first, Input last, const Value &value) {
  return __lf::seek<true>("find", first, last, __lf::equals(value));
}

template <class Input, class Predicate>
__lf::IfKernel<Input, Input> find_if(__lf::Policy, Input first, Input last, Predicate predicate) {
  return __lf::seek<true>("find_if", first, last, std::move(predicate));
}

template <class Input, class Predicate>
__lf::IfKernel<Input, Input> find_if_not(__lf::Policy, Input first, Input last, Predicate predicate) {
  return __lf::seek<false>("find_if_not", first, last, std::move(predicate));
}

template <class Input, class Compare>
__lf::IfKernel<Input, Input> min_element(__lf::Policy, Input first, Input last, Compare compare) {
  return __lf::extreme<false>(first, last, std::move(compare));
}

template <class Input> __lf::IfKernel<Input, Input> min_element(__lf::Policy, Input first, Input last) {
  return __lf::extreme<false>(first, last, less<>());
}

template <class Input, class Compare>
__lf::IfKernel<Input, Input> max_element(__lf::Policy, Input first, Input last, Compare compare) {
  return __lf::extreme<true>(first, last, std::move(compare));
}

template <class Input> __lf::IfKernel<Input, Input> max_element(__lf::Policy, Input first, Input last) {
  return __lf::extreme<true>(first, last, less<>());
}

template <class Input, class Output, class Operation, class Value>
__lf::IfFold<Output, Value, __lf::Reference<Input>, Input, Output>
inclusive_scan(__lf::Policy, Input first, Input last, Output output, Operation operation, Value initial) {
  return __lf::prefixes("inclusive_scan", true, first, last, output, initial, std::move(operation), __lf::Identity());
}

template <class Input, class Output, class Operation>
__lf::IfFold<Output, __lf::ValueOf<Input>, __lf::Reference<Input>, Input, Output>
inclusive_scan(__lf::Policy, Input first, Input last, Output output, Operation operation) {
  return __lf::prefixes<__lf::ValueOf<Input>>("inclusive_scan", first, last, output, std::move(operation), __lf::Identity());
}

template <class Input, class Output>
__lf::IfFold<Output, __lf::ValueOf<Input>, __lf::Reference<Input>, Input, Output>
inclusive_scan(__lf::Policy policy, Input first, Input last, Output output) {
  return std::inclusive_scan(policy, first, last, output, plus<>());
}

template <class Input, class Output, class Value, class Operation>
__lf::IfFold<Output, Value, __lf::Reference<Input>, Input, Output>
exclusive_scan(__lf::Policy, Input first, Input last, Output output, Value initial, Operation operation) {
  return __lf::prefixes("exclusive_scan", false, first, last, output, initial, std::move(operation), __lf::Identity());
}

template <class Input, class Output, class Value>
__lf::IfFold<Output, Value, __lf::Reference<Input>, Input, Output>
exclusive_scan(__lf::Policy policy, Input first, Input last, Output output, Value initial) {
  return std::exclusive_scan(policy, first, last, output, initial, plus<>());
}

template <class Input, class Output, class Operation, class Function, class Value>
__lf::IfFold<Output, Value, __lf::Applied<Function, Input>, Input, Output>
transform_inclusive_scan(__lf::Policy, Input first, Input last, Output output, Operation operation, Function function, Value initial) {
  return __lf::prefixes("transform_inclusive_scan", true, first, last, output, initial, std::move(operation), std::move(function));
}

template <class Input, class Output, class Operation, class Function>
__lf::IfFold<Output, decay_t<__lf::Applied<Function, Input>>, __lf::Applied<Function, Input>, Input, Output>
transform_inclusive_scan(__lf::Policy, Input first, Input last, Output output, Operation operation, Function function) {
  using Value = decay_t<__lf::Applied<Function, Input>>;
  return __lf::prefixes<Value>("transform_inclusive_scan", first, last, output, std::move(operation), std::move(function));
}

template <class Input, class Output, class Value, class Operation, class Function>
__lf::IfFold<Output, Value, __lf::Applied<Function, Input>, Input, Output>
transform_exclusive_scan(__lf::Policy, Input first, Input last, Output output, Value initial, Operation operation, Function function) {
  return __lf::prefixes("transform_exclusive_scan", false, first, last, output, initial, std::move(operation), std::move(function));
}

} // namespace __lanefold_v1
} // namespace std
