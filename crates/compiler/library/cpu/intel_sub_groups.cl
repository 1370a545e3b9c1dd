// Intel's sub-group extensions, in terms of Khronos's.

#include "intel_sub_groups.h"

#include "../library.h"

// Unlike `get_sub_group_local_id`, it is a constant vector, so a shuffle by a constant is one permutation.
uint __lanefold_lane_any(void);

INLINE uint lane(void) { return __lanefold_lane_any(); }

// Shuffles. The relative ones index the values of two sub-groups laid end to end.

#define SHUFFLES(T)                                                                                \
    INLINE T from_pair(T first, T second, uint at) {                                               \
        uint size = get_max_sub_group_size();                                                      \
        T in_first = sub_group_shuffle(first, at), in_second = sub_group_shuffle(second, at - size); \
        return at < size ? in_first : in_second;                                                   \
    }                                                                                              \
    OVERLOAD T intel_sub_group_shuffle(T x, uint from) { return sub_group_shuffle(x, from); }      \
    OVERLOAD T intel_sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle_xor(x, mask); } \
    OVERLOAD T intel_sub_group_shuffle_down(T current, T next, uint by) {                          \
        return from_pair(current, next, lane() + by);                                              \
    }                                                                                              \
    OVERLOAD T intel_sub_group_shuffle_up(T previous, T current, uint by) {                        \
        return from_pair(previous, current, get_max_sub_group_size() + lane() - by);               \
    }

EVERY_TYPE(SHUFFLES)

// Broadcasts, reductions and scans.

#define ALIAS(T, name) OVERLOAD T intel_sub_group_##name(T x) { return sub_group_##name(x); }
#define FOLDS(T, op) ALIAS(T, reduce_##op) ALIAS(T, scan_inclusive_##op) ALIAS(T, scan_exclusive_##op)
#define NARROW(T)                                                                                  \
    OVERLOAD T intel_sub_group_broadcast(T x, uint from) { return sub_group_broadcast(x, from); }  \
    FOLDS(T, add) FOLDS(T, min) FOLDS(T, max)

NARROW(char)
NARROW(uchar)
NARROW(short)
NARROW(ushort)

// Blocks. Each element of a work-item's vector lies in a row of its own, beside those of its neighbours.

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)
#define ELEMENT(T, vector, index) ((private T *)&(vector))[index]
#define IN_ROW(block, row) ((block) + (row) * get_max_sub_group_size())[get_sub_group_local_id()]

#define IN_MEMORY(suffix, T, count, V)                                                             \
    OVERLOAD V intel_sub_group_block_read##suffix(const T *block) {                                \
        V data;                                                                                    \
        EACH(row, count) ELEMENT(T, data, row) = IN_ROW(block, row);                               \
        return data;                                                                               \
    }                                                                                              \
    OVERLOAD void intel_sub_group_block_write##suffix(T *block, V data) {                          \
        EACH(row, count) IN_ROW(block, row) = ELEMENT(T, data, row);                               \
    }

__LANEFOLD_BLOCKS(IN_MEMORY)

// A block of an image may start at any byte, and hang over an edge by any number of them.
OVERLOAD uchar __lanefold_read_image_byte(read_only image2d_t image, int2 at);
OVERLOAD uchar __lanefold_read_image_byte(read_write image2d_t image, int2 at);
OVERLOAD void __lanefold_write_image_byte(write_only image2d_t image, int2 at, uchar byte);
OVERLOAD void __lanefold_write_image_byte(read_write image2d_t image, int2 at, uchar byte);

#define PLACE(T, corner, row, byte) ((corner) + (int2)(get_sub_group_local_id() * (uint)sizeof(T) + (byte), row))

#define READ_IMAGE(suffix, T, count, V, access)                                                    \
    OVERLOAD V intel_sub_group_block_read##suffix(access image2d_t image, int2 corner) {           \
        V data = 0;                                                                                \
        EACH(row, count) EACH(byte, sizeof(T))                                                     \
            ELEMENT(T, data, row) |=                                                               \
                (T)__lanefold_read_image_byte(image, PLACE(T, corner, row, byte)) << 8 * byte;     \
        return data;                                                                               \
    }
#define WRITE_IMAGE(suffix, T, count, V, access)                                                   \
    OVERLOAD void intel_sub_group_block_write##suffix(access image2d_t image, int2 corner, V data) { \
        EACH(row, count) EACH(byte, sizeof(T))                                                     \
            __lanefold_write_image_byte(image, PLACE(T, corner, row, byte),                        \
                                        ELEMENT(T, data, row) >> 8 * byte);                        \
    }
#define IN_IMAGES(...)                                                                             \
    READ_IMAGE(__VA_ARGS__, read_only) READ_IMAGE(__VA_ARGS__, read_write)                         \
    WRITE_IMAGE(__VA_ARGS__, write_only) WRITE_IMAGE(__VA_ARGS__, read_write)

__LANEFOLD_BLOCKS(IN_IMAGES)
