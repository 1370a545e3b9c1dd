// Sub-groups: runs of work-items in the order of their linear ids. These are their queries, votes and
// shuffles, in terms of what each target defines first:
//
//     SIZE                                          a power of two up to 64, constant once a kernel is linked
//     IS_SIZE_REQUIRED                              whether the kernel has asked for that size
//     uint lane(void)
//     uint converged(void)                          as members: the lanes that lockstep would have here
//     Mask ballot(uint members, bool condition)     where Mask is an integer with a bit for each lane
//     T read(uint members, T x, uint lane)          by the macro DEFINE_READ(T)
//
// A GPU waits for the members. On the CPU they are here already.

INLINE uint enqueued_items(void) {
    return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

OVERLOAD uint get_sub_group_id(void) { return (uint)get_local_linear_id() / SIZE; }
OVERLOAD uint get_sub_group_local_id(void) { return (uint)get_local_linear_id() % SIZE; }
OVERLOAD uint get_num_sub_groups(void) { return (group_items() + SIZE - 1) / SIZE; }
OVERLOAD uint get_enqueued_num_sub_groups(void) { return (enqueued_items() + SIZE - 1) / SIZE; }
OVERLOAD uint get_max_sub_group_size(void) { return IS_SIZE_REQUIRED ? SIZE : op_min(enqueued_items(), SIZE); }

OVERLOAD uint get_sub_group_size(void) {
    uint items = group_items();
    return items % SIZE == 0 || get_sub_group_id() < items / SIZE ? SIZE : items % SIZE;
}

// Masks are kept as two words, so that nothing is left of the second unless the size needs it.
INLINE bool is_in_second_word(uint lane) { return SIZE > 32 && lane >= 32; }
INLINE uint2 only(uint lane) { return is_in_second_word(lane) ? (uint2)(0, 1u << lane) : (uint2)(1u << lane, 0); }

INLINE uint2 up_to(uint last) {
    uint part = ~0u >> (31 - last);
    return is_in_second_word(last) ? (uint2)(~0u, part) : (uint2)(part, 0);
}

INLINE uint existing(void) { return up_to(get_sub_group_size() - 1).x; }
INLINE uint2 possible(void) { return up_to(get_max_sub_group_size() - 1); }
INLINE uint first_active(void) { return __builtin_ctzg(ballot(converged(), true)); }

// Votes.

OVERLOAD int sub_group_all(int predicate) { return ballot(existing(), !predicate) == 0; }
OVERLOAD int sub_group_any(int predicate) { return ballot(existing(), predicate) != 0; }
OVERLOAD int sub_group_non_uniform_all(int predicate) { return ballot(converged(), !predicate) == 0; }
OVERLOAD int sub_group_non_uniform_any(int predicate) { return ballot(converged(), predicate) != 0; }
OVERLOAD int sub_group_elect(void) { return lane() == first_active(); }

INLINE uint4 widen(uint2 bits) { return (uint4)(bits, 0, 0); }
INLINE uint count(uint2 bits) { return __builtin_popcount(bits.x) + __builtin_popcount(bits.y); }
INLINE uint2 own_bit(void) { return only(get_sub_group_local_id()); }
INLINE uint2 not_later(void) { return up_to(get_sub_group_local_id()); }
INLINE uint2 earlier(void) { return not_later() ^ own_bit(); }

OVERLOAD uint4 get_sub_group_eq_mask(void) { return widen(own_bit()); }
OVERLOAD uint4 get_sub_group_lt_mask(void) { return widen(earlier()); }
OVERLOAD uint4 get_sub_group_le_mask(void) { return widen(not_later()); }
OVERLOAD uint4 get_sub_group_ge_mask(void) { return widen(~earlier() & possible()); }
OVERLOAD uint4 get_sub_group_gt_mask(void) { return widen(~not_later() & possible()); }

OVERLOAD uint4 sub_group_ballot(int predicate) {
    ulong bits = ballot(converged(), predicate);
    return widen((uint2)(bits, SIZE > 32 ? bits >> 32 : 0));
}

OVERLOAD int sub_group_inverse_ballot(uint4 bits) {
    uint2 own = bits.xy & own_bit();
    return (own.x | own.y) != 0;
}

OVERLOAD int sub_group_ballot_bit_extract(uint4 bits, uint at) { return bits[at / 32 % 4] >> at & 1; }
OVERLOAD uint sub_group_ballot_bit_count(uint4 bits) { return count(bits.xy & possible()); }
OVERLOAD uint sub_group_ballot_inclusive_scan(uint4 bits) { return count(bits.xy & not_later()); }
OVERLOAD uint sub_group_ballot_exclusive_scan(uint4 bits) { return count(bits.xy & earlier()); }

OVERLOAD uint sub_group_ballot_find_lsb(uint4 bits) {
    uint2 set = bits.xy & possible();
    return set.x == 0 && set.y != 0 ? 32 + __builtin_ctz(set.y) : __builtin_ctzg(set.x, -1);
}

OVERLOAD uint sub_group_ballot_find_msb(uint4 bits) {
    uint2 set = bits.xy & possible();
    return set.y != 0 ? 63 - __builtin_clz(set.y) : 31 - __builtin_clzg(set.x, 32);
}

// Moving values.

#define BROADCASTS(T)                                                                              \
    DEFINE_READ(T)                                                                                 \
    OVERLOAD T sub_group_broadcast(T x, uint from) { return read(existing(), x, from); }           \
    OVERLOAD T sub_group_non_uniform_broadcast(T x, uint from) { return read(converged(), x, from); }

#define MOVES(T, least, greatest)                                                                  \
    BROADCASTS(T) BROADCASTS(T##2) BROADCASTS(T##3) BROADCASTS(T##4) BROADCASTS(T##8) BROADCASTS(T##16) \
    OVERLOAD T sub_group_broadcast_first(T x) { return read(converged(), x, first_active()); }     \
    OVERLOAD T sub_group_shuffle(T x, uint from) { return read(converged(), x, from); }            \
    OVERLOAD T sub_group_shuffle_xor(T x, uint mask) { return read(converged(), x, lane() ^ mask); }  \
    OVERLOAD T sub_group_shuffle_up(T x, uint by) { return read(converged(), x, lane() - by); }    \
    OVERLOAD T sub_group_shuffle_down(T x, uint by) { return read(converged(), x, lane() + by); }  \
    OVERLOAD int sub_group_non_uniform_all_equal(T x) {                                            \
        return sub_group_non_uniform_all(x == sub_group_broadcast_first(x));                       \
    }

NARROW_INTEGERS(MOVES)
WIDE_INTEGERS(MOVES)
FLOATS(MOVES)
