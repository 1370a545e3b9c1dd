// CUDA's primitives for asynchronous copies to shared memory. Each is made at once, so there is nothing to wait for.

#pragma once

__LANEFOLD_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
    __builtin_memcpy(to, from, bytes - zeros);
    __builtin_memset(static_cast<char *>(to) + bytes - zeros, 0, zeros);
}

__LANEFOLD_DEVICE void __pipeline_commit() {}
__LANEFOLD_DEVICE void __pipeline_wait_prior(size_t) {}
