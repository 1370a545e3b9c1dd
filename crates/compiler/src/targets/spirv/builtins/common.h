// What stands before each file: SPIR-V's scopes and orders, from OpenCL C's.

#define OVERLOAD __attribute__((overloadable))
#define INLINE static inline __attribute__((always_inline))

enum { CROSS_DEVICE, DEVICE, WORK_GROUP, SUB_GROUP, INVOCATION };
enum { RELAXED = 0, ACQUIRE = 2, RELEASE = 4, ACQUIRE_RELEASE = 8, SEQUENTIAL = 16 };
enum { LOCAL_MEMORY = 0x100, GLOBAL_MEMORY = 0x200, IMAGE_MEMORY = 0x800 };

INLINE int scope_of(memory_scope scope)
{
    return scope == memory_scope_work_group ? WORK_GROUP
           : scope == memory_scope_device   ? DEVICE
           : scope == memory_scope_sub_group ? SUB_GROUP
           : scope == memory_scope_work_item ? INVOCATION
                                             : CROSS_DEVICE;
}

INLINE int order_of(memory_order order)
{
    return order == memory_order_relaxed   ? RELAXED
           : order == memory_order_acquire ? ACQUIRE
           : order == memory_order_release ? RELEASE
           : order == memory_order_acq_rel ? ACQUIRE_RELEASE
                                           : SEQUENTIAL;
}
