
__device__ __attribute__((noinline)) void leave() { asm volatile("exit;"); }

__global__ void control(const u32 *in, int *lines) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, wrong = -1;
    u32 a = in[i], b = in[256 + i], c = in[512 + i], hidden = a;
    WORD("{ .reg .pred p; mov.u32 %0, %1; setp.lt.u32 p, %1, %2; @!p add.u32 %0, %0, %3; }", a < b ? a : a + c)
    WORD("{ .reg .u32 x; mov.u32 x, 1; { .reg .u32 x; mov.u32 x, 2; } mov.u32 %0, x; }", 1)
    WORD("{ .reg .pred p; .reg .u32 x; mov.u32 x, %1; mov.u32 %0, 0;"
         "AGAIN%=: setp.eq.u32 p, x, 0; @p bra DONE%=; shr.u32 x, x, 1; add.u32 %0, %0, 1; bra AGAIN%=; DONE%=: }", 32 - __clz(a))
    asm volatile(".reg .pred is_odd;");
    asm volatile("setp.ne.u32 is_odd, %0, 0;" ::"r"(a % 2));
    WORD("selp.u32 %0, %2, %3, is_odd;", a % 2 ? b : c)
    WORD("mov.u32 %0, %%tid.x;", threadIdx.x)
    WORD("mov.u32 %0, %%nctaid.x;", gridDim.x)
    WORD("mov.u32 %0, %%warpid; mul.lo.u32 %0, %0, WARP_SZ;", threadIdx.x & ~31)
    WORD("mov.u32 %0, %%lanemask_ge;", ~0u << i % 32)
    asm volatile("nanosleep.u32 20;");
    asm volatile("" : "+r"(hidden));
    CHECK(hidden == a)
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    CHECK(now > 1'000'000'000)
    lines[i] = wrong;
    leave();
    lines[i] = __LINE__;
}

__device__ ulonglong2 published[256];

KERNEL(memory) {
    __shared__ u32 words[128], copies[128], total;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    u32 x, y, own = __cvta_generic_to_shared(words + threadIdx.x);
    u64 first, second;
    asm("ld.global.nc.L1::no_allocate.v2.u32 {%0, %1}, [%2+1024];" : "=r"(x), "=r"(y) : "l"(in + (i & ~1)));
    CHECK((i % 2 ? y : x) == b)
    asm("ld.global.s8 %0, [%1+-1];" : "=r"(x) : "l"(in + i + 1));
    CHECK(x == u32(int(a) >> 24))
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(published + i), "l"(LONG_A), "l"(LONG_B) : "memory");
    asm volatile("fence.acq_rel.gpu; ld.cg.v2.u64 {%0, %1}, [%2];" : "=l"(first), "=l"(second) : "l"(published + i) : "memory");
    CHECK(first == LONG_A && second == LONG_B && published[i].y == LONG_B)

    asm volatile("st.shared.u32 [%0], %1;" ::"r"(own), "r"(a) : "memory");
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, 2; cp.async.wait_all;" ::"r"(u32(__cvta_generic_to_shared(copies + threadIdx.x))), "l"(in + i) : "memory");
    if (threadIdx.x == 0) total = 0;
    asm volatile("bar.sync 0;" ::: "memory");
    CHECK(copies[threadIdx.x] == (a & 0xffff))
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(x) : "r"(own + (threadIdx.x % 2 ? -4 : 4)) : "memory");
    CHECK(x == in[i ^ 1] && __cvta_shared_to_generic(own) == words + threadIdx.x)
    asm volatile("red.add.u32 [%0], 2;" ::"l"(&total) : "memory");
    asm volatile("membar.cta; barrier.sync.aligned 0;" ::: "memory");
    CHECK(total == 256)
    asm volatile("atom.shared.max.s32 %0, [%1], %2;" : "=r"(x) : "r"(own), "r"(b) : "memory");
    asm volatile("atom.cas.acquire.cta.b32 %0, [%1], %2, 77;" : "=r"(y) : "l"(words + threadIdx.x), "r"(a) : "memory");
    CHECK(x == a && y == max(int(a), int(b)) && words[threadIdx.x] == (y == a ? 77 : y))
}

KERNEL(warps) {
    u32 lane = threadIdx.x % 32;
    WORD("shfl.sync.bfly.b32 %0, %1, 5, 31, -1;", __shfl_xor_sync(-1, a, 5))
    WORD("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 3, 0x1800, -1; @!p mov.u32 %0, 9; }", lane % 8 < 3 ? 9 : in[blockIdx.x * 128 + threadIdx.x - 3])
    WORD("{ .reg .pred p; setp.lt.u32 p, %1, %2; vote.sync.ballot.b32 %0, !p, -1; }", __ballot_sync(-1, a >= b))
    TRUTH("setp.eq.u32 q, %1, 33; vote.sync.any.pred p, q, -1;", __any_sync(-1, a == 33))
    WORD("match.any.sync.b32 %0, %1, -1;", __match_any_sync(-1, a))
    TRUTH("{ .reg .b32 t; mov.u32 t, %%warpid; match.all.sync.b32 t|p, t, -1; }", true)
    WORD("redux.sync.min.u32 %0, %1, -1;", __reduce_min_sync(-1, a))
    TRUTH("bar.warp.sync -1; elect.sync _|p, -1;", lane == 0)
    WORD("{ .reg .pred p; setp.lt.u32 p, %1, %2; bar.red.popc.u32 %0, 0, p; }", __syncthreads_count(a < b))
}

// The last warp passes words to the first one, which runs before it. Then all pass some through an object.
KERNEL(barriers) {
    __shared__ u32 words[128];
    __shared__ u64 object;
    u32 address = __cvta_generic_to_shared(&object), warp = threadIdx.x / 32;
    if (warp == 3) {
        words[threadIdx.x] = a;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (warp == 0) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        CHECK(words[threadIdx.x + 96] == in[blockIdx.x * 128 + threadIdx.x + 96])
    }
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 128;" ::"r"(address) : "memory");
    __syncthreads();
    for (u32 phase = 0; phase < 4; phase++) {
        if (phase % 2 == 0) words[threadIdx.x] = threadIdx.x + phase;
        else CHECK(words[127 - threadIdx.x] == 126 - threadIdx.x + phase)
        asm volatile("{ .reg .pred p; .reg .b64 state; mbarrier.arrive.shared.b64 state, [%0];"
                     "WAIT: mbarrier.test_wait.shared.b64 p, [%0], state; @!p bra WAIT; }" ::"r"(address) : "memory");
    }
}
