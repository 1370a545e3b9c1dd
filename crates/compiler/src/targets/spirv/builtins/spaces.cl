// What a generic pointer points to. The code generator does not know clang's names for the casts.

#define CAST(space, Space, storage_class)                                                  \
    OVERLOAD space void *__spirv_GenericCastToPtrExplicit_To##Space(void *, int);          \
    space void *__to_##space(void *p) { return __spirv_GenericCastToPtrExplicit_To##Space(p, storage_class); }

CAST(local, Local, 4) CAST(global, Global, 5) CAST(private, Private, 7)

OVERLOAD cl_mem_fence_flags get_fence(const void *p)
{
    return to_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

OVERLOAD cl_mem_fence_flags get_fence(void *p) { return get_fence((const void *)p); }
