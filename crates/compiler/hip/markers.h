// The marks and ranges that programs set for NVIDIA's profilers. As in NVIDIA's own header, they do nothing while none listens.

#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum {
    NVTX_MESSAGE_UNKNOWN,
    NVTX_MESSAGE_TYPE_ASCII,
    NVTX_MESSAGE_TYPE_UNICODE,
    NVTX_MESSAGE_TYPE_REGISTERED,
} nvtxMessageType_t;

typedef enum {
    NVTX_PAYLOAD_UNKNOWN,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
    NVTX_PAYLOAD_TYPE_INT64,
    NVTX_PAYLOAD_TYPE_DOUBLE,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
    NVTX_PAYLOAD_TYPE_INT32,
    NVTX_PAYLOAD_TYPE_FLOAT,
} nvtxPayloadType_t;

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;
typedef union { const char *ascii; const wchar_t *unicode; nvtxStringHandle_t registered; } nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union { uint64_t ullValue; int64_t llValue; double dValue; uint32_t uiValue; int32_t iValue; float fValue; } payload;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxEventAttributes_t;

#define __LANEFOLD_MARKERS(kind, suffix, ...)                                                      \
    static __inline__ void nvtx##kind##Mark##suffix(__VA_ARGS__) {}                                \
    static __inline__ int nvtx##kind##RangePush##suffix(__VA_ARGS__) { return NVTX_NO_PUSH_POP_TRACKING; } \
    static __inline__ nvtxRangeId_t nvtx##kind##RangeStart##suffix(__VA_ARGS__) { return 0; }

__LANEFOLD_MARKERS(, , const char *label)
__LANEFOLD_MARKERS(, A, const char *label)
__LANEFOLD_MARKERS(, W, const wchar_t *label)
__LANEFOLD_MARKERS(, Ex, const nvtxEventAttributes_t *attributes)
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) {}

__LANEFOLD_MARKERS(Domain, Ex, nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
static __inline__ int nvtxDomainRangePop(nvtxDomainHandle_t domain) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {}
static __inline__ void nvtxDomainDestroy(nvtxDomainHandle_t domain) {}

#define __LANEFOLD_NAMES(suffix, Text)                                                             \
    static __inline__ nvtxDomainHandle_t nvtxDomainCreate##suffix(Text name) { return NULL; }      \
    static __inline__ nvtxStringHandle_t nvtxDomainRegisterString##suffix(nvtxDomainHandle_t domain, Text text) { return NULL; } \
    static __inline__ void nvtxDomainNameCategory##suffix(nvtxDomainHandle_t domain, uint32_t category, Text name) {}

__LANEFOLD_NAMES(A, const char *)
__LANEFOLD_NAMES(W, const wchar_t *)

static __inline__ void nvtxInitialize(const void *reserved) {}
static __inline__ void nvtxNameCategoryA(uint32_t category, const char *name) {}
static __inline__ void nvtxNameOsThreadA(uint32_t thread, const char *name) {}
static __inline__ void nvtxNameCuDeviceA(int device, const char *name) {}
static __inline__ void nvtxNameCuContextA(const void *context, const char *name) {}
static __inline__ void nvtxNameCuStreamA(const void *stream, const char *name) {}
static __inline__ void nvtxNameCuEventA(const void *event, const char *name) {}
static __inline__ void nvtxNameCudaDeviceA(int device, const char *name) {}
static __inline__ void nvtxNameCudaStreamA(const void *stream, const char *name) {}
static __inline__ void nvtxNameCudaEventA(const void *event, const char *name) {}

#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCuDevice nvtxNameCuDeviceA
#define nvtxNameCuContext nvtxNameCuContextA
#define nvtxNameCuStream nvtxNameCuStreamA
#define nvtxNameCuEvent nvtxNameCuEventA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
