; AMD's intrinsics on the bytes of a word, named as in `arithmetic.ll`.

define i32 @lanefold.amdgcn.alignbyte(i32 %high, i32 %low, i32 %bytes) {
  %bits = shl i32 %bytes, 3
  %result = call i32 @llvm.fshr.i32(i32 %high, i32 %low, i32 %bits)
  ret i32 %result
}

define internal <4 x i32> @bytes_of(i32 %word) {
  %bytes = bitcast i32 %word to <4 x i8>
  %result = zext <4 x i8> %bytes to <4 x i32>
  ret <4 x i32> %result
}

define i32 @lanefold.amdgcn.lerp(i32 %a, i32 %b, i32 %rounding) {
  %low.bits = and i32 %rounding, u0x01010101
  %x = call <4 x i32> @bytes_of(i32 %a)
  %y = call <4 x i32> @bytes_of(i32 %b)
  %up = call <4 x i32> @bytes_of(i32 %low.bits)
  %sums = add <4 x i32> %x, %y
  %rounded = add <4 x i32> %sums, %up
  %halves = lshr <4 x i32> %rounded, splat (i32 1)
  %bytes = trunc <4 x i32> %halves to <4 x i8>
  %result = bitcast <4 x i8> %bytes to i32
  ret i32 %result
}

; The sum of absolute differences, over the bytes of the reference that are at least %least.
define internal i32 @differences(i32 %word, i32 %reference, i32 %least) {
  %x = call <4 x i32> @bytes_of(i32 %word)
  %y = call <4 x i32> @bytes_of(i32 %reference)
  %first = insertelement <4 x i32> poison, i32 %least, i32 0
  %bounds = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %counts = icmp uge <4 x i32> %y, %bounds
  %signed = sub <4 x i32> %x, %y
  %distances = call <4 x i32> @llvm.abs.v4i32(<4 x i32> %signed, i1 false)
  %counted = select <4 x i1> %counts, <4 x i32> %distances, <4 x i32> zeroinitializer
  %result = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %counted)
  ret i32 %result
}

define i32 @lanefold.amdgcn.sad.u8(i32 %word, i32 %reference, i32 %total) {
  %sum = call i32 @differences(i32 %word, i32 %reference, i32 0)
  %result = add i32 %sum, %total
  ret i32 %result
}

define i32 @lanefold.amdgcn.msad.u8(i32 %word, i32 %reference, i32 %total) {
  %sum = call i32 @differences(i32 %word, i32 %reference, i32 1)
  %result = add i32 %sum, %total
  ret i32 %result
}

define i32 @lanefold.amdgcn.sad.hi.u8(i32 %word, i32 %reference, i32 %total) {
  %sum = call i32 @differences(i32 %word, i32 %reference, i32 0)
  %high = shl i32 %sum, 16
  %result = add i32 %high, %total
  ret i32 %result
}

define i32 @lanefold.amdgcn.sad.u16(i32 %a, i32 %b, i32 %total) {
  %a.halves = bitcast i32 %a to <2 x i16>
  %b.halves = bitcast i32 %b to <2 x i16>
  %x = zext <2 x i16> %a.halves to <2 x i32>
  %y = zext <2 x i16> %b.halves to <2 x i32>
  %signed = sub <2 x i32> %x, %y
  %distances = call <2 x i32> @llvm.abs.v2i32(<2 x i32> %signed, i1 false)
  %sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %distances)
  %result = add i32 %sum, %total
  ret i32 %result
}

; Adds to one of the totals the differences of the word that starts at that byte.
define internal <4 x i16> @add_window(<4 x i16> %totals, i64 %at, i64 %bytes, i32 %reference, i32 %least) {
  %bits = shl i64 %at, 3
  %shifted = lshr i64 %bytes, %bits
  %word = trunc i64 %shifted to i32
  %sum = call i32 @differences(i32 %word, i32 %reference, i32 %least)
  %narrow = trunc i32 %sum to i16
  %addends = insertelement <4 x i16> zeroinitializer, i16 %narrow, i64 %at
  %result = add <4 x i16> %totals, %addends
  ret <4 x i16> %result
}

define internal i64 @add_windows(i64 %bytes, i32 %reference, i64 %totals, i32 %least) {
  %none = bitcast i64 %totals to <4 x i16>
  %one = call <4 x i16> @add_window(<4 x i16> %none, i64 0, i64 %bytes, i32 %reference, i32 %least)
  %two = call <4 x i16> @add_window(<4 x i16> %one, i64 1, i64 %bytes, i32 %reference, i32 %least)
  %three = call <4 x i16> @add_window(<4 x i16> %two, i64 2, i64 %bytes, i32 %reference, i32 %least)
  %four = call <4 x i16> @add_window(<4 x i16> %three, i64 3, i64 %bytes, i32 %reference, i32 %least)
  %result = bitcast <4 x i16> %four to i64
  ret i64 %result
}

define i64 @lanefold.amdgcn.qsad.pk.u16.u8(i64 %bytes, i32 %reference, i64 %totals) {
  %result = call i64 @add_windows(i64 %bytes, i32 %reference, i64 %totals, i32 0)
  ret i64 %result
}

define i64 @lanefold.amdgcn.mqsad.pk.u16.u8(i64 %bytes, i32 %reference, i64 %totals) {
  %result = call i64 @add_windows(i64 %bytes, i32 %reference, i64 %totals, i32 1)
  ret i64 %result
}

define i32 @lanefold.amdgcn.cvt.pk.u8.f32(float %x, i32 %which, i32 %word) {
  %rounded = call float @llvm.rint.f32(float %x)
  %byte = call i8 @llvm.fptoui.sat.i8.f32(float %rounded)
  %at = and i32 %which, 3
  %old = bitcast i32 %word to <4 x i8>
  %new = insertelement <4 x i8> %old, i8 %byte, i32 %at
  %result = bitcast <4 x i8> %new to i32
  ret i32 %result
}
