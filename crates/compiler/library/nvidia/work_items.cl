// Work-item queries, barriers and fences. A launch has whole groups and no offset.

#include "../library.h"
#include "intrinsics.h"

#define REGISTER(name, beyond)                                                                     \
    PURE uint name##_x(void) NVVM("read.ptx.sreg." #name ".x");                                    \
    PURE uint name##_y(void) NVVM("read.ptx.sreg." #name ".y");                                    \
    PURE uint name##_z(void) NVVM("read.ptx.sreg." #name ".z");                                    \
    INLINE size_t name(uint axis) {                                                                \
        return axis == 0 ? name##_x() : axis == 1 ? name##_y() : axis == 2 ? name##_z() : beyond;  \
    }

REGISTER(tid, 0)
REGISTER(ntid, 1)
REGISTER(ctaid, 0)
REGISTER(nctaid, 1)

INLINE size_t position(uint axis) { return ctaid(axis) * ntid(axis) + tid(axis); }
INLINE size_t extent(uint axis) { return nctaid(axis) * ntid(axis); }

OVERLOAD size_t get_local_id(uint axis) { return tid(axis); }
OVERLOAD size_t get_local_size(uint axis) { return ntid(axis); }
OVERLOAD size_t get_enqueued_local_size(uint axis) { return ntid(axis); }
OVERLOAD size_t get_group_id(uint axis) { return ctaid(axis); }
OVERLOAD size_t get_num_groups(uint axis) { return nctaid(axis); }
OVERLOAD size_t get_global_id(uint axis) { return position(axis); }
OVERLOAD size_t get_global_size(uint axis) { return extent(axis); }
OVERLOAD size_t get_global_offset(uint axis) { return 0; }
OVERLOAD size_t get_local_linear_id(void) { return (tid_z() * ntid_y() + tid_y()) * ntid_x() + tid_x(); }
OVERLOAD size_t get_global_linear_id(void) { return (position(2) * extent(1) + position(1)) * extent(0) + position(0); }

// Fences.

OVERLOAD void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (order == memory_order_relaxed)
        return;
    if (!(flags & CLK_GLOBAL_MEM_FENCE) || (scope != memory_scope_device && scope != memory_scope_all_devices))
        fence_block();
    else if (scope == memory_scope_device)
        fence_device();
    else
        fence_system();
}

// OpenCL 1.2 promises nothing between groups, but programs count on it.
INLINE void fence(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_seq_cst, memory_scope_device);
}

OVERLOAD void mem_fence(cl_mem_fence_flags flags) { fence(flags); }
OVERLOAD void read_mem_fence(cl_mem_fence_flags flags) { fence(flags); }
OVERLOAD void write_mem_fence(cl_mem_fence_flags flags) { fence(flags); }

// Barriers. They order all accesses within the block.

OVERLOAD void barrier(cl_mem_fence_flags flags) { wait_for_block(0); }
OVERLOAD void work_group_barrier(cl_mem_fence_flags flags) { wait_for_block(0); }
OVERLOAD void wait_group_events(int count, event_t *events) { wait_for_block(0); }

OVERLOAD void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    bool is_wider = scope == memory_scope_device || scope == memory_scope_all_devices;
    if (is_wider)
        atomic_work_item_fence(flags, memory_order_release, scope);
    wait_for_block(0);
    if (is_wider)
        atomic_work_item_fence(flags, memory_order_acquire, scope);
}

// Address spaces.

PURE bool is_global(const void *) NVVM("isspacep.global");
PURE bool is_local(const void *) NVVM("isspacep.shared");
PURE bool is_private(const void *) NVVM("isspacep.local");

global void *__to_global(void *p) { return is_global(p) ? (global void *)p : 0; }
local void *__to_local(void *p) { return is_local(p) ? (local void *)p : 0; }
private void *__to_private(void *p) { return is_private(p) ? (private void *)p : 0; }

OVERLOAD cl_mem_fence_flags get_fence(const void *p) { return is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
OVERLOAD cl_mem_fence_flags get_fence(void *p) { return get_fence((const void *)p); }
