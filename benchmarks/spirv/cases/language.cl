// Constructs that the code generator finds hard. Every kernel fills up to 16 words for each work-item.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define START const int x = in[get_global_id(0)], y = in[get_global_id(0) + 1]; out += 16 * get_global_id(0)

typedef struct { char tag; short pair[2]; float3 point; long wide; } Record;
typedef struct __attribute__((packed)) { uchar bytes[3]; } Colour;
typedef struct { int words[3]; } Triple;
typedef union { int word; float real; uchar4 bytes; short halves[2]; } Word;
typedef struct Node { struct Node *next; int value; } Node;

constant Record records[2] = {{1, {2, 3}, {4, 5, 6}, 7}, {8, {0}, 0, -9}};
constant int sparse[40] = {1, 2, 3};
constant char *constant names[] = {"zero", "one", &"three"[1]};
global int table[4] = {5, 6, 7, 8};
global int *global second = &table[1];
global Record zeroed[2];
constant short *constant fields[] = {&records[0].pair[1], &records[1].pair[0]};
global int *global ends[2] = {table + 3, table};

__attribute__((noinline)) Record moved(Record record, int by)
{
    record.point += by;
    record.pair[by & 1] = by;
    return record;
}

kernel void structs(global const int *in, global int *out)
{
    START;
    Record record = moved(records[x & 1], y & 255), empty = {0};
    Record chosen = y & 2 ? record : empty;
    out[0] = chosen.tag + chosen.pair[0] + chosen.pair[1] + (int)chosen.point.z + chosen.wide;
    Colour a = ((global const Colour *)in)[x & 15], b = ((global const Colour *)in)[y & 15];
    Colour c = x > y ? a : b;
    c.bytes[1]++;
    *(global Colour *)(out + 1) = c;
    Word word = {x};
    word.bytes.y = word.halves[y & 1];
    out[2] = word.word;
}

kernel void wide_copies(global const int *in, global int *out)
{
    START;
    union { Triple triple; long first; char bytes[12]; } u = {((global const Triple *)in)[x & 7]};
    if (y & 1)
        u.first += y;
    u.bytes[9] ^= x;
    *(global Triple *)out = u.triple;
}

kernel void variables(global const int *in, global int *out)
{
    START;
    int own[6] = {3, 1, 4, 1, 5, 9}, cleared[20] = {0};
    cleared[y & 15] = x;
    out[0] = sparse[x & 7] + names[(x & 255) % 3][y & 3] + own[(y & 255) % 6] + cleared[x & 15];
    out[2] = *fields[x & 1] + *ends[y & 1];
    out[1] = second[x & 1] + zeroed[y & 1].wide + (second == table + (x & 1));
}

__attribute__((noinline)) int through(int *p, bool is_local)
{
    return is_local ? *to_local(p) : *p;
}

kernel void pointers(global const int *in, global int *out)
{
    START;
    local int shared[64];
    int own = y;
    shared[get_local_id(0)] = x;
    barrier(in[0] & 1 ? CLK_LOCAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    int *all[3] = {out + 15, &shared[y & 63], &own};
    out[15] = 7;
    out[0] = through(all[(x & 255) % 3], (x & 255) % 3 == 1) + *to_global(all[0]) + *to_private(all[2]);
    Node last = {0, x}, first = {y & 1 ? &last : 0, y};
    uint sum = 0;
    for (Node *node = &first; node; node = node->next)
        sum += node->value;
    for (global const char *p = (global const char *)in; p != (global const char *)(in + (x & 7)); p += 2)
        sum += p[0] + *(global const short *)p;
    out[1] = sum;
    out[2] = (global const short *)(in + (y & 7)) - (global const short *)in;
    out[3] = *(global const int *)((ulong)in + 4 * (x & 3));
}

kernel void control(global const int *in, global int *out)
{
    START;
    switch (x & 7) {
    case 0: out[0] = 3;
    case 1: case 5: out[1] = y; break;
    case 2: goto inside;
    case 7: return;
    }
    for (; out[2] < 3; out[2]++) {
        out[3] += 2;
    inside:
        out[4]++;
    }
    ulong squares = 0;
    for (uint i = 0; i < (y & 1023); i++)
        squares += (ulong)i * i;
    out[5] = squares;
    bool flags[2] = {x > y, x & 1};
    out[6] = flags[y & 1] + (flags[0] ^ flags[1]) + get_local_size(x & 3) + get_global_id(y & 3);
}

kernel void idioms(global const int *in, global int *out)
{
    START;
    uint a = x, b = y, bits = a;
    out[0] = a << (b & 31) | a >> (-b & 31);
    out[1] = a << 24 | (a & 0xff00) << 8 | (a >> 8 & 0xff00) | a >> 24;
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    bits = (bits & 0x00ff00ff) << 8 | (bits >> 8 & 0x00ff00ff);
    out[2] = bits << 16 | bits >> 16;
    out[3] = (x > y) - (x < y);
    out[4] = (ulong)(a >> 14) * (b >> 17) > UINT_MAX;
    out[5] = (long)x + y != (int)(a + b);
    out[6] = a > b ? a - b : 0;
    out[7] = (short)x * (long)(char)y + (uchar)((ulong)a * b);
    out[8] = (uchar)get_global_id(0) + (long)(ushort)x + (short)((long)x * y);
}

kernel void vectors(global const int *in, global int *out)
{
    START;
    int4 v = vload4(x & 3, in), w = vload4(y & 3, in);
    vstore4(x > y ? v : w.wzyx, 0, out);
    vstore3((v > w ? v : w).xzy + (v && w).xyz, 0, out + 4);
    float2 pair;
    ((float *)&pair)[0] = x & 255, pair.y = y & 255;
    out[7] = ldexp(pair, 2)[x & 1] + any(x) + all(v) + any(v > w);
    out[8] = as_int(convert_char4_sat(v >> 23)) ^ as_int(convert_uchar4_sat(as_uint4(w) >> 23));
    out[9] = convert_int_sat((long)x * (y & 3)) ^ convert_uint_sat((char)x) ^ convert_int((uint)y);
    out[10] = as_int(convert_float_rtp(x)) - as_int(convert_float_rtn(convert_double(y) / 3));
    out[11] = as_int2(convert_double_rtz((long)x * y)).x;
    out[12] = (int)(convert_half(x & 63) * (half)2) + convert_char_sat_rtn(x * 1e-7f);
}

kernel void atomics(global const int *in, global int *out)
{
    START;
    local atomic_uint greatest;
    local int count;
    if (get_local_id(0) == 0)
        atomic_init(&greatest, 0), count = 0;
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_max_explicit(&greatest, x, memory_order_relaxed, memory_scope_work_group);
    atomic_inc(&count);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = atomic_load(&greatest) ^ count;
    atomic_min(out + 1, x);
    atomic_cmpxchg(out + 2, x & 1, y);
    atomic_xchg((global float *)out + 3, 1.5f);
    float expected = x & 1;
    out[4] = atomic_compare_exchange_strong((atomic_float *)out + 5, &expected, 2.0f) + expected;
    out[6] = atomic_flag_test_and_set((atomic_flag *)out + 7);
    out[8] = work_group_reduce_max(y) ^ work_group_scan_exclusive_add((uint)x);
}

kernel void copies(global const int *in, global int *out)
{
    START;
    local int shared[128];
    event_t events[2];
    events[0] = async_work_group_copy(shared, in, 64, 0);
    events[1] = async_work_group_strided_copy(shared + 64, in, 64, 2, 0);
    wait_group_events(2, events);
    out[0] = shared[x & 127];
    prefetch(in, 4);
}
