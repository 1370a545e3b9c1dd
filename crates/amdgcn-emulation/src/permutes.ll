; AMD's fixed permutations of lanes, named as in `arithmetic.ll`, in terms of what `waves.rs` defines.
; A row has 16 lanes, and a quad 4.

define internal i32 @own_lane() {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %lane
}

; The value that a lane has. If that is inactive or does not exist, 0 or the old value.
define internal i32 @fetch(i32 %old, i32 %value, i32 %source, i1 %gives_zero) convergent {
  %wrapped = and i32 %source, 63
  %address = shl i32 %wrapped, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %value)
  %active = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %wide = zext i32 %wrapped to i64
  %shifted = lshr i64 %active, %wide
  %is.active = trunc i64 %shifted to i1
  %exists = icmp eq i32 %wrapped, %source
  %is.valid = and i1 %is.active, %exists
  %instead = select i1 %gives_zero, i32 0, i32 %old
  %result = select i1 %is.valid, i32 %moved, i32 %instead
  ret i32 %result
}

; Two bits of the pattern name the source of each lane of a quad.
define internal i32 @source_in_quad(i32 %lane, i32 %pattern) {
  %own = and i32 %lane, 3
  %shift = shl i32 %own, 1
  %shifted = lshr i32 %pattern, %shift
  %chosen = and i32 %shifted, 3
  %quad = and i32 %lane, -4
  %source = or i32 %quad, %chosen
  ret i32 %source
}

; Without bit 15, the pattern holds three masks of five bits for the lane's number.
define i32 @lanefold.amdgcn.ds.swizzle(i32 %value, i32 %pattern) convergent {
  %lane = call i32 @own_lane()
  %keep = or i32 %pattern, -32
  %kept = and i32 %lane, %keep
  %second = lshr i32 %pattern, 5
  %set = and i32 %second, 31
  %joined = or i32 %kept, %set
  %third = lshr i32 %pattern, 10
  %flip = and i32 %third, 31
  %by.masks = xor i32 %joined, %flip
  %in.quad = call i32 @source_in_quad(i32 %lane, i32 %pattern)
  %is.quad = icmp uge i32 %pattern, u0x8000
  %source = select i1 %is.quad, i32 %in.quad, i32 %by.masks
  %result = call i32 @fetch(i32 0, i32 %value, i32 %source, i1 true)
  ret i32 %result
}

; Four bits of the selectors name the source of each lane, in the other row of its 32 lanes.
define i32 @lanefold.amdgcn.permlanex16.i32(i32 %old, i32 %value, i32 %first, i32 %last, i1 %reads_inactive, i1 %gives_zero) convergent {
  %lane = call i32 @own_lane()
  %is.last.bit = and i32 %lane, 8
  %is.last = icmp ne i32 %is.last.bit, 0
  %selectors = select i1 %is.last, i32 %last, i32 %first
  %own = and i32 %lane, 7
  %shift = shl i32 %own, 2
  %shifted = lshr i32 %selectors, %shift
  %chosen = and i32 %shifted, 15
  %row = and i32 %lane, -16
  %other.row = xor i32 %row, 16
  %source = or i32 %other.row, %chosen
  %result = call i32 @fetch(i32 %old, i32 %value, i32 %source, i1 %gives_zero)
  ret i32 %result
}

; The lane that a control of data-parallel primitives names, or a number that is none.
define internal i32 @source_of_dpp(i32 %lane, i32 %control) {
start:
  %kind = lshr i32 %control, 4
  %count = and i32 %control, 15
  %row = and i32 %lane, -16
  %up = add i32 %lane, %count
  %down = sub i32 %lane, %count
  %next = add i32 %lane, 1
  %previous = sub i32 %lane, 1
  switch i32 %kind, label %other [
    i32 u0x10, label %row.shift
    i32 u0x11, label %row.shift
    i32 u0x12, label %row.rotate
    i32 u0x15, label %row.share
    i32 u0x16, label %row.xor
  ]
row.shift:
  %is.left = icmp eq i32 %kind, u0x10
  %shifted = select i1 %is.left, i32 %up, i32 %down
  %its.row = and i32 %shifted, -16
  %stays = icmp eq i32 %its.row, %row
  %in.row = select i1 %stays, i32 %shifted, i32 -1
  ret i32 %in.row
row.rotate:
  %column = and i32 %down, 15
  %rotated = or i32 %row, %column
  ret i32 %rotated
row.share:
  %shared = or i32 %row, %count
  ret i32 %shared
row.xor:
  %flipped = xor i32 %lane, %count
  ret i32 %flipped
other:
  switch i32 %control, label %quad [
    i32 u0x130, label %wave.left
    i32 u0x134, label %wave.rotate.left
    i32 u0x138, label %wave.right
    i32 u0x13C, label %wave.rotate.right
    i32 u0x140, label %mirror
    i32 u0x141, label %half.mirror
    i32 u0x142, label %end.of.row
    i32 u0x143, label %end.of.half
  ]
quad:
  %in.quad = call i32 @source_in_quad(i32 %lane, i32 %control)
  ret i32 %in.quad
wave.left:
  ret i32 %next
wave.rotate.left:
  %next.around = and i32 %next, 63
  ret i32 %next.around
wave.right:
  ret i32 %previous
wave.rotate.right:
  %previous.around = and i32 %previous, 63
  ret i32 %previous.around
mirror:
  %mirrored = xor i32 %lane, 15
  ret i32 %mirrored
half.mirror:
  %half.mirrored = xor i32 %lane, 7
  ret i32 %half.mirrored
end.of.row:
  %before.row = sub i32 %row, 1
  ret i32 %before.row
end.of.half:
  %half = and i32 %lane, -32
  %before.half = sub i32 %half, 1
  ret i32 %before.half
}

; Only the rows, and in them the quads, that the masks name are written.
define i32 @lanefold.amdgcn.update.dpp.i32(i32 %old, i32 %value, i32 %control, i32 %rows, i32 %quads, i1 %gives_zero) convergent {
  %lane = call i32 @own_lane()
  %source = call i32 @source_of_dpp(i32 %lane, i32 %control)
  %new = call i32 @fetch(i32 %old, i32 %value, i32 %source, i1 %gives_zero)
  %row = lshr i32 %lane, 4
  %column = and i32 %lane, 15
  %quad = lshr i32 %column, 2
  %row.bit = lshr i32 %rows, %row
  %quad.bit = lshr i32 %quads, %quad
  %both = and i32 %row.bit, %quad.bit
  %is.written = trunc i32 %both to i1
  %result = select i1 %is.written, i32 %new, i32 %old
  ret i32 %result
}
