// The textures and surfaces of CUDA and HIP, by the rules of the appendix "Texture Fetching" of CUDA's programming guide.
// Built programs call the functions whose names start with `__lanefold_`, so those keep their types.
//
// A texture's format and modes are known only when the kernel runs, but are the same for all lanes, so the branches on
// them are uniform. The caller says which format it expects, and that one has a path of its own.

#include "../library.h"

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)

// These are in abi/src/texture.rs too.
enum { WRAP, CLAMP, MIRROR, BORDER };
enum { UNSIGNED, SIGNED, UNSIGNED_NORMALISED, SIGNED_NORMALISED, FLOAT };
typedef struct { int size; float scale; uint mode; } Axis;

typedef struct {
    uchar *texels;
    long row_pitch, slice_pitch;
    Axis axes[3];
    uint channels, channel_bytes, encoding, is_linear, border[4];
    float level_bias, level_range[2];
    uint blends_levels;
} Texture;

// The type that the caller reads.
typedef struct { uint channels, channel_bytes; bool is_float; } Format;

// Texels.

INLINE bool has_format(const Texture *t, Format f) { return (t->channels == f.channels) & (t->channel_bytes == f.channel_bytes); }
INLINE uchar *row_at(const Texture *t, int y, int z) { return t->texels + y * t->row_pitch + z * t->slice_pitch; }

INLINE uint read_bits(const uchar *at, uint bytes) { return bytes == 1 ? *at : bytes == 2 ? *(const ushort *)at : *(const uint *)at; }

INLINE void read_as_stored(const uchar *row, int x, Format f, uint *words) {
    const uchar *texel = row + (long)x * (f.channels * f.channel_bytes);
    EACH(c, 4) words[c] = c < f.channels ? read_bits(texel + c * f.channel_bytes, f.channel_bytes) : 0;
}

INLINE uint read_channel(const Texture *t, const uchar *row, int x, uint channel, bool is_float) {
    if (channel >= t->channels) return 0;
    uint bytes = t->channel_bytes, unused = 32 - 8 * bytes, encoding = t->encoding;
    uint bits = read_bits(row + ((long)x * t->channels + channel) * bytes, bytes);
    bool is_signed = encoding == SIGNED || encoding == SIGNED_NORMALISED;
    int number = is_signed ? (int)(bits << unused) >> unused : bits;
    if (!is_float || unused == 0 || encoding <= SIGNED) return number;
    if (encoding == FLOAT) return AS(uint, (float)AS(half, (ushort)bits));
    float ratio = number / (float)(UINT_MAX >> (unused + is_signed));
    return AS(uint, ratio < -1 ? -1 : ratio);
}

INLINE void read_converted(const Texture *t, const uchar *row, int x, Format f, uint *words) {
    EACH(c, 4) words[c] = c < f.channels ? read_channel(t, row, x, c, f.is_float) : 0;
}

// Coordinates.

// The two texels around a coordinate, and the share of the second. Without blending, the first is the nearest.
typedef struct { int first, second; bool first_is_border, second_is_border; float weight; } Span;

INLINE int within(Axis axis, int at) {
    int last = axis.size - 1;
    return at < 0 ? (axis.mode == WRAP ? last : 0) : at > last ? (axis.mode == WRAP ? 0 : last) : at;
}

INLINE bool is_border(Axis axis, int at) { return (axis.mode == BORDER) & ((uint)at >= axis.size); }

// Wrapping and mirroring bring the coordinate between 0 and 1, so no texel is then more than one beyond an end.
INLINE Span locate(Axis axis, float x, bool blends) {
#pragma OPENCL FP_CONTRACT OFF
    if (axis.mode == WRAP) x = min(x - __builtin_floorf(x), 1 - FLT_EPSILON / 2);
    if (axis.mode == MIRROR) x = __builtin_fabsf(x - 2 * __builtin_rintf(x / 2));
    x = x * axis.scale - (blends ? 0.5f : 0);
    x = x > -1 ? (x < axis.size ? x : axis.size) : -1;
    float whole = __builtin_floorf(x);
    int at = whole;
    // The weight has eight bits.
    return (Span){within(axis, at), within(axis, at + 1), is_border(axis, at), is_border(axis, at + 1),
                  __builtin_rintf((x - whole) * 256) / 256};
}

INLINE Span only(int at) { return (Span){at, at, false, false, 0}; }

// One of the texels around a point. Each bit of its number chooses a side along one axis.
typedef struct { const uchar *row; int x; bool is_border; float weight; } Corner;

INLINE Corner corner(const Texture *t, const Span *spans, int axes, int number) {
    int at[3];
    Corner found = {0, 0, false, 1};
    EACH(axis, 3) {
        Span span = spans[axis];
        bool is_second = axis < axes && number >> axis & 1;
        at[axis] = is_second ? span.second : span.first;
        found.is_border |= is_second ? span.second_is_border : span.first_is_border;
        found.weight *= is_second ? span.weight : 1 - span.weight;
    }
    found.row = row_at(t, at[1], at[2]), found.x = at[0];
    return found;
}

// Sampling.

INLINE void read_corner(const Texture *t, Corner at, Format f, bool is_as_stored, uint *words) {
    if (is_as_stored) read_as_stored(at.row, at.x, f, words);
    else read_converted(t, at.row, at.x, f, words);
    EACH(c, 4) {
        uint border = t->border[c];
        words[c] = at.is_border ? border : words[c];
    }
}

// A texel without weight adds nothing, even if it is infinite.
INLINE void add_corner(const Texture *t, Corner at, Format f, bool is_as_stored, float *sums) {
    uint words[4];
    read_corner(t, at, f, is_as_stored, words);
    EACH(c, 4) sums[c] += at.weight * AS(float, at.weight > 0 ? words[c] : 0);
}

INLINE void sample(const Texture *t, int axes, const float *point, int layer, Format f, uint *words) {
    EACH(c, 4) words[c] = 0;
    if (!t) return;
    bool blends = f.is_float && t->is_linear;
    Span spans[3] = {only(0), only(0), only(axes < 3 ? clamp(layer, 0, t->axes[2].size - 1) : 0)};
    EACH(axis, axes) spans[axis] = locate(t->axes[axis], point[axis], blends);
    if (!blends) return read_corner(t, corner(t, spans, axes, 0), f, has_format(t, f), words);

    float sums[4] = {0};
    if (has_format(t, f)) {
        EACH(number, 1 << axes) add_corner(t, corner(t, spans, axes, number), f, true, sums);
    } else {
        _Pragma("nounroll") for (int number = 0; number < 1 << axes; number++) add_corner(t, corner(t, spans, axes, number), f, false, sums);
    }
    EACH(c, 4) words[c] = AS(uint, sums[c]);
}

#define FORMAT uint channels, uint channel_bytes, bool is_float
#define SAMPLE(axes)                                                                               \
    void __lanefold_sample_##axes##d(const Texture *t, float x, float y, float z, int layer, FORMAT, uint *words) { \
        float point[] = {x, y, z};                                                                 \
        sample(t, axes, point, layer, (Format){channels, channel_bytes, is_float}, words);         \
    }

SAMPLE(1)
SAMPLE(2)
SAMPLE(3)

// Beyond the ends it gives zeros.
void __lanefold_fetch(const Texture *t, int x, FORMAT, uint *words) {
    Format f = {channels, channel_bytes, is_float};
    EACH(c, 4) words[c] = 0;
    if (!t || (uint)x >= t->axes[0].size) return;
    if (has_format(t, f)) read_as_stored(t->texels, x, f, words);
    else read_converted(t, t->texels, x, f, words);
}

// One channel of the four texels that would be blended, from the lower left one round to the upper left.
void __lanefold_gather(const Texture *t, float x, float y, uint channel, bool is_float, uint *words) {
    EACH(c, 4) words[c] = 0;
    if (!t) return;
    Span spans[3] = {locate(t->axes[0], x, true), locate(t->axes[1], y, true), only(0)};
    const int numbers[] = {2, 3, 1, 0};
    EACH(c, 4) {
        Corner at = corner(t, spans, 2, numbers[c]);
        uint word = read_channel(t, at.row, at.x, channel, is_float), border = t->border[channel % 4];
        words[c] = at.is_border ? border : word;
    }
}

// The level of a mipmap at or below a level of detail, or the one above it, and the share of that.
const Texture *__lanefold_level(const Texture *t, float detail, bool is_upper, float *weight) {
    *weight = 0;
    if (!t) return t;
    detail = fmin(fmax(detail + t->level_bias, t->level_range[0]), t->level_range[1]);
    float lower = __builtin_floorf(t->blends_levels ? detail : detail + 0.5f);
    if (t->blends_levels) *weight = __builtin_rintf((detail - lower) * 256) / 256;
    return t + (int)lower + (is_upper && *weight > 0);
}

// What a texture or surface reference is bound to. The host writes that into its variable.
const Texture *__lanefold_binding(const Texture *const *reference) { return *reference; }

// Surfaces.

enum { BOUNDARY_ZERO, BOUNDARY_CLAMP, BOUNDARY_TRAP };

// `x` counts bytes. It returns null for an access that is to be dropped.
void *__lanefold_surface(const Texture *t, int x, int y, int z, int bytes, uint boundary) {
    int last[3] = {t->axes[0].size * (int)(t->channels * t->channel_bytes) - bytes, t->axes[1].size - 1, t->axes[2].size - 1};
    if (boundary == BOUNDARY_CLAMP) x = max(min(x, last[0]), 0), y = clamp(y, 0, last[1]), z = clamp(z, 0, last[2]);
    bool is_inside = (x >= 0) & (x <= last[0]) & ((uint)y <= last[1]) & ((uint)z <= last[2]);
    if (!is_inside && boundary == BOUNDARY_TRAP) __builtin_trap();
    return is_inside ? row_at(t, y, z) + x : 0;
}
