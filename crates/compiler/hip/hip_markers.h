// The marks and ranges that programs set for AMD's profilers, none of which listens.

#pragma once

#include <stdint.h>

typedef uint64_t roctx_range_id_t;

static __inline__ void roctxMarkA(const char *label) {}
static __inline__ int roctxRangePushA(const char *label) { return 0; }
static __inline__ int roctxRangePop(void) { return 0; }
static __inline__ roctx_range_id_t roctxRangeStartA(const char *label) { return 0; }
static __inline__ void roctxRangeStop(roctx_range_id_t range) {}

#define roctxMark roctxMarkA
#define roctxRangePush roctxRangePushA
#define roctxRangeStart roctxRangeStartA
