// Pipes, under the names that clang gives their built-ins. It adds a packet's size and alignment to the
// arguments.
//
// A pipe is a ring with two ends, each of which counts the packets that have passed it. No function waits:
// reservations may be committed in any order, and the other end sees them whenever none is left open.

#include "../library.h"

typedef struct {
    atomic_ulong reserved, committed;
    // All packets before this one have been committed.
    atomic_ulong published;
} __attribute__((aligned(64))) End;

// As `PipeLayout` of the `abi` crate has it. The packets follow.
typedef struct {
    uint packet_bytes, capacity;
    End reading, writing;
} Pipe;

// A `reserve_id_t` has the first slot in its low half, and the number of packets in its high half.
typedef void *Reservation;
#define REFUSED ((Reservation)ULONG_MAX)
INLINE uint first_slot(Reservation id) { return (uint)(ulong)id; }
INLINE uint packets_in(Reservation id) { return (ulong)id >> 32; }

OVERLOAD bool is_valid_reserve_id(reserve_id_t id) { return AS(Reservation, id) != REFUSED; }

// An end may get ahead of what the other has published by `lead` packets. Packets that are larger than the
// pipe was made for are refused.
INLINE Reservation reserve(global Pipe *ring, global End *end, global End *other, uint lead,
                           uint packets, uint size) {
    if (size > ring->packet_bytes)
        return REFUSED;
    ulong start = atomic_load(&end->reserved);
    do {
        if (start + packets > atomic_load(&other->published) + lead)
            return REFUSED;
    } while (!atomic_compare_exchange_strong(&end->reserved, &start, start + packets));
    return (Reservation)((ulong)packets << 32 | start % ring->capacity);
}

INLINE void commit(global End *end, Reservation id) {
    if (id == REFUSED)
        return;
    ulong committed = atomic_fetch_add(&end->committed, (ulong)packets_in(id)) + packets_in(id);
    if (committed == atomic_load(&end->reserved))
        atomic_fetch_max(&end->published, committed);
}

INLINE bool holds(Reservation id, uint index) { return id != REFUSED && index < packets_in(id); }

INLINE global char *slot(global Pipe *ring, Reservation id, uint index) {
    ulong at = (ulong)first_slot(id) + index;
    at -= at < ring->capacity ? 0 : ring->capacity;
    return (global char *)(ring + 1) + at * ring->packet_bytes;
}

int __read_pipe_4(global Pipe *ring, Reservation id, uint index, void *to, uint size, uint align) {
    if (!holds(id, index))
        return -1;
    __builtin_memcpy(to, slot(ring, id, index), size);
    return 0;
}

int __write_pipe_4(global Pipe *ring, Reservation id, uint index, const void *from, uint size,
                   uint align) {
    if (!holds(id, index))
        return -1;
    __builtin_memcpy(slot(ring, id, index), from, size);
    return 0;
}

// The first work-item of a group acts for all.
#define COLLECTIVE(scope, verb, is_first, ...)                                                     \
    Reservation __##scope##_reserve_##verb##_pipe(global Pipe *ring, uint packets, uint size,      \
                                                  uint align) {                                    \
        Reservation id = is_first ? __reserve_##verb##_pipe(ring, packets, size, align) : REFUSED; \
        return (Reservation)scope##_broadcast((ulong)id, __VA_ARGS__);                             \
    }                                                                                              \
    void __##scope##_commit_##verb##_pipe(global Pipe *ring, Reservation id, uint size,            \
                                          uint align) {                                            \
        scope##_barrier(CLK_GLOBAL_MEM_FENCE);                                                     \
        if (is_first)                                                                              \
            __commit_##verb##_pipe(ring, id, size, align);                                         \
    }

#define FUNCTIONS_OF_END(verb, access, end, other, lead)                                           \
    Reservation __reserve_##verb##_pipe(global Pipe *ring, uint packets, uint size, uint align) {  \
        return reserve(ring, &ring->end, &ring->other, lead, packets, size);                       \
    }                                                                                              \
    void __commit_##verb##_pipe(global Pipe *ring, Reservation id, uint size, uint align) {        \
        commit(&ring->end, id);                                                                    \
    }                                                                                              \
    int __##verb##_pipe_2(global Pipe *ring, void *packet, uint size, uint align) {                \
        Reservation id = __reserve_##verb##_pipe(ring, 1, size, align);                            \
        int outcome = __##verb##_pipe_4(ring, id, 0, packet, size, align);                         \
        commit(&ring->end, id);                                                                    \
        return outcome;                                                                            \
    }                                                                                              \
    uint __get_pipe_num_packets_##access(global Pipe *ring, uint size, uint align) {               \
        /* In this order, the difference is never negative. */                                     \
        ulong taken = atomic_load(&ring->reading.reserved);                                        \
        return min(atomic_load(&ring->writing.published) - taken, (ulong)ring->capacity);          \
    }                                                                                              \
    uint __get_pipe_max_packets_##access(global Pipe *ring, uint size, uint align) {               \
        return ring->capacity;                                                                     \
    }                                                                                              \
    COLLECTIVE(work_group, verb, get_local_linear_id() == 0, 0, 0, 0)                              \
    COLLECTIVE(sub_group, verb, get_sub_group_local_id() == 0, 0)

FUNCTIONS_OF_END(read, ro, reading, writing, 0)
FUNCTIONS_OF_END(write, wo, writing, reading, ring->capacity)
