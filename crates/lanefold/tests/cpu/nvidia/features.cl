// What the pipeline for NVIDIA's GPUs must adapt. This is OpenCL C 3.0.

// Two local arguments beside a local variable, reversed one after the other.
kernel void local_arguments(global const int *in, global int *out, local char *bytes, local long2 *wide) {
    local int own[64];
    size_t i = get_local_id(0), mirror = get_local_size(0) - 1 - i;
    bytes[i] = in[i], wide[i] = (long2)(0, 100 * in[i]), own[i] = 10000 * in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = bytes[mirror] + wide[mirror].y + own[mirror];
}

constant int primes[] = {2, 3, 5, 7};

__attribute__((noinline)) int entry_of(constant int *table, int at) { return table[at % 4]; }

kernel void constant_buffer(constant int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = entry_of(i % 2 ? in : primes, i / 2);
}

__attribute__((noinline)) uint dimensions(void) { return get_work_dim(); }

kernel void queries(global const int *in, global int *out) {
    out += 8 * get_global_linear_id();
    uint last = dimensions() - 1;
    *out++ = last, *out++ = get_global_size(last), *out++ = get_global_id(last);
    *out++ = get_num_groups(last), *out++ = get_group_id(last), *out++ = get_local_linear_id();
    *out++ = get_global_offset(last), *out++ = get_local_size(3 + last) + get_local_id(3 + last);
}

kernel void atomics(global const int *in, global int *out) {
    local atomic_uint most;
    local int count;
    int x = in[get_global_id(0)];
    atomic_init(&most, 0), count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_max_explicit(&most, x, memory_order_acq_rel, memory_scope_work_group);
    atomic_dec(&count);
    atomic_min(out, x);
    global atomic_int *sum = (global atomic_int *)out + 1;
    for (int old = atomic_load(sum); !atomic_compare_exchange_weak(sum, &old, old + x);) {}
    atomic_fetch_add((global atomic_int *)out + 2, 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[3] = atomic_load(&most), out[4] = count;
}

// Each work-item's neighbour writes its element between its two reads.
kernel void restricted(global const int *restrict in, global int *restrict out) {
    size_t i = get_local_id(0);
    out[i] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (in[i] > -100)
        atomic_add(out + (i ^ 1), in[i]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    int seen = out[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i ^ 1] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[64 + i] = seen + out[i];
}

kernel void blocks(global const int *in, global int *out) {
    int x = in[get_global_id(0)];
    int (^scaled)(int) = ^(int by) { return x * by; };
    out[get_global_id(0)] = scaled(3) + (int)(sqrt((float)(x * x)) + (float2)(x / 0.5f).y + 100.25f);
}

kernel void prints(global const int *in, global int *out) {
    *out = printf("%v2hhx|%5.1v3hlf|%ld%%|%s|%c|%hhd|%hx|%v2hd\n", (uchar2)(-1, in[0]), (float3)(0.5f, 1, -2),
                  -1l << 40, "text", 'c', 255, (short)-1, (short2)(-3, 4));
}

kernel void calls_a_kernel(global const int *in, global int *out) { blocks(in, out); }
