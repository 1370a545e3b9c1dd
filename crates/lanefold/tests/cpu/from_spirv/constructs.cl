// Each row of the output comes from one family of SPIR-V's instructions.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define PUT(value) (out[128 * row++ + get_global_id(0)] = (value))
#define BITS(value) PUT(as_int((float)(value)))

typedef struct __attribute__((packed)) { char tag; int number; short rest[3]; } Packed;
typedef struct Link { global struct Link *next; int number; } Link;

constant int primes[] = {2, 3, 5, 7};
constant Packed packed = {1, 2, {3, 4, 5}};
global int ring[4] = {10, 20, 30, 40};
global int *global third = &ring[2];
global Link links[2] = {{0, 5}, {0, 6}};

static int where(int *pointer) { return (to_global(pointer) != 0) + 2 * (to_local(pointer) != 0) + 4 * (to_private(pointer) != 0); }

static int choose(long x) {
    switch (x) {
    case 1: case 2: case 9: return 5;
    case -3: return 6;
    case 1L << 40: return 7;
    }
    return x;
}

kernel void k(global const int *in, global int *out) {
    local int shared[64];
    local atomic_int counter;
    int row = 0, me = get_local_id(0), a = in[get_global_id(0)], b = in[128 + get_global_id(0)];
    float x = a / 8.f, y = b / 16.f;
    float4 v = (float4)(x, y, 1.5f, -x);

    PUT(get_global_size(0) + 1000 * get_num_groups(0) + 10000 * get_group_id(0) + get_work_dim());
    PUT(get_local_size(a & 1) + get_global_linear_id() + get_local_linear_id() + get_global_offset(0));
    PUT(choose(a % 10) + choose((long)b << 40));
    PUT(primes[a & 3] + packed.rest[me % 3] + *third + links[b & 1].number);
    PUT(where(&row) + 8 * where(shared) + 64 * where(ring));
    PUT(a / 7 + a % 5 + (uint)b / 3 + (a >> 2) + ((uint)b >> 29));

    int private_table[8] = {0};
    _Pragma("unroll 2") for (int at = 0; at < (a & 7); at++) private_table[at] = at * b;
    PUT(private_table[me & 7]);

    PUT(abs(a) + abs_diff(a, b) + add_sat((char)a, (char)b) + sub_sat((uchar)a, (uchar)b));
    PUT(clamp(a, -5, 9) + min((uint)a, (uint)b) + clz(a) + popcount(b) + rotate(a, b));
    PUT(mul_hi((uint)a, (uint)b) + mad24(a, b, 3) + hadd(a, b) + upsample((char)a, (uchar)b));
    PUT(convert_uchar_sat(a * 3) + convert_char_sat((uint)b) + convert_int_rtp(x) + convert_short_sat_rtn(1e3f * x));
    BITS(convert_float_rtz(0x7fffff81 + a));
    BITS((double)a / 3);

    float4 whole;
    int4 exponent;
    BITS(fract(v, &whole).y + whole.x);
    BITS(frexp(v, &exponent).x + exponent.y);
    BITS(remquo(v, (float4)0.75f, &exponent).w + exponent.x);
    BITS(ldexp(v, (int4)3).y + pown(v, (int4)2).x);
    BITS(sin(x));
    BITS(fmod(x, 0.375f) + fmax(x, y) + clamp(x, -1.f, 1.f) + step(x, y) + copysign(x, y));
    BITS(dot(v, v.wzyx) + cross(v.xyz, v.zyx).y);
    PUT(isnan(x / y) + 2 * isinf(x / y) + 4 * isnormal(x) + 8 * signbit(y) + 16 * isfinite(y / x) + isless(v, v.yxwz).x);
    PUT(any((int2)(a, b)) + 2 * all((int2)(a, b)));
    BITS(select(v, -v, (int4)(a, b, a, b)).y + shuffle(v, (uint2)(a, b)).x + v[b & 3]);
    PUT(as_int(as_char4(a).wzyx) + vload3(me & 7, in).z);

    ushort halves[4];
    vstore_half4_rtz(v / 3, 0, (half *)halves);
    BITS(vload_half(me & 3, (half *)halves));

    event_t copied = async_work_group_strided_copy(shared, in, 64, 2, 0);
    wait_group_events(1, &copied);
    PUT(shared[63 - me]);

    if (me == 0) atomic_init(&counter, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(&counter, a);
    for (int seen = 0; !atomic_compare_exchange_strong(&counter, &seen, seen + 2);) {}
    atomic_max(shared, a), atomic_min((local uint *)shared + 1, b), atomic_xor(shared + 2, a), atomic_dec(shared + 3);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
    PUT(atomic_load(&counter) + shared[me & 3]);

    PUT(work_group_reduce_min(a) + work_group_scan_inclusive_add(b) + work_group_scan_exclusive_max((uint)a));
    PUT(work_group_broadcast(a, 5) + work_group_all(a > -100) + 2 * work_group_any(a == 13));
    PUT(sub_group_reduce_max(a) + sub_group_scan_exclusive_add(b) + sub_group_broadcast(a, 3));
    PUT(get_sub_group_id() + 10 * get_sub_group_local_id() + 1000 * get_sub_group_size() + get_num_sub_groups());
}
