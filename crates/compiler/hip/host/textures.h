// Arrays, and the textures and surfaces through which kernels read and write them and other memory.

typedef enum API(ChannelFormatKind) {
    API(ChannelFormatKindSigned),
    API(ChannelFormatKindUnsigned),
    API(ChannelFormatKindFloat),
    API(ChannelFormatKindNone),
} API(ChannelFormatKind);

// The bits of each channel.
typedef struct API(ChannelFormatDesc) {
    int x, y, z, w;
    API(ChannelFormatKind) f;
} API(ChannelFormatDesc);

__LANEFOLD_BOTH API(ChannelFormatDesc) API(CreateChannelDesc)(int x, int y, int z, int w, API(ChannelFormatKind) kind) {
    API(ChannelFormatDesc) format = {x, y, z, w, kind};
    return format;
}

#define __LANEFOLD_HALF_FORMAT(name, y, z)                                                         \
    __LANEFOLD_BOTH API(ChannelFormatDesc) API(CreateChannelDesc##name)(void) {                    \
        return API(CreateChannelDesc)(16, y, z, z, API(ChannelFormatKindFloat));                   \
    }

__LANEFOLD_HALF_FORMAT(Half, 0, 0)
__LANEFOLD_HALF_FORMAT(Half1, 0, 0)
__LANEFOLD_HALF_FORMAT(Half2, 16, 0)
__LANEFOLD_HALF_FORMAT(Half4, 16, 16)

// Arrays

enum {
    API(ArrayDefault) = 0,
    API(ArrayLayered) = 1,
    API(ArraySurfaceLoadStore) = 2,
    API(ArrayCubemap) = 4,
    API(ArrayTextureGather) = 8,
};

typedef struct API(MipmappedArray) *API(MipmappedArray_t);
typedef const struct API(MipmappedArray) *API(MipmappedArray_const_t);
#ifndef __cplusplus
typedef struct API(Array) API(Array);
#endif

API(Error_t) API(MallocArray)(API(Array_t) *array, const API(ChannelFormatDesc) *format, size_t width,
    size_t height DEFAULT(0), unsigned flags DEFAULT(0));
API(Error_t) API(Malloc3DArray)(API(Array_t) *array, const API(ChannelFormatDesc) *format, API(Extent) extent,
    unsigned flags DEFAULT(0));
API(Error_t) API(FreeArray)(API(Array_t) array);
API(Error_t) API(ArrayGetInfo)(API(ChannelFormatDesc) *format, API(Extent) *extent, unsigned *flags, API(Array_t) array);
API(Error_t) API(GetChannelDesc)(API(ChannelFormatDesc) *format, API(Array_const_t) array);

API(Error_t) API(MallocMipmappedArray)(API(MipmappedArray_t) *mipmap, const API(ChannelFormatDesc) *format,
    API(Extent) extent, unsigned levels, unsigned flags DEFAULT(0));
API(Error_t) API(GetMipmappedArrayLevel)(API(Array_t) *array, API(MipmappedArray_const_t) mipmap, unsigned level);
API(Error_t) API(FreeMipmappedArray)(API(MipmappedArray_t) mipmap);

// Widths and positions along x count bytes. The copies that take a size go on from one row to the next.
API(Error_t) API(Memcpy2DToArray)(API(Array_t) dst, size_t x, size_t y, const void *src, size_t pitch, size_t width,
    size_t height, API(MemcpyKind) kind) PER_THREAD(Memcpy2DToArray);
API(Error_t) API(Memcpy2DToArrayAsync)(API(Array_t) dst, size_t x, size_t y, const void *src, size_t pitch, size_t width,
    size_t height, API(MemcpyKind) kind, API(Stream_t) stream DEFAULT(0)) PER_THREAD(Memcpy2DToArrayAsync);
API(Error_t) API(Memcpy2DFromArray)(void *dst, size_t pitch, API(Array_const_t) src, size_t x, size_t y, size_t width,
    size_t height, API(MemcpyKind) kind) PER_THREAD(Memcpy2DFromArray);
API(Error_t) API(Memcpy2DFromArrayAsync)(void *dst, size_t pitch, API(Array_const_t) src, size_t x, size_t y, size_t width,
    size_t height, API(MemcpyKind) kind, API(Stream_t) stream DEFAULT(0)) PER_THREAD(Memcpy2DFromArrayAsync);
API(Error_t) API(Memcpy2DArrayToArray)(API(Array_t) dst, size_t dst_x, size_t dst_y, API(Array_const_t) src, size_t src_x,
    size_t src_y, size_t width, size_t height, API(MemcpyKind) kind DEFAULT(API(MemcpyDeviceToDevice)))
    PER_THREAD(Memcpy2DArrayToArray);
API(Error_t) API(MemcpyToArray)(API(Array_t) dst, size_t x, size_t y, const void *src, size_t size, API(MemcpyKind) kind)
    PER_THREAD(MemcpyToArray);
API(Error_t) API(MemcpyToArrayAsync)(API(Array_t) dst, size_t x, size_t y, const void *src, size_t size,
    API(MemcpyKind) kind, API(Stream_t) stream DEFAULT(0)) PER_THREAD(MemcpyToArrayAsync);
API(Error_t) API(MemcpyFromArray)(void *dst, API(Array_const_t) src, size_t x, size_t y, size_t size, API(MemcpyKind) kind)
    PER_THREAD(MemcpyFromArray);
API(Error_t) API(MemcpyFromArrayAsync)(void *dst, API(Array_const_t) src, size_t x, size_t y, size_t size,
    API(MemcpyKind) kind, API(Stream_t) stream DEFAULT(0)) PER_THREAD(MemcpyFromArrayAsync);
API(Error_t) API(MemcpyArrayToArray)(API(Array_t) dst, size_t dst_x, size_t dst_y, API(Array_const_t) src, size_t src_x,
    size_t src_y, size_t size, API(MemcpyKind) kind DEFAULT(API(MemcpyDeviceToDevice))) PER_THREAD(MemcpyArrayToArray);

// Objects

#ifdef __LANEFOLD_HIP_API
typedef struct __hip_texture *hipTextureObject_t;
typedef struct __hip_surface *hipSurfaceObject_t;
#else
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
#endif

typedef enum API(ResourceType) {
    API(ResourceTypeArray),
    API(ResourceTypeMipmappedArray),
    API(ResourceTypeLinear),
    API(ResourceTypePitch2D),
} API(ResourceType);

typedef struct API(ResourceDesc) {
    API(ResourceType) resType;
    union {
        struct { API(Array_t) array; } array;
        struct { API(MipmappedArray_t) mipmap; } mipmap;
        struct { void *devPtr; API(ChannelFormatDesc) desc; size_t sizeInBytes; } linear;
        struct { void *devPtr; API(ChannelFormatDesc) desc; size_t width, height, pitchInBytes; } pitch2D;
    } res;
} API(ResourceDesc);

typedef enum API(TextureAddressMode) {
    API(AddressModeWrap),
    API(AddressModeClamp),
    API(AddressModeMirror),
    API(AddressModeBorder),
} API(TextureAddressMode);

typedef enum API(TextureFilterMode) { API(FilterModePoint), API(FilterModeLinear) } API(TextureFilterMode);
typedef enum API(TextureReadMode) { API(ReadModeElementType), API(ReadModeNormalizedFloat) } API(TextureReadMode);

typedef enum API(SurfaceBoundaryMode) {
    API(BoundaryModeZero),
    API(BoundaryModeClamp),
    API(BoundaryModeTrap),
} API(SurfaceBoundaryMode);

typedef struct API(TextureDesc) {
    API(TextureAddressMode) addressMode[3];
    API(TextureFilterMode) filterMode;
    API(TextureReadMode) readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    API(TextureFilterMode) mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
} API(TextureDesc);

// There are no views, so a program can only pass null for one.
struct API(ResourceViewDesc);

API(Error_t) API(CreateTextureObject)(API(TextureObject_t) *texture, const API(ResourceDesc) *resource,
    const API(TextureDesc) *sampling, const struct API(ResourceViewDesc) *view);
API(Error_t) API(DestroyTextureObject)(API(TextureObject_t) texture);
API(Error_t) API(GetTextureObjectResourceDesc)(API(ResourceDesc) *resource, API(TextureObject_t) texture);
API(Error_t) API(GetTextureObjectTextureDesc)(API(TextureDesc) *sampling, API(TextureObject_t) texture);
API(Error_t) API(CreateSurfaceObject)(API(SurfaceObject_t) *surface, const API(ResourceDesc) *resource);
API(Error_t) API(DestroySurfaceObject)(API(SurfaceObject_t) surface);

// References: variables at file scope, which CUDA had until its version 12.

enum {
    API(TextureType1D) = 1,
    API(TextureType2D) = 2,
    API(TextureType3D) = 3,
    API(TextureTypeCubemap) = 0x0c,
    API(TextureType1DLayered) = 0xf1,
    API(TextureType2DLayered) = 0xf2,
    API(TextureTypeCubemapLayered) = 0xfc,
    API(SurfaceType1D) = 1,
    API(SurfaceType2D) = 2,
    API(SurfaceType3D) = 3,
    API(SurfaceTypeCubemap) = 0x0c,
    API(SurfaceType1DLayered) = 0xf1,
    API(SurfaceType2DLayered) = 0xf2,
    API(SurfaceTypeCubemapLayered) = 0xfc,
};

typedef struct textureReference {
    int normalized;
    API(TextureFilterMode) filterMode;
    API(TextureAddressMode) addressMode[3];
    API(ChannelFormatDesc) channelDesc;
    int sRGB;
    unsigned maxAnisotropy;
    API(TextureFilterMode) mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
} textureReference;

typedef struct surfaceReference { API(ChannelFormatDesc) channelDesc; } surfaceReference;

API(Error_t) API(BindTexture)(size_t *offset, const textureReference *reference, const void *memory,
    const API(ChannelFormatDesc) *format, size_t size DEFAULT(~0u));
API(Error_t) API(BindTexture2D)(size_t *offset, const textureReference *reference, const void *memory,
    const API(ChannelFormatDesc) *format, size_t width, size_t height, size_t pitch);
API(Error_t) API(BindTextureToArray)(const textureReference *reference, API(Array_const_t) array,
    const API(ChannelFormatDesc) *format);
API(Error_t) API(BindTextureToMipmappedArray)(const textureReference *reference, API(MipmappedArray_const_t) mipmap,
    const API(ChannelFormatDesc) *format);
API(Error_t) API(UnbindTexture)(const textureReference *reference);
API(Error_t) API(BindSurfaceToArray)(const surfaceReference *reference, API(Array_const_t) array,
    const API(ChannelFormatDesc) *format);

#ifdef __cplusplus
extern "C++" {

namespace __lanefold {
// The channels of a type that textures can hold. Any other has none.
template <class T> struct texel { enum { channels = 0, channel_bytes = 0, kind = API(ChannelFormatKindNone) }; };

template <class Channel, int Count, int Kind> struct texel_of {
    typedef Channel channel;
    enum { channels = Count, channel_bytes = sizeof(Channel), kind = Kind };
};

#define __LANEFOLD_TEXELS(name, T, Kind)                                                           \
    template <> struct texel<T> : texel_of<T, 1, API(ChannelFormatKind##Kind)> { typedef name##4 four; }; \
    template <> struct texel<name##1> : texel<T> {};                                               \
    template <> struct texel<name##2> : texel<T> { enum { channels = 2 }; };                       \
    template <> struct texel<name##4> : texel<T> { enum { channels = 4 }; };

__LANEFOLD_TEXELS(char, signed char, Signed)
__LANEFOLD_TEXELS(uchar, unsigned char, Unsigned)
__LANEFOLD_TEXELS(short, short, Signed)
__LANEFOLD_TEXELS(ushort, unsigned short, Unsigned)
__LANEFOLD_TEXELS(int, int, Signed)
__LANEFOLD_TEXELS(uint, unsigned, Unsigned)
__LANEFOLD_TEXELS(float, float, Float)
template <> struct texel<char> : texel<signed char> {};
}

template <class T> __LANEFOLD_BOTH API(ChannelFormatDesc) API(CreateChannelDesc)() {
    typedef __lanefold::texel<T> of;
    int bits = 8 * of::channel_bytes, second = of::channels > 1 ? bits : 0, others = of::channels > 2 ? bits : 0;
    return API(CreateChannelDesc)(bits, second, others, others, API(ChannelFormatKind)(of::kind));
}

}
#endif
