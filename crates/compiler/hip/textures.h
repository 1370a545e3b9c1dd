// Reading textures in kernels, through objects or references. Only the CPU has them: see library/cpu/textures.cl.

#pragma once

extern "C" {
#define __LANEFOLD_FORMAT unsigned channels, unsigned channel_bytes, bool is_float
__device__ void __lanefold_sample_1d(const void *, float x, float y, float z, int layer, __LANEFOLD_FORMAT, unsigned *words),
    __lanefold_sample_2d(const void *, float x, float y, float z, int layer, __LANEFOLD_FORMAT, unsigned *words),
    __lanefold_sample_3d(const void *, float x, float y, float z, int layer, __LANEFOLD_FORMAT, unsigned *words),
    __lanefold_fetch(const void *, int x, __LANEFOLD_FORMAT, unsigned *words),
    __lanefold_gather(const void *, float x, float y, unsigned channel, bool is_float, unsigned *words);
__device__ const void *__lanefold_level(const void *, float detail, bool is_upper, float *weight),
    *__lanefold_binding(const void *reference);
}

// References. On the device, clang makes each a word, which the host sets.

template <class T, int Type = 1, __LANEFOLD_API(TextureReadMode) Mode = __LANEFOLD_API(ReadModeElementType)>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
    texture(int is_normalized = 0, __LANEFOLD_API(TextureFilterMode) filter = __LANEFOLD_API(FilterModePoint),
            __LANEFOLD_API(TextureAddressMode) mode = __LANEFOLD_API(AddressModeClamp),
            __LANEFOLD_API(ChannelFormatDesc) format = __LANEFOLD_API(CreateChannelDesc)<T>())
        : textureReference{is_normalized, filter, {mode, mode, mode}, format} {}
};

#define __LANEFOLD_ON_REFERENCE template <class T, int Type, __LANEFOLD_API(TextureReadMode) Mode>
#define __LANEFOLD_REFERENCE const texture<T, Type, Mode> &reference
#define __LANEFOLD_BINDING(name) __LANEFOLD_ON_REFERENCE inline __LANEFOLD_API(Error_t) __LANEFOLD_API(name)
#define __LANEFOLD_GIVEN_FORMAT const __LANEFOLD_API(ChannelFormatDesc) &format

__LANEFOLD_BINDING(BindTexture)(size_t *offset, __LANEFOLD_REFERENCE, const void *memory, __LANEFOLD_GIVEN_FORMAT, size_t size = ~0u) {
    return __LANEFOLD_API(BindTexture)(offset, &reference, memory, &format, size);
}

__LANEFOLD_BINDING(BindTexture)(size_t *offset, __LANEFOLD_REFERENCE, const void *memory, size_t size = ~0u) {
    return __LANEFOLD_API(BindTexture)(offset, reference, memory, reference.channelDesc, size);
}

__LANEFOLD_BINDING(BindTexture2D)(size_t *offset, __LANEFOLD_REFERENCE, const void *memory, __LANEFOLD_GIVEN_FORMAT, size_t width,
                                  size_t height, size_t pitch) {
    return __LANEFOLD_API(BindTexture2D)(offset, &reference, memory, &format, width, height, pitch);
}

__LANEFOLD_BINDING(BindTexture2D)(size_t *offset, __LANEFOLD_REFERENCE, const void *memory, size_t width, size_t height, size_t pitch) {
    return __LANEFOLD_API(BindTexture2D)(offset, reference, memory, reference.channelDesc, width, height, pitch);
}

// An array has its own format.
__LANEFOLD_BINDING(BindTextureToArray)(__LANEFOLD_REFERENCE, __LANEFOLD_API(Array_const_t) array, __LANEFOLD_GIVEN_FORMAT = {}) {
    return __LANEFOLD_API(BindTextureToArray)(&reference, array, &format);
}

__LANEFOLD_BINDING(BindTextureToMipmappedArray)(__LANEFOLD_REFERENCE, __LANEFOLD_API(MipmappedArray_const_t) mipmap,
                                                __LANEFOLD_GIVEN_FORMAT = {}) {
    return __LANEFOLD_API(BindTextureToMipmappedArray)(&reference, mipmap, &format);
}

__LANEFOLD_BINDING(UnbindTexture)(__LANEFOLD_REFERENCE) { return __LANEFOLD_API(UnbindTexture)(&reference); }

namespace __lanefold {

// What a reference to a texture of T gives.
template <class T, int Mode, int Channels = texel<T>::channels> struct fetched { using type = T; };
template <class T> struct fetched<T, __LANEFOLD_API(ReadModeNormalizedFloat), 1> { using type = float; };
template <class T> struct fetched<T, __LANEFOLD_API(ReadModeNormalizedFloat), 2> { using type = float2; };
template <class T> struct fetched<T, __LANEFOLD_API(ReadModeNormalizedFloat), 4> { using type = float4; };

// The channels of a result, each in a word, before they become a T.
template <class T> struct texel_words {
    using format = texel<T>;
    static_assert(format::channels != 0, "a texture gives 1, 2 or 4 floats or integers of up to 32 bits");
    static constexpr bool is_float = __is_same(typename format::channel, float);

    unsigned each[4];

    __LANEFOLD_DEVICE typename format::channel operator[](int at) const {
        if constexpr (is_float) return __builtin_bit_cast(float, each[at]);
        else return each[at];
    }

    __LANEFOLD_DEVICE T value() const {
        if constexpr (format::channels == 1) return T{(*this)[0]};
        else if constexpr (format::channels == 2) return T{(*this)[0], (*this)[1]};
        else return T{(*this)[0], (*this)[1], (*this)[2], (*this)[3]};
    }
};

template <int Axes> struct texture_point { float x, y, z; int layer; };

template <class T, int Axes> __LANEFOLD_DEVICE texel_words<T> sample_words(const void *texture, texture_point<Axes> at) {
    texel_words<T> words;
    constexpr auto sample = Axes == 1 ? __lanefold_sample_1d : Axes == 2 ? __lanefold_sample_2d : __lanefold_sample_3d;
    sample(texture, at.x, at.y, at.z, at.layer, texel<T>::channels, texel<T>::channel_bytes, words.is_float, words.each);
    return words;
}

template <class T, int Axes> __LANEFOLD_DEVICE T sample_level(const void *texture, texture_point<Axes> at, float detail) {
    float weight;
    texel_words<T> lower = sample_words<T>(__lanefold_level(texture, detail, false, &weight), at);
    if (lower.is_float && weight > 0) {
        texel_words<T> upper = sample_words<T>(__lanefold_level(texture, detail, true, &weight), at);
        for (int c = 0; c < texel<T>::channels; c++) lower.each[c] = __float_as_uint((1 - weight) * lower[c] + weight * upper[c]);
    }
    return lower.value();
}

template <class T> __LANEFOLD_DEVICE T fetch_texel(const void *texture, int x) {
    texel_words<T> words;
    __lanefold_fetch(texture, x, texel<T>::channels, texel<T>::channel_bytes, words.is_float, words.each);
    return words.value();
}

template <class T> __LANEFOLD_DEVICE T gather_texels(const void *texture, float x, float y, int channel) {
    texel_words<T> words;
    __lanefold_gather(texture, x, y, channel, words.is_float, words.each);
    return words.value();
}

// The greatest component of a direction chooses one of a cube's six faces, which are layers.
__LANEFOLD_DEVICE texture_point<2> on_cube(float x, float y, float z, int cube) {
    bool along_x = fabsf(x) > fabsf(y) && fabsf(x) > fabsf(z), along_y = !along_x && fabsf(y) > fabsf(z);
    float major = along_x ? x : along_y ? y : z, sign = major < 0 ? -1 : 1;
    float s = along_x ? -sign * z : along_y ? x : sign * x, t = along_y ? sign * z : -y;
    return {(s / fabsf(major) + 1) / 2, (t / fabsf(major) + 1) / 2, 0, 6 * cube + (along_x ? 0 : along_y ? 2 : 4) + (major < 0)};
}
}

// The three forms of a function: for an object, the same with a pointer to the result, and for a reference.
#define __LANEFOLD_TEXTURE_FUNCTION(name, Fetched, call, ...)                                      \
    template <class Result> __LANEFOLD_DEVICE Result name(__LANEFOLD_API(TextureObject_t) object, __VA_ARGS__) { \
        const void *texture = (const void *)object;                                                \
        return __lanefold::call;                                                                   \
    }                                                                                              \
    template <class Result> __LANEFOLD_DEVICE void name(Result *result, __LANEFOLD_API(TextureObject_t) object, __VA_ARGS__) { \
        const void *texture = (const void *)object;                                                \
        *result = __lanefold::call;                                                                \
    }                                                                                              \
    template <class T, int Type, __LANEFOLD_API(TextureReadMode) Mode, class One = typename __lanefold::fetched<T, Mode>::type, \
              class Result = Fetched>                                                              \
    __LANEFOLD_DEVICE Result name(__LANEFOLD_REFERENCE, __VA_ARGS__) {                             \
        const void *texture = __lanefold_binding(&reference);                                      \
        return __lanefold::call;                                                                   \
    }

#define __LANEFOLD_SAMPLING(name, point, ...)                                                      \
    __LANEFOLD_TEXTURE_FUNCTION(name, One, sample_words<Result>(texture, point).value(), __VA_ARGS__) \
    __LANEFOLD_TEXTURE_FUNCTION(name##Lod, One, sample_level<Result>(texture, point, detail), __VA_ARGS__, float detail)

__LANEFOLD_TEXTURE_FUNCTION(tex1Dfetch, One, fetch_texel<Result>(texture, x), int x)
__LANEFOLD_TEXTURE_FUNCTION(tex2Dgather, typename __lanefold::texel<One>::four, gather_texels<Result>(texture, x, y, channel),
                            float x, float y, int channel = 0)
__LANEFOLD_SAMPLING(tex1D, (__lanefold::texture_point<1>{x, 0, 0, 0}), float x)
__LANEFOLD_SAMPLING(tex2D, (__lanefold::texture_point<2>{x, y, 0, 0}), float x, float y)
__LANEFOLD_SAMPLING(tex3D, (__lanefold::texture_point<3>{x, y, z, 0}), float x, float y, float z)
__LANEFOLD_SAMPLING(tex1DLayered, (__lanefold::texture_point<1>{x, 0, 0, layer}), float x, int layer)
__LANEFOLD_SAMPLING(tex2DLayered, (__lanefold::texture_point<2>{x, y, 0, layer}), float x, float y, int layer)
__LANEFOLD_SAMPLING(texCubemap, __lanefold::on_cube(x, y, z, 0), float x, float y, float z)
__LANEFOLD_SAMPLING(texCubemapLayered, __lanefold::on_cube(x, y, z, layer), float x, float y, float z, int layer)
