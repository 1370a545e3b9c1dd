// Reading and writing surfaces in kernels, through objects or references. `x` counts bytes.

#pragma once

#include "textures.h"

extern "C" __device__ void *__lanefold_surface(const void *, int x, int y, int z, int bytes, unsigned boundary);

template <class T, int Type = 1> struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {};

template <class T, int Type>
inline __LANEFOLD_API(Error_t) __LANEFOLD_API(BindSurfaceToArray)(const surface<T, Type> &reference, __LANEFOLD_API(Array_const_t) array,
                                                                  __LANEFOLD_GIVEN_FORMAT = {}) {
    return __LANEFOLD_API(BindSurfaceToArray)(&reference, array, &format);
}

namespace __lanefold {
// An object or a reference.
struct any_surface {
    const void *descriptor;

    __LANEFOLD_DEVICE any_surface(__LANEFOLD_API(SurfaceObject_t) object) : descriptor((const void *)object) {}
    __LANEFOLD_DEVICE any_surface(const surfaceReference &reference) : descriptor(__lanefold_binding(&reference)) {}
};
}

#define __LANEFOLD_BOUNDARY __LANEFOLD_API(SurfaceBoundaryMode) boundary = __LANEFOLD_API(BoundaryModeTrap)

#define __LANEFOLD_SURFACE(name, row, slice, ...)                                                  \
    template <class T> __LANEFOLD_DEVICE void name##read(T *result, __lanefold::any_surface of, __VA_ARGS__, __LANEFOLD_BOUNDARY) { \
        const T *element = (const T *)__lanefold_surface(of.descriptor, x, row, slice, sizeof(T), boundary); \
        *result = element ? *element : T{};                                                        \
    }                                                                                              \
    template <class T> __LANEFOLD_DEVICE T name##read(__lanefold::any_surface of, __VA_ARGS__, __LANEFOLD_BOUNDARY) { \
        const T *element = (const T *)__lanefold_surface(of.descriptor, x, row, slice, sizeof(T), boundary); \
        return element ? *element : T{};                                                           \
    }                                                                                              \
    template <class T> __LANEFOLD_DEVICE void name##write(T value, __lanefold::any_surface of, __VA_ARGS__, __LANEFOLD_BOUNDARY) { \
        if (T *element = (T *)__lanefold_surface(of.descriptor, x, row, slice, sizeof(T), boundary)) *element = value; \
    }

__LANEFOLD_SURFACE(surf1D, 0, 0, int x)
__LANEFOLD_SURFACE(surf2D, y, 0, int x, int y)
__LANEFOLD_SURFACE(surf3D, y, z, int x, int y, int z)
__LANEFOLD_SURFACE(surf1DLayered, 0, layer, int x, int layer)
__LANEFOLD_SURFACE(surf2DLayered, y, layer, int x, int y, int layer)
__LANEFOLD_SURFACE(surfCubemap, y, face, int x, int y, int face)
__LANEFOLD_SURFACE(surfCubemapLayered, y, face, int x, int y, int face)
