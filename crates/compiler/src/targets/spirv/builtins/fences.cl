// Barriers and fences. The code generator has only some, and only for constant arguments.

OVERLOAD void __spirv_ControlBarrier(int group, int scope, int semantics);
OVERLOAD void __spirv_MemoryBarrier(int scope, int semantics);

INLINE int memory_of(cl_mem_fence_flags flags)
{
    return (flags & CLK_LOCAL_MEM_FENCE ? LOCAL_MEMORY : 0) | (flags & CLK_GLOBAL_MEM_FENCE ? GLOBAL_MEMORY : 0)
           | (flags & CLK_IMAGE_MEM_FENCE ? IMAGE_MEMORY : 0);
}

#define BARRIER(name, group)                                                           \
    OVERLOAD void name(cl_mem_fence_flags flags, memory_scope scope)                   \
    {                                                                                  \
        __spirv_ControlBarrier(group, scope_of(scope), SEQUENTIAL | memory_of(flags)); \
    }                                                                                  \
    OVERLOAD void name(cl_mem_fence_flags flags)                                       \
    {                                                                                  \
        __spirv_ControlBarrier(group, group, SEQUENTIAL | memory_of(flags));           \
    }

BARRIER(barrier, WORK_GROUP) BARRIER(work_group_barrier, WORK_GROUP) BARRIER(sub_group_barrier, SUB_GROUP)

#define FENCE(name, order) \
    OVERLOAD void name(cl_mem_fence_flags flags) { __spirv_MemoryBarrier(WORK_GROUP, order | memory_of(flags)); }

FENCE(mem_fence, ACQUIRE_RELEASE) FENCE(read_mem_fence, ACQUIRE) FENCE(write_mem_fence, RELEASE)

OVERLOAD void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope)
{
    __spirv_MemoryBarrier(scope_of(scope), order_of(order) | memory_of(flags));
}
