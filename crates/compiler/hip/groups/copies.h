// Asynchronous copies. Each is made at once, with a share for each thread, so waiting for it is a barrier.

#pragma once

namespace cooperative_groups {

template <class Group, class T, class DstCount, class SrcCount>
__LANEFOLD_DEVICE void memcpy_async(const Group &group, T *to, const DstCount &room, const T *from, const SrcCount &count) {
    size_t end = size_t(room) < size_t(count) ? size_t(room) : size_t(count);
    for (size_t at = group.thread_rank(); at < end; at += group.size()) __builtin_memcpy(to + at, from + at, sizeof(T));
}

template <class Group, class T, class Bytes>
__LANEFOLD_DEVICE void memcpy_async(const Group &group, T *to, const T *from, const Bytes &bytes) {
    struct word { char bytes[4]; };
    size_t words = size_t(bytes) / sizeof(word), rest = size_t(bytes) % sizeof(word);
    memcpy_async(group, (word *)to, words, (const word *)from, words);
    memcpy_async(group, (char *)((word *)to + words), rest, (const char *)((const word *)from + words), rest);
}

template <class Group> __LANEFOLD_DEVICE void wait(const Group &group) { group.sync(); }
template <unsigned Stages, class Group> __LANEFOLD_DEVICE void wait_prior(const Group &group) { group.sync(); }
}
