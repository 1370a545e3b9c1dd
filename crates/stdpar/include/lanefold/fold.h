// Reductions and scans.
//
// The elements are cut into blocks, which threads take, and a block into pieces that fit the nearest
// cache. A kernel computes a piece's values, and another combines neighbours, level by level, until
// few are left. All sizes depend only on the number of elements and their type, so the order of the
// operations is the same for any number of threads and any vector width. Operands are swapped only
// if the operation is known to be commutative.

#pragma once

#include <algorithm>
#include <lanefold/kernel.h>
#include <memory>
#include <new>

namespace __lanefold_v1 {

template <class Operation> inline constexpr bool is_commutative = false;
template <class Value> inline constexpr bool is_commutative<std::plus<Value>> = true;
template <class Value> inline constexpr bool is_commutative<std::multiplies<Value>> = true;
template <class Value> inline constexpr bool is_commutative<std::bit_and<Value>> = true;
template <class Value> inline constexpr bool is_commutative<std::bit_or<Value>> = true;
template <class Value> inline constexpr bool is_commutative<std::bit_xor<Value>> = true;
template <class Value> inline constexpr bool is_commutative<std::logical_and<Value>> = true;
template <class Value> inline constexpr bool is_commutative<std::logical_or<Value>> = true;

template <class Value, class Operation>
inline constexpr bool adds_words = (sizeof(Value) == 4 || sizeof(Value) == 8) && (std::is_floating_point_v<Value> || std::is_same_v<Value, decltype(+Value())>) &&
                                   (std::is_same_v<Operation, std::plus<>> || std::is_same_v<Operation, std::plus<Value>>);

// Values need not be assignable, and the slot may hold none yet.
template <class Value, class Source> void put(Value *slot, Source &&source) {
  ::new (static_cast<void *>(slot)) Value(std::forward<Source>(source));
}

class Blocks {
public:
  explicit Blocks(size_t elements) : elements(elements) {
    // Few elements may each take long, so a block fills a work-group only if there are several.
    while (size * most < elements || (size < group_size && size * 2 * fewest <= elements))
      size *= 2;
    count = (elements + size - 1) / size;
  }

  size_t begin(size_t block) const { return block * size; }
  size_t end(size_t block) const { return std::min(elements, (block + 1) * size); }

  size_t count;

private:
  static constexpr size_t most = 512, fewest = 8, group_size = 64;
  size_t elements, size = 1;
};

// Room for one value for each block.
template <class Value> class Totals {
public:
  explicit Totals(size_t count) : values(std::allocator<Value>().allocate(count)), count(count) {}
  Totals(const Totals &) = delete;
  ~Totals() { std::allocator<Value>().deallocate(values, count); }

  Value *const values;

private:
  size_t count;
};

// The kernels.

template <class Value, class Element, class Operation> struct Gather {
  static constexpr bool may_accumulate = std::is_integral_v<Value> || (std::is_arithmetic_v<Value> && is_commutative<Operation>);

  Element element;
  Operation operation;
  Value *slots;
  size_t first;
  bool accumulates;

  void operator()(size_t index) {
    Value value = element(first + index);
    if constexpr (may_accumulate)
      slots[index] = accumulates ? static_cast<Value>(operation(slots[index], value)) : value;
    else
      __lf::put(slots + index, value);
  }
};

template <class Value, class Operation> struct CombinePairs {
  Operation operation;
  Value *children, *parents;

  void operator()(size_t index) {
    Value left = children[2 * index], right = children[2 * index + 1];
    __lf::put(parents + index, operation(left, right));
  }
};

// Given what precedes a parent, replaces each child with what precedes it.
template <class Value, class Operation> struct SpreadPrefixes {
  Operation operation;
  Value *children, *parents;

  void operator()(size_t index) {
    Value before = parents[index], left = children[2 * index];
    Value after = operation(before, left);
    __lf::put(children + 2 * index, before);
    __lf::put(children + 2 * index + 1, after);
  }
};

template <class Value, class Store> struct Scatter {
  Store store;
  Value *slots;
  size_t first;

  void operator()(size_t index) { store(first + index, slots[index]); }
};

// element(index) gives the values, which operation combines.
template <class Value, class Element, class Operation> class Fold {
public:
  Fold(Element element, Operation operation) : element(element), operation(operation) {}

  // Finds the totals of the first count blocks.
  void total_blocks(Label label, const Blocks &blocks, size_t count, Value *totals) const noexcept {
    __lf::launch(label, gather.width, count, 1, [&](size_t first, size_t last) {
      for (size_t block = first; block < last; ++block)
        __lf::put(totals + block, total(blocks.begin(block), blocks.end(block)));
    });
  }

  // Calls store(index, value) with the total of the elements before each index, and of that element too
  // if inclusive. A block's carry is the total of what precedes it.
  template <class Store>
  void scan_blocks(Label label, const Blocks &blocks, const Value *carries, bool inclusive, Store store) const noexcept {
    Kernel<SpreadPrefixes<Value, Operation>> spread;
    Kernel<Scatter<Value, Store>> scatter;
    __lf::launch(label, gather.width, blocks.count, 1, [&](size_t first, size_t last) {
      Tree tree;
      for (size_t block = first; block < last; ++block) {
        Value carry = carries[block];
        for (size_t at = blocks.begin(block); at < blocks.end(block); at += piece) {
          size_t count = std::min(piece, blocks.end(block) - at);
          gather({element, operation, tree.leaves(), at, false}, 0, count);
          find_prefixes({tree.leaves(), count}, carry, spread);
          __lf::put(tree.leaves() + count, carry);
          scatter({store, tree.leaves() + inclusive, at}, 0, count);
        }
      }
    });
  }

  // The same for one instruction on elements that are only read. A plain loop then keeps up with memory,
  // which the passes over a tree do not. The carry is added last, so that it does not swamp small floats.
  template <class Store>
  void scan_blocks_in_turn(Label label, const Blocks &blocks, const Value *carries, bool inclusive, Store store) const noexcept {
    __lf::launch(label, 1, blocks.count, 1, [&](size_t first, size_t last) {
      auto scan = [element = element, operation = operation, store](Value carry, size_t begin, size_t end, auto is_inclusive) mutable {
        Value total = element(begin);
        store(begin, is_inclusive ? static_cast<Value>(operation(carry, total)) : carry);
        size_t index = begin + 1;
        if constexpr (adds_words<Value, Operation>) {
          using Row = Value __attribute__((ext_vector_type(4)));
          // Negative, it leaves the sign of a zero alone.
          const Row zero = -Value();
          Row before = total;
          for (; index + 4 <= end; index += 4) {
            Row row = {element(index), element(index + 1), element(index + 2), element(index + 3)};
            row += __builtin_shufflevector(zero, row, 3, 4, 5, 6);
            row += __builtin_shufflevector(zero, row, 2, 3, 4, 5);
            Row sums = carry + (before + (is_inclusive ? row : __builtin_shufflevector(zero, row, 3, 4, 5, 6)));
            before += row.wwww;
            store(index, sums.x), store(index + 1, sums.y), store(index + 2, sums.z), store(index + 3, sums.w);
          }
          total = before.x;
        }
        for (; index < end; ++index) {
          Value next = operation(total, element(index));
          store(index, static_cast<Value>(operation(carry, is_inclusive ? next : total)));
          total = next;
        }
      };
      for (size_t block = first; block < last; ++block) {
        if (inclusive)
          scan(carries[block], blocks.begin(block), blocks.end(block), std::true_type());
        else
          scan(carries[block], blocks.begin(block), blocks.end(block), std::false_type());
      }
    });
  }

  // Adds a value to a running total.
  void extend(Value &total, Value value) const noexcept {
    Value sum = Operation(operation)(total, value);
    __lf::put(__builtin_addressof(total), sum);
  }

private:
  using Gathering = Gather<Value, Element, Operation>;

  // A level this short is not worth a kernel.
  static constexpr size_t top = 64;
  static constexpr size_t piece = sizeof(Value) <= 4 ? 2048 : sizeof(Value) <= 8 ? 1024 : sizeof(Value) <= 32 ? 512 : 128;

  struct Tree {
    alignas(64) alignas(Value) unsigned char bytes[2 * piece * sizeof(Value)];
    Value *leaves() { return reinterpret_cast<Value *>(bytes); }
  };

  struct Level {
    Value *values;
    size_t count;
    size_t room = piece;
  };

  Level climb(Level level) const {
    Level above = {level.values + level.room, (level.count + 1) / 2, level.room / 2};
    combine({operation, level.values, above.values}, 0, level.count / 2);
    if (level.count % 2)
      __lf::put(above.values + above.count - 1, level.values[level.count - 1]);
    return above;
  }

  Value total(Level level) const {
    while (level.count > top)
      level = climb(level);
    Value result = level.values[0];
    for (size_t at = 1; at < level.count; ++at)
      extend(result, level.values[at]);
    return result;
  }

  Value total(size_t begin, size_t end) const {
    Tree tree;
    auto fill = [&](size_t at, bool accumulates) {
      size_t count = std::min(piece, end - at);
      gather({element, operation, tree.leaves(), at, accumulates}, 0, count);
      return Level{tree.leaves(), count};
    };
    Level first = fill(begin, false);
    if constexpr (Gathering::may_accumulate) {
      if (end - begin > piece && commutes(first.values[0], first.values[1])) {
        for (size_t at = begin + piece; at < end; at += piece)
          fill(at, true);
        return total(first);
      }
    }
    Value result = total(first);
    for (size_t at = begin + piece; at < end; at += piece)
      extend(result, total(fill(at, false)));
    return result;
  }

  // Whether the operation is known to be commutative, if only by the optimiser, to which these two
  // values are any. On integers, what it can prove changes no result.
  bool commutes(Value one, Value other) const {
    if constexpr (is_commutative<Operation>) {
      return true;
    } else {
      Value forwards = Operation(operation)(one, other), backwards = Operation(operation)(other, one);
      bool agree = forwards == backwards;
      return __builtin_constant_p(agree) && agree;
    }
  }

  // Replaces each value with the total of the carry and those before it, and adds them all to the carry.
  void find_prefixes(Level level, Value &carry, const Kernel<SpreadPrefixes<Value, Operation>> &spread) const {
    if (level.count > top) {
      Level above = climb(level);
      find_prefixes(above, carry, spread);
      spread({operation, level.values, above.values}, 0, above.count);
      return;
    }
    Value running = carry;
    for (size_t at = 0; at < level.count; ++at) {
      Value value = level.values[at];
      __lf::put(level.values + at, running);
      extend(running, value);
    }
    __lf::put(__builtin_addressof(carry), running);
  }

  Element element;
  Operation operation;
  Kernel<Gathering> gather;
  Kernel<CombinePairs<Value, Operation>> combine;
};

template <class Value, class Element, class Operation>
Value reduce(Label label, Value initial, Operation operation, Element element) {
  if (label.elements == 0)
    return initial;
  Fold<Value, Element, Operation> fold(element, operation);
  Blocks blocks(label.elements);
  Totals<Value> totals(blocks.count);
  fold.total_blocks(label, blocks, blocks.count, totals.values);
  for (size_t block = 0; block < blocks.count; ++block)
    fold.extend(initial, totals.values[block]);
  return initial;
}

template <bool only_reads, class Value, class Element, class Operation, class Store>
void scan(Label label, bool inclusive, Value initial, Operation operation, Element element, Store store) {
  if (label.elements == 0)
    return;
  Fold<Value, Element, Operation> fold(element, operation);
  Blocks blocks(label.elements);
  Totals<Value> carries(blocks.count);
  fold.total_blocks(label, blocks, blocks.count - 1, carries.values + 1);
  __lf::put(carries.values, initial);
  for (size_t block = 1; block < blocks.count; ++block) {
    fold.extend(initial, carries.values[block]);
    __lf::put(carries.values + block, initial);
  }
  if constexpr (only_reads && std::is_arithmetic_v<Value> && is_commutative<Operation>)
    fold.scan_blocks_in_turn(label, blocks, carries.values, inclusive, store);
  else
    fold.scan_blocks(label, blocks, carries.values, inclusive, store);
}

} // namespace __lanefold_v1
