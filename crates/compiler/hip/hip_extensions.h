// AMD's launch between two events.

#pragma once

#include "hip_host.h"

// It allows a kernel to start early, which none does.
enum { hipExtAnyOrderLaunch = 1 };

#if defined __cplusplus && defined __HIP__
template <class Kernel, class... Arguments>
static inline void hipExtLaunchKernelGGL(Kernel kernel, dim3 grid, dim3 block, unsigned shared, hipStream_t stream,
    hipEvent_t start, hipEvent_t end, unsigned flags, Arguments... arguments) {
    hipLaunchConfig_t config = {grid, block, shared, stream, nullptr, 0};
    if (start) hipEventRecord(start, stream);
    hipLaunchKernelEx(&config, kernel, arguments...);
    if (end) hipEventRecord(end, stream);
}
#endif
