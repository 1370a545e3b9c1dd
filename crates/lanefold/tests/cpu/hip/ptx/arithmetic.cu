
template <class T> __device__ T clamp(T x, T least, T most) { return min(max(x, least), most); }

__device__ __attribute__((noinline)) u32 add_with_carry_out(u32 x, u32 y) {
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
    return x;
}

__device__ __attribute__((noinline)) u32 add_with_carry_in(u32 x, u32 y) {
    asm volatile("addc.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
    return x;
}

KERNEL(integers) {
    WORD("sub.u32 %0, %1, -(1 << 4) + 0x3U * 010;", a - 8)
    WORD("add.sat.s32 %0, %1, %2;", clamp<s64>(s64(int(a)) + int(b), INT_MIN, INT_MAX))
    WORD("mul.hi.s32 %0, %1, %2;", __mulhi(a, b))
    LONG("mul.hi.u64 %0, %4, %5;", __umul64hi(LONG_A, LONG_B))
    LONG("mad.wide.s32 %0, %1, %2, %5;", s64(int(a)) * int(b) + LONG_B)
    WORD("mad24.lo.s32 %0, %1, %2, %3;", __mul24(a, b) + c)
    WORD("mul24.hi.u32 %0, %1, %2;", u64(a & 0xffffff) * (b & 0xffffff) >> 16)
    WORD("div.s32 %0, %1, 7;", int(a) / 7)
    LONG("rem.u64 %0, %4, 1000003;", LONG_A % 1000003)
    WORD("min.s32 %0, %1, %2; max.u32 %0, %0, %3;", max(u32(min(int(a), int(b))), c))
    WORD("abs.s32 %0, %1; neg.s32 %0, %0;", int(a) < 0 ? a : -a)
    WORD("sad.s32 %0, %1, %2, %3;", __sad(a, b, c))
    WORD("dp4a.s32.s32 %0, %1, %2, %3;", __dp4a(int(a), int(b), int(c)))
    WORD("dp2a.hi.u32.u32 %0, %1, %2, %3;", __dp2a_hi(a, b, c))
    LONG("{ .reg .u32 r<2>; sub.cc.u32 r0, %2, %3; subc.u32 r1, %1, %2; mov.b64 %0, {r0, r1}; }", LONG_A - LONG_B)
    WORD("{ .reg .u32 t; add.cc.u32 t, %2, %3; addc.cc.u32 t, %1, %2; addc.u32 %0, 0, 0; }", LONG_A + LONG_B < LONG_A)
    WORD("{ .reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0; }", (u64(a) * b + c) >> 32)
    WORD("{ .reg .u32 t; sub.cc.u32 t, %1, %2; addc.u32 %0, 0, 0; }", a >= b)
    u32 low = add_with_carry_out(b, c), high = add_with_carry_in(a, b);
    CHECK((u64(high) << 32 | low) == LONG_A + LONG_B)
    TRUTH("setp.lt.s32 p, %1, %2;", int(a) < int(b))
    TRUTH("setp.hs.u32 q, %1, %2; setp.ne.and.u32 q|p, %2, %3, !q;", b == c && a < b)
    WORD("set.gt.u32.s32 %0, %1, %2;", -(int(a) > int(b)))
    WORD("slct.u32.s32 %0, %1, %2, %3;", int(c) >= 0 ? a : b)
    WORD("cvt.s32.s8 %0, %1;", int8_t(a))
    WORD("cvt.sat.u8.s32 %0, %1;", clamp<int>(a, 0, 255))
    WORD("cvt.sat.s32.u64 %0, %4;", min(LONG_A, u64(INT_MAX)))
    LONG("cvt.u64.s32 %0, %1;", s64(int(a)))
}

// The manual's definitions, bit by bit.
__device__ u32 extracted(u32 x, u32 position, u32 length, bool is_signed) {
    u32 sign = is_signed && length ? x >> min(position + length - 1, 31u) & 1 : 0, field = 0;
    for (u32 i = 0; i < 32; i++) field |= (i < length && position + i < 32 ? x >> (position + i) & 1 : sign) << i;
    return field;
}

__device__ u32 inserted(u32 field, u32 x, u32 position, u32 length) {
    for (u32 i = 0; i < length && position + i < 32; i++)
        x = (x & ~(1u << (position + i))) | (field >> i & 1) << (position + i);
    return x;
}

KERNEL(bits) {
    WORD("not.b32 %0, %1; and.b32 %0, %0, %2; xor.b32 %0, %0, %3; or.b32 %0, %0, 0b101;", ((~a & b) ^ c) | 5)
    WORD("cnot.b32 %0, %1;", !a)
    WORD("lop3.b32 %0, %1, %2, %3, (0xf0 & ~0xcc) | 0xaa;", (a & ~b) | c)
    WORD("lop3.b32 %0, %1, %2, %3, 0x35;", ~((a & b) | (~a & c)))
    WORD("shl.b32 %0, %1, %2;", b < 32 ? a << b : 0)
    WORD("shr.s32 %0, %1, %2;", int(a) >> min(b, 31u))
    LONG("shr.u64 %0, %4, %3;", c < 64 ? LONG_A >> c : 0)
    WORD("shf.l.wrap.b32 %0, %1, %2, %3;", __funnelshift_l(a, b, c))
    WORD("shf.l.clamp.b32 %0, %1, %2, %3;", __funnelshift_lc(a, b, c))
    WORD("shf.r.clamp.b32 %0, %1, %2, %3;", __funnelshift_rc(a, b, c))
    WORD("popc.b64 %0, %4;", __popcll(LONG_A))
    WORD("clz.b32 %0, %1;", __clz(a))
    WORD("brev.b32 %0, %1;", __brev(a))
    WORD("bfind.s32 %0, %1;", 31 - __clz(int(a) < 0 ? ~a : a))
    WORD("bfind.shiftamt.u64 %0, %4;", LONG_A ? __clzll(LONG_A) : -1)
    WORD("bfe.u32 %0, %1, %2, %3;", extracted(a, b & 255, c & 255, false))
    WORD("bfe.s32 %0, %1, %2, %3;", extracted(a, b & 255, c & 255, true))
    WORD("bfe.s32 %0, %1, 5, 9;", extracted(a, 5, 9, true))
    WORD("bfi.b32 %0, %1, 0x12345678, %2, %3;", inserted(a, 0x12345678, b & 255, c & 255))
    WORD("bmsk.wrap.b32 %0, %1, %2;", inserted(-1, 0, a % 32, b % 32))
    WORD("szext.clamp.s32 %0, %1, %2;", extracted(a, 0, min(b, 32u), true))
    WORD("prmt.b32 %0, %1, %2, 0xb740;", (__byte_perm(a, b, 0x740) & 0xffffff) | (int(a) < 0 ? 0xff000000 : 0))
    WORD("prmt.b32.f4e %0, %2, %1, %3;", LONG_A >> c % 4 * 8)
    WORD("{ .reg .b16 low, high; mov.b32 {low, high}, %1; mov.b32 %0, {high, low}; }", a << 16 | a >> 16)
    WORD("mov.b64 {_, %0}, %4; // the upper half\n /* ; */", a)
}

KERNEL(video) {
    WORD("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;", __vsadu4(a, b) + c)
    WORD("vadd4.s32.s32.s32.sat %0, %1, %2, %3;", __vaddss4(a, b))
    WORD("vavrg2.s32.s32.s32 %0, %1, %2, %3;", __vavgs2(a, b))
    WORD("vset4.u32.u32.lt %0, %1, %2, %3;", __vsetltu4(a, b))
    WORD("vmax2.u32.u32.u32 %0.h1, %1.h01, %2, %3;", max(a & 0xffff, b >> 16) << 16 | (c & 0xffff))
    WORD("vshr.u32.u32.u32.clamp.add %0, %1, %2, %3;", (b < 32 ? a >> b : 0) + c)
    WORD("vshl.u32.u32.u32.wrap.add %0, %1, %2, %3;", (a << b % 32) + c)
    WORD("vmin.s32.s32.u32.max %0, %1.b1, %2.h1, %3;", max(min(int8_t(a >> 8), int(b >> 16)), int(c)))
    WORD("vsub.u32.u32.u32.sat %0.b2, %1, %2, %3;", inserted(clamp<s64>(s64(a) - b, 0, 255), c, 16, 8))
}

KERNEL(floats) {
    FLOAT("fma.rn.f32 %0, %6, %7, 0f3fc00000;", fmaf(X, Y, 1.5f))
    FLOAT("mul.rp.f32 %0, %6, %7;", __double2float_ru(double(X) * Y))
    FLOAT("div.approx.ftz.f32 %0, %6, %7;", X / Y)
    FLOAT("sub.sat.f32 %0, %6, -2.5e-1;", __saturatef(X + 0.25f))
    FLOAT("rcp.rn.f32 %0, %7; sqrt.rn.f32 %0, %0;", sqrtf(1 / Y))
    FLOAT("ex2.approx.f32 %0, %6;", exp2f(X))
    FLOAT("lg2.approx.f32.ftz %0, %7;", log2f(Y))
    FLOAT("abs.f32 %0, %6; min.f32 %0, %0, %7; max.f32 %0, %0, 0f7fc00000;", fminf(fabsf(X), Y))
    FLOAT("copysign.f32 %0, %6, %7;", copysignf(Y, X))
    FLOAT("add.ftz.f32 %0, 0f00000001, 0f00800000;", 0x1p-126f)
    TRUTH("setp.le.f32 p, %6, %7;", X <= Y)
    TRUTH("setp.ne.f32 p, %6, 0f7fc00000;", false)
    TRUTH("setp.ltu.f32 p, %6, 0f7fc00000;", true)
    TRUTH("{ .reg .f32 x; mov.b32 x, %1; testp.subnormal.f32 p, x; }", a << 1 != 0 && (a & 0x7f800000) == 0)
    WORD("cvt.rni.s32.f32 %0, %6;", __float2int_rn(X))
    WORD("cvt.rpi.u32.f32 %0, %6;", max(0.f, ceilf(X)))
    WORD("cvt.rzi.s32.f32 %0, 0f7fc00000;", 0)
    FLOAT("cvt.rmi.f32.f32 %0, %6;", floorf(X))
    FLOAT("cvt.rz.f32.u64 %0, %4;", __ull2float_rz(LONG_A))
    FLOAT("{ .reg .f64 x; cvt.f64.f32 x, %6; mul.f64 x, x, 0.1; cvt.rm.f32.f64 %0, x; }", __double2float_rd(X * 0.1))
    FLOAT("{ .reg .f16 h; cvt.rn.f16.f32 h, %6; add.f16 h, h, h; cvt.f32.f16 %0, h; }", 2 * float(half(X)))
    half2 pair = __floats2half2_rn(Y, X);
    WORD("cvt.rn.f16x2.f32 %0, %6, %7; fma.rn.f16x2 %0, %0, %0, %0;", __builtin_bit_cast(u32, __hfma2(pair, pair, pair)))
    WORD("cvt.rn.bf16x2.f32 %0, %6, %7;", __builtin_bit_cast(u32, __floats2bfloat162_rn(Y, X)))
}
