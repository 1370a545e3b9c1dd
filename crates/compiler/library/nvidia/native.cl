// The `native_` functions, as the special function unit's instructions, and the `half_` ones.

#include "../library.h"
#include "intrinsics.h"

PURE float rough_sin(float) NVVM("sin.approx.f");
PURE float rough_cos(float) NVVM("cos.approx.f");
PURE float rough_exp2(float) NVVM("ex2.approx.f32");
PURE float rough_log2(float) NVVM("lg2.approx.f");
PURE float rough_sqrt(float) NVVM("sqrt.approx.f");
PURE float rough_rsqrt(float) NVVM("rsqrt.approx.f");
PURE float rough_quotient(float, float) NVVM("div.approx.f");

OVERLOAD float native_sin(float x) { return rough_sin(x); }
OVERLOAD float native_cos(float x) { return rough_cos(x); }
OVERLOAD float native_tan(float x) { return rough_quotient(rough_sin(x), rough_cos(x)); }
OVERLOAD float native_exp2(float x) { return rough_exp2(x); }
OVERLOAD float native_exp(float x) { return rough_exp2(x * M_LOG2E_F); }
OVERLOAD float native_exp10(float x) { return rough_exp2(x * (float)(M_LN10 / M_LN2)); }
OVERLOAD float native_log2(float x) { return rough_log2(x); }
OVERLOAD float native_log(float x) { return rough_log2(x) * M_LN2_F; }
OVERLOAD float native_log10(float x) { return rough_log2(x) * (float)(M_LN2 / M_LN10); }
OVERLOAD float native_powr(float x, float y) { return rough_exp2(y * rough_log2(x)); }
OVERLOAD float native_sqrt(float x) { return rough_sqrt(x); }
OVERLOAD float native_rsqrt(float x) { return rough_rsqrt(x); }
OVERLOAD float native_divide(float x, float y) { return rough_quotient(x, y); }
OVERLOAD float native_recip(float x) { return rough_quotient(1, x); }

// These must keep a relative error, which the unit's sines and logarithms lose near their zeros.
#define HALF(name, like) OVERLOAD float half_##name(float x) { return like(x); }
HALF(sin, sin) HALF(cos, cos) HALF(tan, tan) HALF(log, log) HALF(log2, log2) HALF(log10, log10)
HALF(exp, native_exp) HALF(exp2, native_exp2) HALF(exp10, native_exp10)
HALF(sqrt, native_sqrt) HALF(rsqrt, native_rsqrt)
OVERLOAD float half_powr(float x, float y) { return powr(x, y); }
OVERLOAD float half_divide(float x, float y) { return x / y; }
OVERLOAD float half_recip(float x) { return 1 / x; }
