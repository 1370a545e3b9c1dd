__kernel void substring(uint size, uint length, __global const uchar *text, __constant uchar *pattern,
                        __global uint *counts)
{
    uint start = get_global_id(0);
    if (start + length > size)
        return;
    uint matched = 0;
    while (matched < length && text[start + matched] == pattern[matched])
        matched++;
    if (matched == length)
        atomic_inc(&counts[start >> 16]);
}
