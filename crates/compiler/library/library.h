// What every file of the library uses.
//
// A file may call any built-in, whichever file defines it. But once it defines one overload of a name,
// clang no longer declares the others.

#define OVERLOAD __attribute__((overloadable))
#define INLINE static inline __attribute__((always_inline, overloadable))
#define AS(type, value) __builtin_astype((value), type)
