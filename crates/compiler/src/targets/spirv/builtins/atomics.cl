// Atomic functions, as SPIR-V's instructions. The code generator lacks half of them, and gives others
// the scope of a work-group and a relaxed order, whatever was asked.

INLINE int semantics_of(memory_order order)
{
    return order == memory_order_relaxed ? RELAXED : order_of(order) | LOCAL_MEMORY | GLOBAL_MEMORY;
}

// The instructions, which are used on integers alone

#define INSTRUCTION(space, T, name) OVERLOAD T __spirv_Atomic##name(space T *, int, int, T);
#define INSTRUCTIONS(space, T)                                                                    \
    INSTRUCTION(space, T, IAdd) INSTRUCTION(space, T, ISub) INSTRUCTION(space, T, Exchange)       \
    INSTRUCTION(space, T, SMin) INSTRUCTION(space, T, SMax) INSTRUCTION(space, T, UMin)           \
    INSTRUCTION(space, T, UMax) INSTRUCTION(space, T, And) INSTRUCTION(space, T, Or)              \
    INSTRUCTION(space, T, Xor)                                                                    \
    OVERLOAD T __spirv_AtomicLoad(space T *, int, int);                                           \
    OVERLOAD void __spirv_AtomicStore(space T *, int, int, T);                                    \
    OVERLOAD T __spirv_AtomicCompareExchange(space T *, int, int, int, T desired, T expected);

INSTRUCTIONS(global, int) INSTRUCTIONS(local, int) INSTRUCTIONS(generic, int)
INSTRUCTIONS(global, long) INSTRUCTIONS(local, long) INSTRUCTIONS(generic, long)

// In what follows, `Bits` is the signed integer of the size of `T`, and `sign` is S or U.

#define UPDATE(space, T, Bits, instruction, scope, semantics)                                     \
    as_##T(__spirv_Atomic##instruction((space Bits *)p, scope, semantics, as_##Bits(value)))

#define INTEGER_UPDATES(form, space, T, Bits, sign, prefix)                                       \
    form(space, T, T, Bits, prefix##add, IAdd) form(space, T, T, Bits, prefix##sub, ISub)         \
    form(space, T, T, Bits, prefix##min, sign##Min) form(space, T, T, Bits, prefix##max, sign##Max) \
    form(space, T, T, Bits, prefix##and, And) form(space, T, T, Bits, prefix##or, Or)             \
    form(space, T, T, Bits, prefix##xor, Xor)

// OpenCL C 1

#define SCOPE_global DEVICE
#define SCOPE_local WORK_GROUP

#define OLD_UPDATE(space, T, Operand, Bits, name, instruction)                                    \
    OVERLOAD T name(volatile space T *p, Operand value)                                           \
    {                                                                                             \
        return UPDATE(space, T, Bits, instruction, SCOPE_##space, RELAXED);                       \
    }

#define OLD_INTEGER(space, T, Bits, sign, prefix)                                                 \
    INTEGER_UPDATES(OLD_UPDATE, space, T, Bits, sign, prefix)                                     \
    OLD_UPDATE(space, T, T, Bits, prefix##xchg, Exchange)                                         \
    OVERLOAD T prefix##inc(volatile space T *p) { return prefix##add(p, (T)1); }                  \
    OVERLOAD T prefix##dec(volatile space T *p) { return prefix##sub(p, (T)1); }                  \
    OVERLOAD T prefix##cmpxchg(volatile space T *p, T expected, T desired)                        \
    {                                                                                             \
        return __spirv_AtomicCompareExchange((space Bits *)p, SCOPE_##space, RELAXED, RELAXED,    \
                                             (Bits)desired, (Bits)expected);                      \
    }

#define OLD(space)                                                                                \
    OLD_INTEGER(space, int, int, S, atomic_) OLD_INTEGER(space, uint, int, U, atomic_)            \
    OLD_INTEGER(space, int, int, S, atom_) OLD_INTEGER(space, uint, int, U, atom_)                \
    OLD_INTEGER(space, long, long, S, atom_) OLD_INTEGER(space, ulong, long, U, atom_)            \
    OLD_UPDATE(space, float, float, int, atomic_xchg, Exchange)

OLD(global) OLD(local)

// OpenCL C 2 and 3

#define LIST(...) __VA_ARGS__

// The two forms that leave out the scope, or the order too.
#define SHORT_FORMS(Result, name, parameters, arguments)                                          \
    OVERLOAD Result name##_explicit(LIST parameters, memory_order order)                          \
    {                                                                                             \
        return name##_explicit(LIST arguments, order, memory_scope_device);                       \
    }                                                                                             \
    OVERLOAD Result name parameters { return name##_explicit(LIST arguments, memory_order_seq_cst); }

#define ALL_FORMS(Result, name, parameters, arguments, ...)                                       \
    OVERLOAD Result name##_explicit(LIST parameters, memory_order order, memory_scope scope)      \
    {                                                                                             \
        __VA_ARGS__                                                                               \
    }                                                                                             \
    SHORT_FORMS(Result, name, parameters, arguments)

#define NEW_UPDATE(space, T, Operand, Bits, name, instruction)                                    \
    ALL_FORMS(T, name, (volatile space atomic_##T *p, Operand value), (p, value),                 \
              return UPDATE(space, T, Bits, instruction, scope_of(scope), semantics_of(order));)

#define COMPARE(space, other, T, Bits, name)                                                      \
    OVERLOAD bool name##_explicit(volatile space atomic_##T *p, other T *expected, T desired,     \
                                  memory_order success, memory_order failure, memory_scope scope) \
    {                                                                                             \
        Bits wanted = as_##Bits(*expected);                                                       \
        Bits found = __spirv_AtomicCompareExchange((space Bits *)p, scope_of(scope),              \
            semantics_of(success), semantics_of(failure), as_##Bits(desired), wanted);            \
        if (found != wanted)                                                                      \
            *expected = as_##T(found);                                                            \
        return found == wanted;                                                                   \
    }                                                                                             \
    OVERLOAD bool name##_explicit(volatile space atomic_##T *p, other T *expected, T desired,     \
                                  memory_order success, memory_order failure)                     \
    {                                                                                             \
        return name##_explicit(p, expected, desired, success, failure, memory_scope_device);      \
    }                                                                                             \
    OVERLOAD bool name(volatile space atomic_##T *p, other T *expected, T desired)                \
    {                                                                                             \
        return name##_explicit(p, expected, desired, memory_order_seq_cst, memory_order_seq_cst); \
    }

#define COMPARES(space, other, T, Bits)                                                           \
    COMPARE(space, other, T, Bits, atomic_compare_exchange_strong)                                \
    COMPARE(space, other, T, Bits, atomic_compare_exchange_weak)

#define COMPARES_generic(space, T, Bits) COMPARES(space, generic, T, Bits)
#define COMPARES_local COMPARES_global
#define COMPARES_global(space, T, Bits)                                                           \
    COMPARES(space, global, T, Bits) COMPARES(space, local, T, Bits) COMPARES(space, private, T, Bits)

#define NEW_NUMBER(space, T, Bits)                                                                \
    OVERLOAD void atomic_init(volatile space atomic_##T *p, T value) { *(space T *)p = value; }   \
    ALL_FORMS(T, atomic_load, (volatile space atomic_##T *p), (p),                                \
              return as_##T(__spirv_AtomicLoad((space Bits *)p, scope_of(scope), semantics_of(order)));) \
    ALL_FORMS(void, atomic_store, (volatile space atomic_##T *p, T value), (p, value),            \
              __spirv_AtomicStore((space Bits *)p, scope_of(scope), semantics_of(order), as_##Bits(value));) \
    NEW_UPDATE(space, T, T, Bits, atomic_exchange, Exchange)                                      \
    COMPARES_##space(space, T, Bits)

#define NEW_INTEGER(space, T, Bits, sign)                                                         \
    NEW_NUMBER(space, T, Bits) INTEGER_UPDATES(NEW_UPDATE, space, T, Bits, sign, atomic_fetch_)

// Arithmetic on reals would need an extension, and so is a loop. Only the exchange that succeeds has an order.
#define REAL_UPDATE(space, T, Bits, name, result)                                                 \
    ALL_FORMS(T, name, (volatile space atomic_##T *p, T value), (p, value),                       \
              Bits found = __spirv_AtomicLoad((space Bits *)p, scope_of(scope), RELAXED), seen;   \
              T old;                                                                              \
              do {                                                                                \
                  seen = found, old = as_##T(found);                                              \
                  found = __spirv_AtomicCompareExchange((space Bits *)p, scope_of(scope),         \
                      semantics_of(order), RELAXED, as_##Bits(result), seen);                     \
              } while (found != seen);                                                            \
              return old;)

#define NEW_REAL(space, T, Bits)                                                                  \
    NEW_NUMBER(space, T, Bits)                                                                    \
    REAL_UPDATE(space, T, Bits, atomic_fetch_add, old + value)                                    \
    REAL_UPDATE(space, T, Bits, atomic_fetch_sub, old - value)                                    \
    REAL_UPDATE(space, T, Bits, atomic_fetch_min, fmin(old, value))                               \
    REAL_UPDATE(space, T, Bits, atomic_fetch_max, fmax(old, value))

#define NEW(space)                                                                                \
    NEW_INTEGER(space, int, int, S) NEW_INTEGER(space, uint, int, U)                              \
    NEW_INTEGER(space, long, long, S) NEW_INTEGER(space, ulong, long, U)                          \
    NEW_REAL(space, float, int) NEW_REAL(space, double, long)                                     \
    NEW_UPDATE(space, ulong, long, long, atomic_fetch_add, IAdd)                                  \
    NEW_UPDATE(space, ulong, long, long, atomic_fetch_sub, ISub)                                  \
    ALL_FORMS(bool, atomic_flag_test_and_set, (volatile space atomic_flag *p), (p),               \
              return atomic_exchange_explicit(p, 1, order, scope);)                               \
    ALL_FORMS(void, atomic_flag_clear, (volatile space atomic_flag *p), (p),                      \
              atomic_store_explicit(p, 0, order, scope);)

NEW(global) NEW(local) NEW(generic)
