// Each thread of a kernel has three words, a, b and c. It reports the line of a check that fails, or else -1.

#include <cuda_fp16.h>

using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using s64 = int64_t;

#define KERNEL(name)                                                                               \
    __device__ void name##_checks(const u32 *in, u32 a, u32 b, u32 c, int &wrong);                 \
    __global__ void name(const u32 *in, int *lines) {                                              \
        int i = blockIdx.x * blockDim.x + threadIdx.x, wrong = -1;                                 \
        name##_checks(in, in[i], in[256 + i], in[512 + i], wrong);                                 \
        lines[i] = wrong;                                                                          \
    }                                                                                              \
    __device__ void name##_checks(const u32 *in, u32 a, u32 b, u32 c, int &wrong)

#define CHECK(...) wrong = (__VA_ARGS__) ? wrong : __LINE__;

// The operands %1 to %3 are the words, %4 and %5 two long numbers, and %6 and %7 two floats.
#define WITH(Type, constraint, ptx, ...)                                                           \
    {                                                                                              \
        Type d;                                                                                    \
        asm volatile(ptx : constraint(d) : "r"(a), "r"(b), "r"(c), "l"(LONG_A), "l"(LONG_B), "f"(X), "f"(Y)); \
        CHECK(d == Type(__VA_ARGS__))                                                              \
    }
#define WORD(ptx, ...) WITH(u32, "=r", ptx, __VA_ARGS__)
#define LONG(ptx, ...) WITH(u64, "=l", ptx, __VA_ARGS__)
#define FLOAT(ptx, ...) WITH(float, "=f", ptx, __VA_ARGS__)
#define TRUTH(ptx, ...) WORD("{ .reg .pred p, q; " ptx " selp.u32 %0, 1, 0, p; }", bool(__VA_ARGS__))

#define LONG_A (u64(a) << 32 | b)
#define LONG_B (u64(b) << 32 | c)
#define X (int(a) * 0x1p-28f)
#define Y ((b % 1000 + 1) * 0.01f)
