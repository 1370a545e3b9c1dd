// The marks and ranges that programs set for NVIDIA's profilers. As in NVIDIA's own header, they do nothing while none listens.

#pragma once

#include <stdint.h>

#define NVTX_VERSION 2
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE sizeof(nvtxEventAttributes_t)

enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII };

typedef uint64_t nvtxRangeId_t;

typedef struct nvtxEventAttributes_t {
    uint16_t version, size;
    uint32_t category, colorType, color, messageType;
    union { const char *ascii; } message;
} nvtxEventAttributes_t;

#define __LANEFOLD_MARKERS(suffix, Label)                                                          \
    static inline void nvtxMark##suffix(Label label) {}                                            \
    static inline int nvtxRangePush##suffix(Label label) { return NVTX_NO_PUSH_POP_TRACKING; }     \
    static inline nvtxRangeId_t nvtxRangeStart##suffix(Label label) { return 0; }

__LANEFOLD_MARKERS(, const char *)
__LANEFOLD_MARKERS(A, const char *)
__LANEFOLD_MARKERS(Ex, const nvtxEventAttributes_t *)
static inline int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline void nvtxRangeEnd(nvtxRangeId_t range) {}
