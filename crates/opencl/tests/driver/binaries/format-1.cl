typedef struct { int slope, base; } Line;
global atomic_int calls;
global int bias = 5;

kernel void k(global int* out, Line line) {
    local int values[8];
    int id = get_local_id(0);
    values[id] = convert_int_rte(exp2((float2)(id, 0)).x) * line.slope + line.base;
    atomic_fetch_add(&calls, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = values[7 - id] + work_group_reduce_add(id) + bias;
}
