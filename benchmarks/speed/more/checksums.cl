__kernel void checksums(uint length, __constant uint *table, __global const uchar *messages, __global uint *out)
{
    __global const uchar *message = messages + get_global_id(0) * length;
    uint crc = ~0u;
    for (uint at = 0; at < length; at++)
        crc = table[(crc ^ message[at]) & 0xff] ^ (crc >> 8);
    out[get_global_id(0)] = ~crc;
}
