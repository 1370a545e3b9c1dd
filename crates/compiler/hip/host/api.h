// The run-time APIs of CUDA and HIP, which differ in little but their prefix. The parts are written with these macros:
//
//   API(Malloc)         cudaMalloc or hipMalloc
//   DEFAULT(0)          a default argument, in C++
//   PER_THREAD(Memcpy)  calls the function's twin whose null stream is the thread's own, if the program asks for that
//
// Constants have CUDA's values in both. Built programs depend on those and on the layouts of structs, so neither may change.

#pragma once

#include <stddef.h>

#include "../vectors.h"

#pragma push_macro("API")
#pragma push_macro("DEFAULT")
#pragma push_macro("PER_THREAD")
#undef API
#undef DEFAULT
#undef PER_THREAD

#define API __LANEFOLD_API

#ifdef __cplusplus
#define DEFAULT(value) = value
#else
#define DEFAULT(value)
#endif

#if defined CUDA_API_PER_THREAD_DEFAULT_STREAM || defined HIP_API_PER_THREAD_DEFAULT_STREAM
#define __LANEFOLD_PER_THREAD(symbol) __asm__(symbol "_ptsz")
#else
#define __LANEFOLD_PER_THREAD(symbol)
#endif
#define PER_THREAD(name) __LANEFOLD_PER_THREAD(__LANEFOLD_API_PREFIX #name)

#ifdef __cplusplus
extern "C" {
#endif

#include "data_types.h"
#include "errors.h"

#include "attributes.h"
#include "device.h"
#include "properties.h"

#include "memory.h"
#include "pools.h"
#include "streams.h"
#include "textures.h"

#include "launch.h"

#include "graphs.h"

#ifdef __LANEFOLD_HIP_API
#include "hip_only.h"
#endif

#ifdef __cplusplus
}

#include "overloads.h"
#endif

#pragma pop_macro("API")
#pragma pop_macro("DEFAULT")
#pragma pop_macro("PER_THREAD")
