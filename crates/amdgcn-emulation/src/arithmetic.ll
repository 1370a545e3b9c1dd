; AMD's arithmetic intrinsics, with `lanefold.` in place of `llvm.`. Where the hardware approximates,
; these are exact.

define i32 @lanefold.amdgcn.mul.u24.i32(i32 %a, i32 %b) {
  %x = and i32 %a, u0xFFFFFF
  %y = and i32 %b, u0xFFFFFF
  %product = mul i32 %x, %y
  ret i32 %product
}

define i32 @lanefold.amdgcn.mul.i24.i32(i32 %a, i32 %b) {
  %a24 = trunc i32 %a to i24
  %b24 = trunc i32 %b to i24
  %x = sext i24 %a24 to i32
  %y = sext i24 %b24 to i32
  %product = mul i32 %x, %y
  ret i32 %product
}

define i32 @lanefold.amdgcn.ubfe.i32(i32 %word, i32 %offset, i32 %width) {
  %start = and i32 %offset, 31
  %length = and i32 %width, 31
  %shifted = lshr i32 %word, %start
  %above = shl i32 -1, %length
  %mask = xor i32 %above, -1
  %field = and i32 %shifted, %mask
  ret i32 %field
}

define i32 @lanefold.amdgcn.sbfe.i32(i32 %word, i32 %offset, i32 %width) {
  %start = and i32 %offset, 31
  %length = and i32 %width, 31
  %shifted = ashr i32 %word, %start
  %unused = sub i32 32, %length
  %top = shl i32 %shifted, %unused
  %field = ashr i32 %top, %unused
  %is.empty = icmp eq i32 %length, 0
  %result = select i1 %is.empty, i32 0, i32 %field
  ret i32 %result
}

; Zero times anything is zero.
define float @lanefold.amdgcn.fmul.legacy(float %a, float %b) {
  %a.zero = fcmp oeq float %a, 0.0
  %b.zero = fcmp oeq float %b, 0.0
  %either = or i1 %a.zero, %b.zero
  %product = fmul float %a, %b
  %result = select i1 %either, float 0.0, float %product
  ret float %result
}

@two_over_pi = internal constant [21 x i64] [
  i64 u0xA2F9836E4E441529, i64 u0xFC2757D1F534DDC0, i64 u0xDB6295993C439041, i64 u0xFE5163ABDEBBC561,
  i64 u0xB7246E3A424DD2E0, i64 u0x06492EEA09D1921C, i64 u0xFE1DEB1CB129A73E, i64 u0xE88235F52EBB4484,
  i64 u0xE99C7026B45F7E41, i64 u0x3991D639835339F4, i64 u0x9C845F8BBDF9283B, i64 u0x1FF897FFDE05980F,
  i64 u0xEF2F118B5A0A6D1F, i64 u0x6D367ECF27CB09B7, i64 u0x4F463F669E5FEA2D, i64 u0x7527BAC7EBE5F17B,
  i64 u0x3D0739F78A5292EA, i64 u0x6BFB5FB11F8D5D08, i64 u0x56033046FC7B6BAB, i64 0, i64 0]

; 53 bits of 2/pi, from the first that matters to the fraction of x * 2/pi.
define double @lanefold.amdgcn.trig.preop.f64(double %x, i32 %segment) {
  %bits = bitcast double %x to i64
  %high = lshr i64 %bits, 52
  %narrow = trunc i64 %high to i32
  %exponent = and i32 %narrow, 2047
  %skipped = call i32 @llvm.usub.sat.i32(i32 %exponent, i32 1077)
  %which = and i32 %segment, 31
  %earlier = mul i32 %which, 53
  %start = add i32 %skipped, %earlier
  %whole = lshr i32 %start, 6
  %index = call i32 @llvm.umin.i32(i32 %whole, i32 19)
  %first.at = getelementptr i64, ptr @two_over_pi, i32 %index
  %second.at = getelementptr i64, ptr %first.at, i32 1
  %first = load i64, ptr %first.at
  %second = load i64, ptr %second.at
  %shift = zext i32 %start to i64
  %window = call i64 @llvm.fshl.i64(i64 %first, i64 %second, i64 %shift)
  %digits = lshr i64 %window, 11
  %mantissa = uitofp i64 %digits to double
  %is.huge = icmp uge i32 %exponent, 1968
  %bias = select i1 %is.huge, i32 75, i32 -53
  %scale = sub i32 %bias, %start
  %result = call double @llvm.ldexp.f64.i32(double %mantissa, i32 %scale)
  ret double %result
}

; For each floating-point type

define TYPE @lanefold.amdgcn.rcp.SUFFIX(TYPE %x) {
  %result = fdiv TYPE 1.0, %x
  ret TYPE %result
}

define TYPE @lanefold.amdgcn.sqrt.SUFFIX(TYPE %x) {
  %result = call TYPE @llvm.sqrt.SUFFIX(TYPE %x)
  ret TYPE %result
}

define TYPE @lanefold.amdgcn.rsq.SUFFIX(TYPE %x) {
  %root = call TYPE @llvm.sqrt.SUFFIX(TYPE %x)
  %result = fdiv TYPE 1.0, %root
  ret TYPE %result
}

define TYPE @lanefold.amdgcn.log.SUFFIX(TYPE %x) {
  %result = call TYPE @llvm.log2.SUFFIX(TYPE %x)
  ret TYPE %result
}

define TYPE @lanefold.amdgcn.exp2.SUFFIX(TYPE %x) {
  %result = call TYPE @llvm.exp2.SUFFIX(TYPE %x)
  ret TYPE %result
}

; The angle is in turns.
define TYPE @lanefold.amdgcn.sin.SUFFIX(TYPE %turns) {
  %circle = fptrunc fp128 0xL8469898CC51701B84001921FB54442D1 to TYPE
  %angle = fmul TYPE %turns, %circle
  %result = call TYPE @llvm.sin.SUFFIX(TYPE %angle)
  ret TYPE %result
}

define TYPE @lanefold.amdgcn.cos.SUFFIX(TYPE %turns) {
  %circle = fptrunc fp128 0xL8469898CC51701B84001921FB54442D1 to TYPE
  %angle = fmul TYPE %turns, %circle
  %result = call TYPE @llvm.cos.SUFFIX(TYPE %angle)
  ret TYPE %result
}

define TYPE @lanefold.amdgcn.fract.SUFFIX(TYPE %x) {
  %floor = call TYPE @llvm.floor.SUFFIX(TYPE %x)
  %fraction = fsub TYPE %x, %floor
  %result = call TYPE @llvm.minimum.SUFFIX(TYPE %fraction, TYPE BELOW_ONE)
  ret TYPE %result
}

define TYPE @lanefold.amdgcn.fmed3.SUFFIX(TYPE %a, TYPE %b, TYPE %c) {
  %low = call TYPE @llvm.minnum.SUFFIX(TYPE %a, TYPE %b)
  %high = call TYPE @llvm.maxnum.SUFFIX(TYPE %a, TYPE %b)
  %capped = call TYPE @llvm.minnum.SUFFIX(TYPE %high, TYPE %c)
  %median = call TYPE @llvm.maxnum.SUFFIX(TYPE %low, TYPE %capped)
  %least = call TYPE @llvm.minnum.SUFFIX(TYPE %low, TYPE %c)
  %ab.nan = fcmp uno TYPE %a, %b
  %c.nan = fcmp uno TYPE %c, %c
  %any.nan = or i1 %ab.nan, %c.nan
  %result = select i1 %any.nan, TYPE %least, TYPE %median
  ret TYPE %result
}

define TYPE @lanefold.amdgcn.frexp.mant.SUFFIX(TYPE %x) {
  %parts = call { TYPE, i32 } @llvm.frexp.SUFFIX.i32(TYPE %x)
  %result = extractvalue { TYPE, i32 } %parts, 0
  ret TYPE %result
}

define i32 @lanefold.amdgcn.frexp.exp.i32.SUFFIX(TYPE %x) {
  %parts = call { TYPE, i32 } @llvm.frexp.SUFFIX.i32(TYPE %x)
  %exponent = extractvalue { TYPE, i32 } %parts, 1
  %is.finite = call i1 @llvm.is.fpclass.SUFFIX(TYPE %x, i32 504)
  %result = select i1 %is.finite, i32 %exponent, i32 0
  ret i32 %result
}

; Bits 0 and 1 of the mask stand for NaNs. The next eight go from minus infinity to infinity.
define i1 @lanefold.amdgcn.class.SUFFIX(TYPE %x, i32 %mask) {
  %is.signalling = call i1 @llvm.is.fpclass.SUFFIX(TYPE %x, i32 1)
  %is.nan = call i1 @llvm.is.fpclass.SUFFIX(TYPE %x, i32 3)
  %is.negative = call i1 @llvm.is.fpclass.SUFFIX(TYPE %x, i32 60)
  %is.zero = call i1 @llvm.is.fpclass.SUFFIX(TYPE %x, i32 96)
  %is.subnormal = call i1 @llvm.is.fpclass.SUFFIX(TYPE %x, i32 144)
  %is.normal = call i1 @llvm.is.fpclass.SUFFIX(TYPE %x, i32 264)
  %large = select i1 %is.normal, i32 2, i32 3
  %nonzero = select i1 %is.subnormal, i32 1, i32 %large
  %rank = select i1 %is.zero, i32 0, i32 %nonzero
  %negative = sub i32 5, %rank
  %positive = add i32 6, %rank
  %number = select i1 %is.negative, i32 %negative, i32 %positive
  %nan = select i1 %is.signalling, i32 0, i32 1
  %class = select i1 %is.nan, i32 %nan, i32 %number
  %shifted = lshr i32 %mask, %class
  %result = trunc i32 %shifted to i1
  ret i1 %result
}
