// LLVM's intrinsics for NVIDIA's GPUs, so that IR which was made for one runs on the CPU. The back end
// itself knows the ids, the plain barrier and the fences.

#include "../library.h"

#define DEFINE(R, name, intrinsic, ...)                                                            \
    R name(__VA_ARGS__) __asm__("lanefold.llvm.nvvm." intrinsic);                                  \
    R name(__VA_ARGS__)

uint __lanefold_lane_32(void);
ulong __lanefold_active_32(void);
ulong __lanefold_masked_ballot_32(bool condition, ulong members);
uint __lanefold_masked_shuffle_32(uint value, uint lane, ulong members);
void __lanefold_masked_sync_32(ulong members);

INLINE uint own_lane(void) { return get_local_linear_id() % 32; }
INLINE uint ballot(uint members, bool condition) { return __lanefold_masked_ballot_32(condition, members) & members; }
INLINE uint read(uint members, uint word, uint from) { return __lanefold_masked_shuffle_32(word, from, members); }

DEFINE(uint, warp_size, "read.ptx.sreg.warpsize", void) { return 32; }
DEFINE(uint, lane_id, "read.ptx.sreg.laneid", void) { return own_lane(); }
DEFINE(uint, own_bit, "read.ptx.sreg.lanemask.eq", void) { return 1u << own_lane(); }
DEFINE(uint, bits_below, "read.ptx.sreg.lanemask.lt", void) { return own_bit() - 1; }
DEFINE(uint, bits_up_to, "read.ptx.sreg.lanemask.le", void) { return 2 * own_bit() - 1; }
DEFINE(uint, bits_above, "read.ptx.sreg.lanemask.gt", void) { return ~bits_up_to(); }
DEFINE(uint, bits_from, "read.ptx.sreg.lanemask.ge", void) { return ~bits_below(); }

// Waiting and voting.

DEFINE(void, wait_for_warp, "bar.warp.sync", uint members) { __lanefold_masked_sync_32(members); }
DEFINE(void, wait_for_block, "barrier.cta.sync.all", uint number) { barrier(CLK_LOCAL_MEM_FENCE); }
DEFINE(uint, active, "activemask", void) { return __lanefold_active_32(); }
DEFINE(uint, vote, "vote.ballot.sync", uint members, bool yes) { return ballot(members, yes); }
DEFINE(bool, vote_any, "vote.any.sync", uint members, bool yes) { return ballot(members, yes); }
DEFINE(bool, vote_all, "vote.all.sync", uint members, bool yes) { return !ballot(members, !yes); }
DEFINE(bool, vote_alike, "vote.uni.sync", uint members, bool yes) { return vote_all(members, yes) | vote_all(members, !yes); }

DEFINE(uint, block_count, "barrier.cta.red.popc.aligned.all", uint barrier, bool yes) { return work_group_reduce_add((uint)yes); }
DEFINE(bool, block_any, "barrier.cta.red.or.aligned.all", uint barrier, bool yes) { return work_group_any(yes); }
DEFINE(bool, block_all, "barrier.cta.red.and.aligned.all", uint barrier, bool yes) { return work_group_all(yes); }

// Shuffles. The last operand holds the bits that name a segment of the warp, and a bound within it. A
// lane whose source is beyond the bound keeps its own word.

#define SHUFFLE(mode, source, side)                                                                \
    INLINE bool find_##mode(uint operand, uint limits, int *from) {                                \
        int lane = __lanefold_lane_32(), by = operand % 32, segment = limits >> 8 & 31;            \
        int first = lane & segment, bound = first | (limits & 31 & ~segment), named = source;      \
        *from = named side bound ? named : lane;                                                   \
        return named side bound;                                                                   \
    }                                                                                              \
    DEFINE(uint, shuffle_##mode, "shfl.sync." #mode ".i32", uint members, uint word, uint operand, uint limits) { \
        int from;                                                                                  \
        find_##mode(operand, limits, &from);                                                       \
        return read(members, word, from);                                                          \
    }                                                                                              \
    DEFINE(bool, has_source_##mode, "shfl." #mode ".has_source", uint operand, uint limits) {      \
        int from;                                                                                  \
        return find_##mode(operand, limits, &from);                                                \
    }                                                                                              \
    DEFINE(float, shuffle_float_##mode, "shfl.sync." #mode ".f32", uint members, float x, uint operand, uint limits) { \
        return AS(float, shuffle_##mode(members, AS(uint, x), operand, limits));                   \
    }

SHUFFLE(idx, first | (by & ~segment), <=)
SHUFFLE(up, lane - by, >=)
SHUFFLE(down, lane + by, <=)
SHUFFLE(bfly, lane ^ by, <=)

// Functions of the words of all members. Lanes that are active together may name different members.

#define EACH_MEMBER(step)                                                                          \
    uint present = ballot(members, true);                                                          \
    _Pragma("nounroll") for (uint from = 0; from < 32; from++) {                                   \
        uint other = read(members, word, from);                                                    \
        total = present >> from & 1 ? step : total;                                                \
    }                                                                                              \
    return total;

#define REDUCTION(T, name, identity, step)                                                         \
    DEFINE(T, reduce_##name, "redux.sync." #name, uint word, uint members) { T total = identity; EACH_MEMBER(step) }

REDUCTION(uint, add, 0, total + other)
REDUCTION(uint, and, ~0u, total & other)
REDUCTION(uint, or, 0, total | other)
REDUCTION(uint, xor, 0, total ^ other)
REDUCTION(uint, umin, UINT_MAX, min(total, other))
REDUCTION(uint, umax, 0, max(total, other))
REDUCTION(int, min, INT_MAX, min(total, (int)other))
REDUCTION(int, max, INT_MIN, max(total, (int)other))

DEFINE(uint, match, "match.any.sync.i32", uint members, uint word) {
    uint total = 0;
    EACH_MEMBER(total | (uint)(other == word) << from)
}

DEFINE(uint, match_long, "match.any.sync.i64", uint members, ulong x) { return match(members, x) & match(members, x >> 32); }

// Each four bits choose a byte, and whether to spread its sign.
DEFINE(uint, permute, "prmt", uint low, uint high, uint choices) {
    uint result = 0;
    for (uint at = 0; at < 4; at++, choices >>= 4) {
        char byte = upsample(high, low) >> 8 * (choices & 7);
        result |= (uint)(uchar)(choices & 8 ? byte >> 7 : byte) << 8 * at;
    }
    return result;
}

// Address spaces.

DEFINE(bool, is_global, "isspacep.global", void *p) { return to_global(p); }
DEFINE(bool, is_shared, "isspacep.shared", void *p) { return to_local(p); }
DEFINE(bool, is_private, "isspacep.local", void *p) { return to_private(p); }

// The value of a texture or surface reference.
DEFINE(ulong, handle, "texsurf.handle.internal.p1", const global ulong *reference) { return *reference; }

// Approximations, which are as exact here as the full functions.

DEFINE(float, rough_sin, "sin.approx.f", float x) { return sin(x); }
DEFINE(float, rough_cos, "cos.approx.f", float x) { return cos(x); }
DEFINE(float, rough_exp2, "ex2.approx.f32", float x) { return exp2(x); }
DEFINE(float, rough_log2, "lg2.approx.f", float x) { return log2(x); }
DEFINE(float, rough_sqrt, "sqrt.approx.f", float x) { return sqrt(x); }
DEFINE(float, rough_rsqrt, "rsqrt.approx.f", float x) { return rsqrt(x); }
DEFINE(float, rough_quotient, "div.approx.f", float x, float y) { return x / y; }
DEFINE(float, full_range_quotient, "div.full", float x, float y) { return x / y; }

// What the driver supplies.

void fail_assertion(const char *condition, const char *file, uint line, const char *function, uint x, uint y, uint z)
    __asm__("lanefold.fail_assertion");

void __assertfail(const char *condition, const char *file, uint line, const char *function, size_t character_size) {
    fail_assertion(condition, file, line, function, get_local_id(0), get_local_id(1), get_local_id(2));
    __builtin_trap();
}
