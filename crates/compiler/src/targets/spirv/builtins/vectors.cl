// Tests of signs, which the code generator takes for tests of booleans, and overloads with a scalar
// where SPIR-V's instruction needs a vector.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define SIGN_TEST(T, name, join)                                 \
    OVERLOAD int name(T x) { return x < 0; }                     \
    OVERLOAD int name(T##2 x) { return (x.x join x.y) < 0; }     \
    OVERLOAD int name(T##3 x) { return name(x.xy join x.zz); }   \
    OVERLOAD int name(T##4 x) { return name(x.lo join x.hi); }   \
    OVERLOAD int name(T##8 x) { return name(x.lo join x.hi); }   \
    OVERLOAD int name(T##16 x) { return name(x.lo join x.hi); }
#define SIGN_TESTS(T) SIGN_TEST(T, any, |) SIGN_TEST(T, all, &)

SIGN_TESTS(char) SIGN_TESTS(short) SIGN_TESTS(int) SIGN_TESTS(long)

#define LDEXP(T, n)                  \
    OVERLOAD T##n ldexp(T##n, int##n); \
    OVERLOAD T##n ldexp(T##n x, int exponent) { return ldexp(x, (int##n)exponent); }
#define EVERY_LENGTH(form, T) form(T, 2) form(T, 3) form(T, 4) form(T, 8) form(T, 16)

EVERY_LENGTH(LDEXP, half) EVERY_LENGTH(LDEXP, float) EVERY_LENGTH(LDEXP, double)
